"""Traced functions that one CPU thread runs from start to end, for work that is not a matter of many pixels.

They are written like kernels. They compile several times sooner than numba's functions do, and can use vectors at will.
"""

import ctypes
import functools
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir

from fractalview.jit import load_function
from fractalview.lanes.emitter import current
from fractalview.lanes.emitters.llvm import machine_type
from fractalview.lanes.emitters.serial import WIDTH, SerialEmitter
from fractalview.lanes.flow import Variables, loop
from fractalview.lanes.memory import Array, Handle
from fractalview.lanes.trees import leaves, refilled
from fractalview.lanes.values import Lanes, constant
from fractalview.progress import Progress, Stage, Work

POINTER = ir.IntType(8).as_pointer()
C_TYPES: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double, np.ndarray: ctypes.py_object}
DATA_OFFSET = object.__basicsize__  # in a numpy array, whose C struct starts with the pointer to its data


class Routine:
    """`function(variant, *parameters)`, where the variant is fixed at compile time.

    `kinds` says for each parameter whether it is an `int`, a `float` or an `np.ndarray`. The function gets a `Handle`
    for each array. Those must be contiguous, and no two may overlap.
    """

    def __init__(self, function: Callable[..., None], *kinds: type) -> None:
        self._function, self._kinds = function, kinds
        self._loaded: dict[Any, Callable[..., None]] = {}

    def load(self, variant: Any) -> Work[None]:
        """Ahead of the first call, so that the wait is put down to compiling."""
        if variant not in self._loaded:
            yield Progress(Stage.COMPILE)
            self._loaded[variant] = self._compiled(variant)

    def __call__(self, variant: Any, *values: Any) -> None:
        """Without the GIL."""
        if not (function := self._loaded.get(variant)):
            function = self._loaded[variant] = self._compiled(variant)
        function(*values)

    def _compiled(self, variant: Any) -> Callable[..., None]:
        name = f"{self._function.__name__}_{hashlib.sha256(repr(variant).encode()).hexdigest()[:16]}"
        address = load_function(name, self._function, lambda: str(self._traced(name, variant)))
        return ctypes.CFUNCTYPE(None, *(C_TYPES[kind] for kind in self._kinds))(address)

    def _traced(self, name: str, variant: Any) -> ir.Module:
        """The entry takes arrays as Python objects, since asking for their addresses takes longer than a short job."""
        types = [machine_type(np.dtype(kind)) if kind in (int, float) else POINTER for kind in self._kinds]
        module, signature = ir.Module(), ir.FunctionType(ir.VoidType(), types)
        entry, body = ir.Function(module, signature, name), ir.Function(module, signature, "body")
        with _tracing(entry) as builder:
            builder.call(body, [_data_of(builder, value) if value.type == POINTER else value for value in entry.args])
        with _tracing(body):
            body.linkage, given = "internal", constant(True, bool)
            for value in (value for value in body.args if value.type == POINTER):
                value.add_attribute("noalias")
            pairs = zip(body.args, self._kinds, strict=True)
            self._function(variant, *(Handle(v, given) if kind is np.ndarray else Lanes(v, kind) for v, kind in pairs))
        return module


def routine(*kinds: type) -> Callable[[Callable[..., None]], Routine]:
    return lambda function: Routine(function, *kinds)


def subroutine(function: Callable[..., None]) -> Callable[..., None]:
    """Inside a routine: traced once and called, where a plain function would be traced again at each use.

    Its parameters are trees of `Lanes`, `Array` and `Item`. It is traced afresh for other values of anything else.
    """

    @functools.wraps(function)
    def call(*parameters: Any) -> None:
        builder, parts = _emitter().builder, leaves(parameters)
        values = [value for part in parts if (value := _value_of(part))]
        name = function.__name__ + repr([part for part in parts if not _value_of(part)])
        if name not in builder.module.globals:
            body = ir.Function(builder.module, ir.FunctionType(ir.VoidType(), [value.type for value in values]), name)
            body.linkage, own = "internal", iter(body.args)
            with _tracing(body):
                function(*refilled(parameters, (_like(part, next(own)) if _value_of(part) else part for part in parts)))
        builder.call(builder.module.globals[name], values)

    return call


class Item:
    """One record of an array. Its fields are read and written in place, as attributes."""

    def __init__(self, array: Array, index: Lanes | int = 0) -> None:
        vars(self)["array"] = starting_at(array, index)

    def __getattr__(self, name: str) -> Any:
        field = self._field(name)
        return Item(field) if field.dtype.names else field[whole(0)]

    def __setattr__(self, name: str, value: Any) -> None:
        Item(self._field(name)).write(value)

    def write(self, value: Any) -> None:
        """The whole record, from another item, or from a tree of numbers, which are converted."""
        numbers = _emitter().load(value.array, whole(0)) if isinstance(value, Item) else leaves(value)
        self.array[whole(0)] = tuple(map(_as, numbers, (dtype for _, dtype in self.array.layout)))

    def array_of(self, name: str) -> Array:
        """A field that is a row of things."""
        field = self._field(name)
        return Array(field.handle, field.dtype.base)

    def _field(self, name: str) -> Array:
        dtype, offset = self.array.dtype.fields[name][:2]
        # The stride tells LLVM no more of the field's alignment than is true.
        return Array(_moved(self.array.handle, whole(offset)), dtype, int(np.gcd(offset, self.array.stride)))


def starting_at(array: Array, index: Lanes | int) -> Array:
    return Array(_moved(array.handle, _as(index, np.dtype(np.int64)) * array.stride), array.dtype, array.stride)


def either(condition: Lanes, chosen: Array, otherwise: Array) -> Array:
    start = _emitter().builder.select(condition.value, chosen.handle.value, otherwise.handle.value)
    return _like(chosen, start)


def whole(number: int) -> Lanes:
    return constant(number, np.int64)


def indices(start: Lanes | int, stop: Lanes | int, step: Lanes | int = 1) -> Iterator[Lanes]:
    """A routine's `range`: the body of `for index in indices(...)` is traced once."""
    counter, falling = Variables(index=whole(0) + start), isinstance(step, int) and step < 0
    with loop(lambda: counter.index > stop if falling else counter.index < stop):
        yield counter.index
        counter.index += step


def window(low: Lanes, high: Lanes, first: int) -> Lanes:
    """One vector's worth, from lane `first` on, of two vectors laid end to end."""
    return Lanes(_emitter().shuffle(low, high, range(first, first + WIDTH)), low.dtype)


def _emitter() -> SerialEmitter:
    emitter = current.get()
    assert isinstance(emitter, SerialEmitter)
    return emitter


@contextmanager
def _tracing(function: ir.Function) -> Iterator[ir.IRBuilder]:
    token = current.set(emitter := SerialEmitter(function))
    try:
        yield emitter.builder
        emitter.builder.ret_void()
    finally:
        current.reset(token)


def _data_of(builder: ir.IRBuilder, array: ir.Value) -> ir.Value:
    field = builder.gep(array, [ir.IntType(64)(DATA_OFFSET)])
    return builder.load(builder.bitcast(field, POINTER.as_pointer()))


def _as(number: Lanes | float, dtype: np.dtype) -> Lanes:
    return number.astype(dtype) if isinstance(number, Lanes) else constant(number, dtype)


def _moved(handle: Handle, offset: Lanes) -> Handle:
    return Handle(_emitter().builder.gep(handle.value, [offset.value]), handle.given)


def _value_of(part: Any) -> ir.Value | None:
    part = part.array if isinstance(part, Item) else part
    return part.handle.value if isinstance(part, Array) else part.value if isinstance(part, Lanes) else None


def _like(part: Lanes | Array | Item, value: ir.Value) -> Any:
    if isinstance(part, Item):
        return Item(_like(part.array, value))
    if isinstance(part, Array):
        return Array(Handle(value, part.handle.given), part.dtype, part.stride)
    return Lanes(value, part.dtype)
