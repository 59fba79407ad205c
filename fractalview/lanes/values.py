"""Numbers inside a kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import DTypeLike

from fractalview.lanes.trace import trace
from fractalview.lanes.trees import map_leaves

INDEX = ir.IntType(32)
# Fused multiply-adds only: any reordering would undo the cancellations that perturbation arranges.
FUSE = ("contract",)


def machine_type(dtype: DTypeLike) -> ir.Type:
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return ir.FloatType() if dtype.itemsize == 4 else ir.DoubleType()
    return ir.IntType(1 if dtype.kind == "b" else 8 * dtype.itemsize)


def _operator(emit: Callable[..., ir.Value], *, compares: bool = False, swap: bool = False) -> Callable[..., Any]:
    def method(self: "Lanes", other: Any) -> Any:
        if not isinstance(other, Lanes | int | float):
            return NotImplemented
        a, b = operands(other, self) if swap else operands(self, other)
        return Lanes(emit(self.dtype.kind == "f", a, b), bool if compares else self.dtype)

    return method


def _arithmetic(whole: str, fractional: str = "", *, swap: bool = False) -> Callable[..., Any]:
    def emit(is_float: bool, a: ir.Value, b: ir.Value) -> ir.Value:
        return getattr(trace.builder, fractional)(a, b, flags=FUSE) if is_float else getattr(trace.builder, whole)(a, b)

    return _operator(emit, swap=swap)


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(is_float: bool, a: ir.Value, b: ir.Value) -> ir.Value:
        return (trace.builder.fcmp_ordered if is_float else trace.builder.icmp_signed)(symbol, a, b)

    return _operator(emit, compares=True)


class Lanes:
    """A number for each pixel of a packet, or one that they all share.

    A Python number takes the type of the Lanes that it meets, and two types never mix, so float32 code
    cannot slip into float64. Whole numbers are signed. Comparisons with NaN are false.
    """

    def __init__(self, value: ir.Value, dtype: DTypeLike) -> None:
        self.value, self.dtype = value, np.dtype(dtype)

    __add__, __radd__ = _arithmetic("add", "fadd"), _arithmetic("add", "fadd", swap=True)
    __sub__, __rsub__ = _arithmetic("sub", "fsub"), _arithmetic("sub", "fsub", swap=True)
    __mul__, __rmul__ = _arithmetic("mul", "fmul"), _arithmetic("mul", "fmul", swap=True)
    __truediv__, __rtruediv__ = _arithmetic("", "fdiv"), _arithmetic("", "fdiv", swap=True)
    __floordiv__ = _arithmetic("udiv")
    __and__, __or__, __xor__ = _arithmetic("and_"), _arithmetic("or_"), _arithmetic("xor")
    __lshift__, __rshift__ = _arithmetic("shl"), _arithmetic("lshr")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __eq__, __ne__ = _comparison("=="), _comparison("!=")

    def __neg__(self) -> "Lanes":
        return (-0.0 if self.dtype.kind == "f" else 0) - self

    def __invert__(self) -> "Lanes":
        return self ^ True

    def __abs__(self) -> "Lanes":
        return _built_in("fabs", self)

    def __bool__(self) -> bool:
        raise TypeError("the value is not known until the kernel runs: use `when` or `where`")

    @property
    def shared(self) -> bool:
        return not isinstance(self.value.type, ir.VectorType)

    def spread(self) -> "Lanes":
        """The same, with a place for each lane."""
        if not self.shared or trace.width == 1:
            return self
        empty = ir.Constant(ir.VectorType(self.value.type, trace.width), ir.Undefined)
        first = trace.builder.insert_element(empty, self.value, INDEX(0))
        return Lanes(trace.builder.shuffle_vector(first, empty, ir.VectorType(INDEX, trace.width)(None)), self.dtype)

    def astype(self, dtype: DTypeLike) -> "Lanes":
        """The same number in another type. Floats round towards zero on becoming whole."""
        target = np.dtype(dtype)
        wider = target.itemsize > self.dtype.itemsize
        casts = {"ff": "fpext" if wider else "fptrunc", "ii": "sext" if wider else "trunc", "if": "sitofp"}
        return self._cast(casts.get(self.dtype.kind + target.kind, "fptosi"), target)

    def view(self, dtype: DTypeLike) -> "Lanes":
        """The same bits as another type."""
        return self._cast("bitcast", np.dtype(dtype))

    def _cast(self, instruction: str, dtype: np.dtype) -> "Lanes":
        if dtype == self.dtype:
            return self
        kind = machine_type(dtype) if self.shared else ir.VectorType(machine_type(dtype), trace.width)
        return Lanes(getattr(trace.builder, instruction)(self.value, kind), dtype)


def _built_in(function: str, number: Lanes) -> Lanes:
    kind, bits = number.value.type, 8 * number.dtype.itemsize
    name = f"llvm.{function}.{'' if number.shared else f'v{trace.width}'}f{bits}"
    if trace.on_gpu:
        name = f"__nv_{function}{'f' if bits == 32 else ''}"
    declared = cgutils.get_or_insert_function(trace.builder.module, ir.FunctionType(kind, [kind]), name)
    return Lanes(trace.builder.call(declared, [number.value]), number.dtype)


def sqrt(number: Lanes) -> Lanes:
    return _built_in("sqrt", number)


def constant(number: float, dtype: DTypeLike) -> Lanes:
    if np.dtype(dtype).kind != "f" and isinstance(number, float):
        raise TypeError(f"{number} is not a whole number")
    return Lanes(machine_type(dtype)(float(number) if np.dtype(dtype).kind == "f" else int(number)), dtype)


def operands(*numbers: Lanes | float, spread: bool = False) -> list[ir.Value]:
    """The numbers as values of one type and shape."""
    dtypes = {number.dtype for number in numbers if isinstance(number, Lanes)}
    if len(dtypes) != 1:
        raise TypeError(f"one type is needed, not {dtypes}")
    typed = [number if isinstance(number, Lanes) else constant(number, *dtypes) for number in numbers]
    spread = spread or not all(number.shared for number in typed)
    return [(number.spread() if spread else number).value for number in typed]


def lane_numbers() -> Lanes:
    if trace.width == 1:
        return constant(0, np.int32)
    return Lanes(ir.VectorType(INDEX, trace.width)([INDEX(lane) for lane in range(trace.width)]), np.int32)


def mask_bits(mask: Lanes) -> ir.Value:
    """A whole number with one bit for each lane."""
    return trace.builder.bitcast(mask.spread().value, ir.IntType(trace.width))


def some(mask: Lanes) -> Lanes:
    """Whether the mask holds in any active lane."""
    if mask.shared:
        return mask
    bits = mask_bits(mask if trace.mask is None else mask & trace.mask)
    return Lanes(trace.builder.icmp_unsigned("!=", bits, bits.type(0)), bool)


def where(mask: Lanes, chosen: Any, otherwise: Any) -> Any:
    def select(a: Lanes | float, b: Lanes | float) -> Lanes:
        dtype = next(number.dtype for number in (a, b) if isinstance(number, Lanes))
        return Lanes(trace.builder.select(mask.value, *operands(a, b, spread=not mask.shared)), dtype)

    return map_leaves(select, chosen, otherwise)


def maximum(a: Lanes, b: Lanes | float) -> Lanes:
    return where(a > b, a, b)


def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return where(a < b, a, b)
