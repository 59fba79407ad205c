"""Inside a routine: memory that other threads share, and other compiled functions, both named by their addresses."""

import numpy as np
from llvmlite import ir

from fractalview.lanes.emitter import current
from fractalview.lanes.emitters.llvm import INDEX, LlvmEmitter
from fractalview.lanes.memory import Handle
from fractalview.lanes.values import Lanes


def handle_at(address: Lanes) -> Handle:
    return Handle(_builder().inttoptr(address.value, ir.IntType(8).as_pointer()), address != 0)


def claim(counter: Handle) -> Lanes:
    """Add 1 to an int32, and return what it was. No two threads get the same number."""
    return Lanes(_builder().atomic_rmw("add", _as_int32(counter), INDEX(1), "monotonic"), np.int32)


def is_set(flag: Handle) -> Lanes:
    """Whether an int32, which another thread may change at any time, is not 0."""
    return Lanes(_builder().load_atomic(_as_int32(flag), "monotonic", 4), np.int32) != 0


def call(address: Lanes, *numbers: Lanes) -> None:
    """A function that returns nothing."""
    signature = ir.FunctionType(ir.VoidType(), [number.value.type for number in numbers])
    _builder().call(_builder().inttoptr(address.value, signature.as_pointer()), [number.value for number in numbers])


def _as_int32(handle: Handle) -> ir.Value:
    return _builder().bitcast(handle.value, INDEX.as_pointer())


def _builder() -> ir.IRBuilder:
    emitter = current.get()
    assert isinstance(emitter, LlvmEmitter)
    return emitter.builder
