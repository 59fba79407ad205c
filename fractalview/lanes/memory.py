"""Reading and writing arrays from a kernel. A numpy dtype gives the layout, to the host and the kernel alike."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import DTypeLike

from fractalview.lanes.complexes import Complex
from fractalview.lanes.flow import Scratch
from fractalview.lanes.trace import trace
from fractalview.lanes.trees import leaves
from fractalview.lanes.values import INDEX, Lanes, constant, machine_type, mask_bits, some, where

GPU_GLOBAL_MEMORY = 1  # NVVM's address space
WIDEST_LOAD = 16  # bytes; arrays start on such a boundary


def numbers_in(dtype: np.dtype, start: int = 0) -> list[tuple[int, np.dtype]]:
    """The byte offset and type of each plain number in a record."""
    if dtype.fields:
        return [each for field, offset, *_ in dtype.fields.values() for each in numbers_in(field, start + offset)]
    if dtype.subdtype or dtype.kind == "c":
        part = dtype.base if dtype.subdtype else np.finfo(dtype).dtype
        return [each for offset in range(0, dtype.itemsize, part.itemsize) for each in numbers_in(part, start + offset)]
    return [(start, dtype)]


def assemble(dtype: np.dtype, numbers: Iterator[Lanes]) -> Any:
    """A record, from its numbers in the order of `numbers_in`."""
    if dtype.names:
        return SimpleNamespace(**{name: assemble(dtype[name], numbers) for name in dtype.names})
    if dtype.subdtype:
        return tuple(assemble(dtype.base, numbers) for _ in range(dtype.shape[0]))
    return Complex(next(numbers), next(numbers)) if dtype.kind == "c" else next(numbers)


class Table:
    """The array at an address. Idle lanes neither read nor write it. With a shorter `stride`, its records overlap."""

    def __init__(self, address: Lanes, dtype: DTypeLike, stride: int = 0) -> None:
        self._dtype = np.dtype(dtype)
        self._stride = stride or self._dtype.itemsize
        self._layout = numbers_in(self._dtype)
        self._space = GPU_GLOBAL_MEMORY if trace.on_gpu else 0
        self._bytes = trace.builder.inttoptr(address.value, ir.IntType(8).as_pointer(self._space))

    def __getitem__(self, index: Lanes) -> Any:
        if index.shared:
            return assemble(self._dtype, iter(self._load(index)))
        found = Scratch(numbers=tuple(constant(0, kind) for _, kind in self._layout))
        for numbers in self._either_way(index):
            found.numbers = tuple(numbers)
        return assemble(self._dtype, iter(found.numbers))

    def visit(self, index: Lanes) -> Iterator[Any]:
        """`for record in table.visit(index)` is `record = table[index]`, with a faster body where lanes share it."""
        for numbers in [self._load(index)] if index.shared else self._either_way(index):
            yield assemble(self._dtype, iter(numbers))

    def _either_way(self, index: Lanes) -> Iterator[list[Lanes]]:
        """Neighbouring pixels mostly want the same record. This yields once in that branch, and once in the other."""
        leader = Lanes(trace.builder.extract_element(index.value, _lowest_bit(_active_bits())), index.dtype)
        with trace.builder.if_else(some(index != leader).value) as (scattered, together):
            with together:
                yield self._load(leader)
            with scattered:
                yield self._gather(index if trace.mask is None else where(trace.mask, index, leader))

    def __setitem__(self, index: Lanes, record: Any) -> None:
        with _each_active_lane([index, *leaves(record)]) as (place, *numbers):
            self._store(place, numbers)

    def append(self, length: Lanes, record: Any) -> None:
        """Store after the records so far, which the int32 at address `length` counts."""
        counter, zero = Table(length, np.int32), constant(0, np.int32)
        with _each_active_lane(leaves(record)) as numbers:
            if trace.on_gpu:
                pointer = counter._pointer(zero, 0, INDEX)
                place = Lanes(trace.builder.atomic_rmw("add", pointer, INDEX(1), "monotonic"), np.int32)
            else:  # each CPU thread has a table of its own
                place = counter[zero]
                counter._store(zero, [place + 1])
            self._store(place, numbers)

    def read_run(self, first: Lanes) -> Lanes:
        """Consecutive plain numbers, one for each lane, idle or not."""
        return Lanes(trace.builder.load(self._run(first), align=self._dtype.itemsize), self._dtype)

    def write_run(self, first: Lanes, numbers: Lanes) -> None:
        trace.builder.store(numbers.spread().value, self._run(first), align=self._dtype.itemsize)

    def _run(self, first: Lanes) -> ir.Value:
        return self._pointer(first, 0, constant(0, self._dtype).spread().value.type)

    def _pointer(self, index: Lanes, offset: int, kind: ir.Type) -> ir.Value:
        start = index.astype(np.int64) * self._stride + offset
        return trace.builder.bitcast(trace.builder.gep(self._bytes, [start.value]), kind.as_pointer(self._space))

    def _alignment(self, offset: int) -> int:
        # Stating it lets the GPU's compiler merge neighbouring loads.
        return int(np.gcd.reduce([offset, self._stride, WIDEST_LOAD]))

    def _load(self, index: Lanes) -> list[Lanes]:
        pointers = [(self._pointer(index, at, machine_type(kind)), at, kind) for at, kind in self._layout]
        return [Lanes(trace.builder.load(pointer, align=self._alignment(at)), kind) for pointer, at, kind in pointers]

    def _store(self, index: Lanes, numbers: list[Lanes]) -> None:
        for (at, kind), number in zip(self._layout, numbers, strict=True):
            trace.builder.store(number.value, self._pointer(index, at, machine_type(kind)), align=self._alignment(at))

    def _gather(self, index: Lanes) -> list[Lanes]:
        """Loads each lane's record in pieces as wide as they come, and transposes those."""
        builder = trace.builder
        places = [Lanes(builder.extract_element(index.value, INDEX(lane)), index.dtype) for lane in range(trace.width)]
        numbers = []
        for (_, kind), fields in itertools.groupby(self._layout, lambda field: (field[0] // WIDEST_LOAD, field[1])):
            at, *rest = (offset for offset, _ in fields)
            piece = ir.VectorType(machine_type(kind), 1 + len(rest))
            rows = [builder.load(self._pointer(place, at, piece), align=self._alignment(at)) for place in places]
            while len(rows) > 1:
                both = range(2 * rows[0].type.count)
                rows = [_shuffle(first, second, both) for first, second in zip(rows[::2], rows[1::2], strict=True)]
            columns = (range(column, rows[0].type.count, piece.count) for column in range(piece.count))
            numbers += [Lanes(_shuffle(rows[0], rows[0], column), kind) for column in columns]
        return numbers


def _shuffle(first: ir.Value, second: ir.Value, picks: range) -> ir.Value:
    return trace.builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(picks))([*map(INDEX, picks)]))


def _active_bits() -> ir.Value:
    return mask_bits(constant(True, bool) if trace.mask is None else trace.mask)


def _lowest_bit(bits: ir.Value) -> ir.Value:
    return trace.builder.cttz(bits, cgutils.true_bit)


@contextmanager
def _each_active_lane(numbers: list[Lanes]) -> Iterator[list[Lanes]]:
    """Loops over the active lanes, giving each one's own numbers."""
    if trace.width == 1:
        yield numbers
        return
    builder = trace.builder
    copies = [cgutils.alloca_once_value(builder, number.spread().value) for number in numbers]
    left = cgutils.alloca_once_value(builder, _active_bits())
    top = builder.append_basic_block("lane")
    builder.branch(top)
    builder.position_at_end(top)
    bits = builder.load(left)
    with builder.if_then(builder.icmp_unsigned("!=", bits, bits.type(0))):
        lane = _lowest_bit(bits)
        rows = [builder.bitcast(copy, copy.allocated_type.element.as_pointer()) for copy in copies]
        yield [Lanes(builder.load(builder.gep(row, [lane])), n.dtype) for row, n in zip(rows, numbers, strict=True)]
        builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
        builder.branch(top)
