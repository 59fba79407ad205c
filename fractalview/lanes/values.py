"""Numbers inside a kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fractalview.lanes.emitter import Value, current
from fractalview.lanes.trees import map_leaves


def _arithmetic(symbol: str, *, swap: bool = False) -> Callable[..., Any]:
    def method(self: "Lanes", other: Any) -> Any:
        if not isinstance(other, Lanes | int | float):
            return NotImplemented
        return Lanes(current.get().operate(symbol, *(alike(other, self) if swap else alike(self, other))), self.dtype)

    return method


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda self, other: Lanes(current.get().compare(symbol, *alike(self, other)), bool)


class Lanes:
    """A number for each pixel of a packet, or one that they all share.

    A Python number takes the type of the Lanes that it meets, and two types never mix, so float32 code
    cannot slip into float64. Whole numbers are signed. Comparisons with NaN are false.
    """

    def __init__(self, value: Value, dtype: DTypeLike) -> None:
        self.value, self.dtype = value, np.dtype(dtype)

    __add__, __sub__, __mul__, __truediv__ = map(_arithmetic, "+-*/")
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_arithmetic(symbol, swap=True) for symbol in "+-*/")
    __floordiv__, __and__, __or__, __xor__, __lshift__, __rshift__ = map(_arithmetic, ("//", *"&|^", "<<", ">>"))
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_comparison, ("<", "<=", ">", ">=", "==", "!="))

    def __neg__(self) -> "Lanes":
        return (-0.0 if self.dtype.kind == "f" else 0) - self

    def __invert__(self) -> "Lanes":
        return self ^ True

    def __abs__(self) -> "Lanes":
        return Lanes(current.get().call("abs", self), self.dtype)

    def __bool__(self) -> bool:
        raise TypeError("the value is not known until the kernel runs: use `when` or `where`")

    def astype(self, dtype: DTypeLike) -> "Lanes":
        """The same number in another type. Floats round towards zero on becoming whole."""
        return self if self.dtype == dtype else Lanes(current.get().convert(self, np.dtype(dtype)), dtype)

    def view(self, dtype: DTypeLike) -> "Lanes":
        """The same bits as another type."""
        return self if self.dtype == dtype else Lanes(current.get().reinterpret(self, np.dtype(dtype)), dtype)


def constant(number: float, dtype: DTypeLike) -> Lanes:
    dtype = np.dtype(dtype)
    if dtype.kind != "f" and isinstance(number, float):
        raise TypeError(f"{number} is not a whole number")
    return Lanes(current.get().constant(float(number) if dtype.kind == "f" else int(number), dtype), dtype)


def alike(*numbers: Lanes | float) -> list[Lanes]:
    """The numbers as Lanes of one type."""
    dtypes = {number.dtype for number in numbers if isinstance(number, Lanes)}
    if len(dtypes) != 1:
        raise TypeError(f"one type is needed, not {dtypes}")
    return [number if isinstance(number, Lanes) else constant(number, *dtypes) for number in numbers]


def sqrt(number: Lanes) -> Lanes:
    return Lanes(current.get().call("sqrt", number), number.dtype)


def lane_numbers() -> Lanes:
    """0 for a packet's first pixel, 1 for the next, and so on."""
    return Lanes(current.get().lane_numbers(), np.int32)


def some(mask: Lanes) -> Lanes:
    """Whether the mask holds in any active lane."""
    return current.get().some(mask)


def leader(number: Lanes) -> Lanes:
    """The first active lane's number, for all to share."""
    return current.get().leader(number)


def where(mask: Lanes, chosen: Any, otherwise: Any) -> Any:
    def select(*pair: Lanes | float) -> Lanes:
        a, b = alike(*pair)
        return Lanes(current.get().select(mask, a, b), a.dtype)

    return map_leaves(select, chosen, otherwise)


def maximum(a: Lanes, b: Lanes | float) -> Lanes:
    return where(a > b, a, b)


def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return where(a < b, a, b)
