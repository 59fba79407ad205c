"""LLVM vectors with a lane for each pixel of a packet. A number that the pixels share stays a scalar."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from llvmlite import ir

from fractalview.lanes.emitter import Variable
from fractalview.lanes.emitters.llvm import INDEX, LlvmEmitter, StackVariable, machine_type
from fractalview.lanes.memory import WIDEST_LOAD, Array
from fractalview.lanes.values import Lanes, constant, where

GATHERED_LANES = 8


def _is_shared(number: Lanes) -> bool:
    return not isinstance(number.value.type, ir.VectorType)


class _VectorVariable(StackVariable):
    def __init__(self, emitter: "SimdEmitter", first: Lanes, spares_idle_lanes: bool) -> None:
        super().__init__(emitter.builder, emitter.spread(first))
        self._emitter, self._spares_idle_lanes, self._first_mask = emitter, spares_idle_lanes, emitter.mask

    def write(self, number: Lanes) -> None:
        mask = self._emitter.mask
        # Lanes that were already idle when the variable was made never read it.
        if self._spares_idle_lanes and mask is not None and mask is not self._first_mask:
            number = where(mask, number, self.read())
        super().write(self._emitter.spread(number))


class SimdEmitter(LlvmEmitter):
    def __init__(self, builder: ir.IRBuilder, words: Sequence[ir.Value], width: int) -> None:
        super().__init__(builder, words)
        self._width = width
        self.mask: Lanes | None = None  # the lanes that the enclosing `when`s and `loop`s leave active; None for all

    def spread(self, number: Lanes) -> Lanes:
        """The same, with a place for each lane."""
        if not _is_shared(number):
            return number
        empty = ir.Constant(ir.VectorType(number.value.type, self._width), ir.Undefined)
        first = self.builder.insert_element(empty, number.value, INDEX(0))
        return Lanes(self.builder.shuffle_vector(first, empty, ir.VectorType(INDEX, self._width)(None)), number.dtype)

    def lane_numbers(self) -> ir.Value:
        return _indices(range(self._width))

    def operate(self, symbol: str, a: Lanes, b: Lanes) -> ir.Value:
        if symbol == "//" and not _is_shared(a):  # SIMD has no division of whole numbers
            return ((a.astype(np.float64) + 0.5) * (1 / b.astype(np.float64))).astype(a.dtype).value
        return super().operate(symbol, a, b)

    def select(self, mask: Lanes, chosen: Lanes, otherwise: Lanes) -> ir.Value:
        chosen = chosen if _is_shared(mask) else self.spread(chosen)
        return self.builder.select(mask.value, *self._operands(chosen, otherwise))

    def some(self, mask: Lanes) -> Lanes:
        if _is_shared(mask):
            return mask
        bits = self._bits(mask if self.mask is None else mask & self.mask)
        return Lanes(self.builder.icmp_unsigned("!=", bits, bits.type(0)), bool)

    def leader(self, number: Lanes) -> Lanes:
        return number if _is_shared(number) else self._lane(number, self._lowest_bit(self._active_bits()))

    def variable(self, first: Lanes, spares_idle_lanes: bool) -> Variable:
        return _VectorVariable(self, first, spares_idle_lanes)

    @contextmanager
    def when(self, condition: Lanes) -> Iterator[None]:
        outer = self.mask
        with super().when(self.some(condition)):
            if not _is_shared(condition):
                self.mask = condition if outer is None else condition & outer
            yield
        self.mask = outer

    def load(self, array: Array, index: Lanes) -> list[Lanes]:
        if _is_shared(index):
            return super().load(array, index)
        found = [self.variable(constant(0, kind), spares_idle_lanes=False) for _, kind in array.layout]
        for numbers in self.visit(array, index):
            for variable, number in zip(found, numbers, strict=True):
                variable.write(number)
        return [variable.read() for variable in found]

    def visit(self, array: Array, index: Lanes) -> Iterator[list[Lanes]]:
        """Neighbouring pixels mostly want the same record. This yields once in that branch, and once in the other."""
        if _is_shared(index):
            yield super().load(array, index)
            return
        leader = self.leader(index)
        with self.builder.if_else(self.some(index != leader).value) as (scattered, together):
            with together:
                yield super().load(array, leader)
            with scattered:
                yield self._gather(array, index if self.mask is None else where(self.mask, index, leader))

    def store(self, array: Array, index: Lanes, numbers: list[Lanes]) -> None:
        with self._each_active_lane([index, *numbers]) as (place, *own):
            super().store(array, place, own)

    def append(self, array: Array, length: Array, numbers: list[Lanes]) -> None:
        with self._each_active_lane(numbers) as own:
            super().append(array, length, own)

    def load_run(self, array: Array, first: Lanes) -> Lanes:
        return Lanes(self.builder.load(self._run(array, first), align=array.stride), array.dtype)

    def store_run(self, array: Array, first: Lanes, numbers: Lanes) -> None:
        self.builder.store(self.spread(numbers).value, self._run(array, first), align=array.stride)

    def _run(self, array: Array, first: Lanes) -> ir.Value:
        return self._pointer(array, first, 0, ir.VectorType(machine_type(array.dtype), self._width))

    def _operands(self, a: Lanes, b: Lanes) -> tuple[ir.Value, ir.Value]:
        return (a.value, b.value) if _is_shared(a) and _is_shared(b) else (self.spread(a).value, self.spread(b).value)

    def _gather(self, array: Array, index: Lanes) -> list[Lanes]:
        """Loads each lane's record in pieces, and transposes those.

        It is a loop over groups of lanes: written out, it would have more addresses in use than there are registers.
        """
        builder, size = self.builder, min(self._width, GATHERED_LANES)
        indices, numbers = self._room(index.dtype), [self._room(kind) for _, kind in array.layout]
        builder.store(index.value, indices)
        with self.repeat(constant(self._width // size, np.int32)) as group:
            first, columns = group.number * size, []
            places = [Lanes(builder.load(self._part(indices, first + lane)), index.dtype) for lane in range(size)]
            for _, fields in itertools.groupby(array.layout, lambda field: field[0] // WIDEST_LOAD):
                columns += self._columns(array, places, [*fields])
            for room, column in zip(numbers, columns, strict=True):
                builder.store(column, builder.bitcast(self._part(room, first), column.type.as_pointer()))
        return [Lanes(builder.load(room), kind) for room, (_, kind) in zip(numbers, array.layout, strict=True)]

    def _columns(self, array: Array, places: list[Lanes], fields: list[tuple[int, np.dtype]]) -> list[ir.Value]:
        """Of the fields in one piece. Long words take the fewest shuffles, so narrow fields are cut from them after."""
        (start, _), (last, last_kind) = fields[0], fields[-1]
        word = np.dtype(f"i{min(8, array.alignment(start), array.dtype.itemsize & -array.dtype.itemsize)}")
        word = max(word, *(np.dtype(f"i{kind.itemsize}") for _, kind in fields))
        piece = ir.VectorType(machine_type(word), -((start - last - last_kind.itemsize) // word.itemsize))
        rows = [
            self.builder.load(self._pointer(array, at, start, piece), align=array.alignment(start)) for at in places
        ]
        words, columns = self._transposed(rows), []
        for offset, kind in fields:
            index, within = divmod(offset - start, word.itemsize)
            shifted = self.builder.lshr(words[index], words[index].type([machine_type(word)(8 * within)] * len(places)))
            columns.append(Lanes(shifted, word).astype(f"i{kind.itemsize}").view(kind).value)
        return columns

    def _transposed(self, rows: list[ir.Value]) -> list[ir.Value]:
        count = rows[0].type.count
        while len(rows) > 1:
            both = _indices(range(2 * rows[0].type.count))
            rows = [self.builder.shuffle_vector(*pair, both) for pair in zip(rows[::2], rows[1::2], strict=True)]
        columns = (_indices(range(column, rows[0].type.count, count)) for column in range(count))
        return [self.builder.shuffle_vector(rows[0], rows[0], column) for column in columns]

    def _room(self, dtype: np.dtype) -> ir.Value:
        """On the stack, for a number in each lane."""
        with self.builder.goto_entry_block():
            return self.builder.alloca(ir.VectorType(machine_type(dtype), self._width))

    def _part(self, room: ir.Value, lane: Lanes) -> ir.Value:
        return self.builder.gep(self.builder.bitcast(room, room.allocated_type.element.as_pointer()), [lane.value])

    @contextmanager
    def _each_active_lane(self, numbers: list[Lanes]) -> Iterator[list[Lanes]]:
        """Loops over the active lanes, giving each one's own numbers."""
        builder = self.builder
        copies = [StackVariable(builder, self.spread(number)).address for number in numbers]
        left = StackVariable(builder, Lanes(self._active_bits(), object))
        top, bits = self._begin_block("lane"), left.read().value
        with builder.if_then(builder.icmp_unsigned("!=", bits, bits.type(0))):
            lane = self._lowest_bit(bits)
            rows = [builder.bitcast(copy, copy.allocated_type.element.as_pointer()) for copy in copies]
            yield [Lanes(builder.load(builder.gep(row, [lane])), n.dtype) for row, n in zip(rows, numbers, strict=True)]
            builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left.address)
            builder.branch(top)

    def _lane(self, number: Lanes, lane: ir.Value) -> Lanes:
        return Lanes(self.builder.extract_element(number.value, lane), number.dtype)

    def _bits(self, mask: Lanes) -> ir.Value:
        """A whole number with one bit for each lane."""
        return self.builder.bitcast(self.spread(mask).value, ir.IntType(self._width))

    def _active_bits(self) -> ir.Value:
        return self._bits(constant(True, bool) if self.mask is None else self.mask)

    def _lowest_bit(self, bits: ir.Value) -> ir.Value:
        return self.builder.cttz(bits, ir.IntType(1)(True))


def _indices(numbers: range) -> ir.Value:
    return ir.VectorType(INDEX, len(numbers))([*map(INDEX, numbers)])
