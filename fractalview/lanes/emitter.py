"""What a target must be able to write down. The targets themselves are in `emitters`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from fractalview.lanes.memory import Array, Handle
    from fractalview.lanes.values import Lanes

Value = Any  # an emitter's own name for a number: an LLVM value, say, or a piece of text

# The emitter of the kernel that this thread is tracing.
current: ContextVar[Emitter] = ContextVar("emitter")


class Variable(Protocol):
    def read(self) -> Lanes: ...

    def write(self, number: Lanes) -> None: ...


class Turn(NamedTuple):
    """One pass through a `repeat`."""

    number: Lanes
    stop_if: Callable[[Lanes], None]  # a `break` for the whole packet, on a condition that its lanes share


class Emitter(ABC):
    """Each method means what it would for one pixel alone. The defaults suit a target with one lane, such as a GPU."""

    @abstractmethod
    def argument(self, offset: int, dtype: np.dtype) -> Lanes:
        """The number at this byte offset of the program's arguments."""

    @abstractmethod
    def handle(self, offset: int, buffer: str) -> Handle:
        """The same for a handle. Those with the same name for their `buffer` are to parts of one."""

    @abstractmethod
    def constant(self, number: float, dtype: np.dtype) -> Value: ...

    @abstractmethod
    def operate(self, symbol: str, a: Lanes, b: Lanes) -> Value:
        """One of Python's binary operators. `>>` brings in zeros, and `//` is for int32s that are not negative."""

    @abstractmethod
    def compare(self, symbol: str, a: Lanes, b: Lanes) -> Value:
        """False if either is NaN."""

    @abstractmethod
    def call(self, function: str, number: Lanes) -> Value:
        """`abs` or `sqrt`, of a float. A target that uses `soft_float` also has `leading_zeros`."""

    @abstractmethod
    def convert(self, number: Lanes, dtype: np.dtype) -> Value: ...

    @abstractmethod
    def reinterpret(self, number: Lanes, dtype: np.dtype) -> Value: ...

    @abstractmethod
    def select(self, mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Value: ...

    @abstractmethod
    def variable(self, first: Lanes, spares_idle_lanes: bool) -> Variable: ...

    @abstractmethod
    def when(self, condition: Lanes) -> AbstractContextManager[None]: ...

    @abstractmethod
    def loop(self, condition: Callable[[], Lanes]) -> AbstractContextManager[None]: ...

    @abstractmethod
    def repeat(self, times: Lanes) -> AbstractContextManager[Turn]: ...

    @abstractmethod
    def load(self, array: Array, index: Lanes) -> list[Lanes]:
        """The numbers of one record, in the order of the array's layout."""

    @abstractmethod
    def store(self, array: Array, index: Lanes, numbers: list[Lanes]) -> None: ...

    @abstractmethod
    def append(self, array: Array, length: Array, numbers: list[Lanes]) -> None:
        """Store at the index that `length` holds, and add 1 to that."""

    def lane_numbers(self) -> Value:
        return self.constant(0, np.dtype(np.int32))

    def some(self, mask: Lanes) -> Lanes:
        return mask

    def leader(self, number: Lanes) -> Lanes:
        return number

    def visit(self, array: Array, index: Lanes) -> Iterator[list[Lanes]]:
        yield self.load(array, index)

    def load_run(self, array: Array, first: Lanes) -> Lanes:
        return self.load(array, first)[0]

    def store_run(self, array: Array, first: Lanes, numbers: Lanes) -> None:
        self.store(array, first, [numbers])
