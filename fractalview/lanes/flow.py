"""Branches, loops and assignment.

A GPU thread simply branches. A SIMD packet runs a block if any lane needs it, and masks the others out of
its assignments. Either way, a lane computes what it would have computed alone.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from fractalview.lanes.trace import trace
from fractalview.lanes.trees import map_leaves
from fractalview.lanes.values import Lanes, operands, some, where


class _Slot:
    def __init__(self, first: Lanes) -> None:
        self.address = cgutils.alloca_once_value(trace.builder, first.spread().value)
        self.dtype, self.mask = first.dtype, trace.mask

    def read(self) -> Lanes:
        return Lanes(trace.builder.load(self.address), self.dtype)

    def write(self, number: Lanes | float) -> None:
        # Lanes that were already idle when the variable was made never read it.
        self.overwrite(number if trace.mask is self.mask else where(trace.mask, number, self.read()))

    def overwrite(self, number: Lanes | float) -> None:
        trace.builder.store(operands(number, self.read())[0], self.address)


class Variables:
    """Attributes that a kernel can assign. Only these carry a value out of a block, or round a loop."""

    def __init__(self, **first: Any) -> None:
        vars(self)["_slots"] = {name: map_leaves(_Slot, value) for name, value in first.items()}

    def __getattr__(self, name: str) -> Any:
        return map_leaves(_Slot.read, self._slots[name])

    def __setattr__(self, name: str, value: Any) -> None:
        map_leaves(_Slot.write, self._slots[name], value)


class Scratch(Variables):
    """Variables that idle lanes will never read again, so that assignments need not spare them."""

    def __setattr__(self, name: str, value: Any) -> None:
        map_leaves(_Slot.overwrite, self._slots[name], value)


@contextmanager
def _only(condition: Lanes) -> Iterator[None]:
    outer = trace.mask
    if not condition.shared:
        trace.mask = condition if outer is None else condition & outer
    yield
    trace.mask = outer


@contextmanager
def when(condition: Lanes) -> Iterator[None]:
    """A kernel's `if`."""
    with trace.builder.if_then(some(condition).value), _only(condition):
        yield


@contextmanager
def loop(condition: Callable[[], Lanes]) -> Iterator[None]:
    """A kernel's `while`."""
    top = trace.builder.append_basic_block("loop")
    trace.builder.branch(top)
    trace.builder.position_at_end(top)
    with when(condition()):
        yield
        trace.builder.branch(top)


class Turn(NamedTuple):
    number: Lanes
    end: ir.Block

    def stop_if(self, condition: Lanes) -> None:
        """A `break` for the whole packet."""
        with trace.builder.if_then(condition.value):
            trace.builder.branch(self.end)


@contextmanager
def repeat(times: Lanes) -> Iterator[Turn]:
    """A kernel's `for`, which all lanes make together. It masks nothing, so it is the cheapest loop."""
    end = trace.builder.append_basic_block("repeated")
    with cgutils.for_range(trace.builder, times.value) as turn:
        yield Turn(Lanes(turn.index, np.int32), end)
        last = trace.builder.block
    if not trace.on_gpu:
        _forbid_unrolling(last.terminator)
    trace.builder.branch(end)
    trace.builder.position_at_end(end)


def _forbid_unrolling(branch: ir.Instruction) -> None:
    """Given a long block, LLVM finishes one register's work before it starts the next, and the packet stalls."""
    module = trace.builder.module
    hint = ir.MDValue(module, [module.add_metadata(["llvm.loop.unroll.disable"])], str(len(module.metadata)))
    hint.operands = (hint, *hint.operands)
    branch.set_metadata("llvm.loop", hint)
