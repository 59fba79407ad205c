"""Sums and products of big numbers, inside a routine. A number is an `Array` that starts where it does."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fractalview.deep.bignum import transform
from fractalview.deep.bignum.digits import LONGEST_SCHOOLBOOK, LOST_DIGITS, Format, aligned_zeros
from fractalview.deep.bignum.transform import multiply_by_transform, read_cell, write_cell
from fractalview.kernels.exponents import power_of_two
from fractalview.lanes import (
    Array,
    Handle,
    Lanes,
    Scratch,
    Variables,
    constant,
    lane_numbers,
    loop,
    maximum,
    minimum,
    when,
    where,
)
from fractalview.lanes.complexes import Complex
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import indices, starting_at, subroutine, whole, window

ROUNDER = 1.5 * 2.0**52  # floats this large are whole numbers
FLOAT = np.dtype(np.float64)
ENOUGH = 2.0**58  # leading digits that make this much give a float64 all its bits
UNROLLED = WIDTH // 2


def workspace_for(format_: Format) -> tuple[np.ndarray, np.ndarray]:
    """The `room` and the `roots` of an `Arithmetic`."""
    if not format_.transforms:
        return aligned_zeros(2 * format_.length), np.zeros(1, complex)
    return aligned_zeros(2 * transform.room_needed(format_)), transform.roots_for(transform.factor_vectors(format_))


@dataclass(frozen=True)
class Arithmetic:
    """Results get `length` digits. What lies beyond those is left as it was, and is no larger than the rounding."""

    transforms: bool
    digit_bits: Lanes
    stride: Lanes
    length: Lanes
    room: Array
    roots: Array

    @classmethod
    def of(cls, transforms: bool, digit_bits: Lanes, length: Lanes, room: Handle, roots: Handle) -> "Arithmetic":
        return cls(transforms, digit_bits, length + WIDTH, length, Array(room, FLOAT), Array(roots, np.complex128))

    def to_bits(self, bits: Lanes) -> "Arithmetic":
        """With errors below 2^-bits, if the numbers have room for that."""
        digits = maximum(bits, 0) * (1 / self.digit_bits.astype(FLOAT)) + (LOST_DIGITS + WIDTH)
        return self.to_length(minimum(digits.astype(np.int64) & -WIDTH, self.stride - WIDTH))

    def to_length(self, length: Lanes) -> "Arithmetic":
        return replace(self, length=length)

    def number(self, numbers: Array, index: Lanes | int) -> Array:
        return starting_at(numbers, 2 * self.stride * index)

    @property
    def nanoseconds(self) -> Lanes:
        """Roughly, for a square."""
        return square_nanoseconds(self.length.astype(FLOAT), minimum)

    def multiply_add(self, result: Array, a: Array, b: Array, addend: Array) -> None:
        _multiply_add(self, result, a, b, addend, constant(a is b, bool))

    def scale_add(self, result: Array, a: Array, factors: Complex, addend: Array) -> None:
        """Each part of `a` has its own factor, a whole number no larger than the base."""
        _scale_add(self, result, a, factors, addend)

    def shift(self, result: Array, a: Array, bits: Lanes, zero: Array) -> None:
        """Multiply by 2^bits, which must leave a small number. `a` is lost, and another number must follow it."""
        places = bits // self.digit_bits
        for part in (starting_at(a, WIDTH), starting_at(a, self.stride + WIDTH)):
            for place in indices(0, places):
                part[place + 1] = part[place + 1] + part[place] * self.base
        factor = power_of_two(bits - places * self.digit_bits, FLOAT)
        self.scale_add(result, starting_at(a, places), Complex(factor, factor), zero)

    def leading(self, number: Array, *parts: int) -> tuple[tuple[Lanes, ...], Lanes]:
        """These parts as floats, and the power of two that they are to be multiplied by."""
        digits = [starting_at(number, self.stride * part + WIDTH) for part in parts]
        seen = Variables(place=whole(0), totals=tuple(part[whole(0)] for part in digits))

        def wants_more() -> Lanes:
            return (functools.reduce(maximum, map(abs, seen.totals)) < ENOUGH) & (seen.place + 1 < self.length)

        with loop(wants_more):
            seen.place += 1
            seen.totals = tuple(
                total * self.base + part[seen.place] for total, part in zip(seen.totals, digits, strict=True)
            )
        return seen.totals, -seen.place * self.digit_bits

    @property
    def base(self) -> Lanes:
        return power_of_two(self.digit_bits, FLOAT)

    def digits(self, number: Array, place: Lanes) -> Complex:
        """A vector of each part's."""
        return Complex(number.read_run(place + WIDTH), number.read_run(place + WIDTH + self.stride))


def square_nanoseconds(length: Any, least: Any = min) -> Any:
    """A model that is the same on every machine, since an orbit's choices depend on it."""
    return 15 + length * least(0.6 + length / 64, 3 + least(length, 2048.0) / 1024)


@subroutine
def _multiply_add(arithmetic: Arithmetic, result: Array, a: Array, b: Array, addend: Array, square: Lanes) -> None:
    length, room = arithmetic.length, arithmetic.room
    by_transform = length > LONGEST_SCHOOLBOOK if arithmetic.transforms else constant(False, bool)
    if arithmetic.transforms:
        with when(by_transform):
            cells = starting_at(room, 4 * length)  # the product's rows can run on to twice the length
            multiply_by_transform(room, a, b, square, length, arithmetic.stride, cells, arithmetic.roots)
    with when(~by_transform):
        _multiply_by_schoolbook(arithmetic, a, b, square)

    def column_sums(place: Lanes) -> Complex:
        sums = read_cell(room, 2 * place)
        sums = Complex(_rounded(sums.re), _rounded(sums.im)) if arithmetic.transforms else sums
        return sums + arithmetic.digits(addend, place)

    _carry(arithmetic, result, column_sums)


@subroutine
def _scale_add(arithmetic: Arithmetic, result: Array, a: Array, factors: Complex, addend: Array) -> None:
    def sums(place: Lanes) -> Complex:
        digits = arithmetic.digits(a, place)
        return Complex(digits.re * factors.re, digits.im * factors.im) + arithmetic.digits(addend, place)

    _carry(arithmetic, result, sums)


def _multiply_by_schoolbook(arithmetic: Arithmetic, a: Array, b: Array, square: Lanes) -> None:
    """Only the columns that the result has room for. A square's terms come in equal pairs, and one of each will do."""
    zero, lane = constant(0, FLOAT), lane_numbers()

    def factors(column: Lanes, row: Lanes) -> tuple[Complex, Complex]:
        return arithmetic.digits(b, column - row), Complex(a[row + WIDTH], a[row + WIDTH + arithmetic.stride])

    for column in indices(0, arithmetic.length, WIDTH):
        partial = Scratch(sums=(Complex(zero, zero),) * UNROLLED)
        for row in indices(0, where(square, column >> 1, column + WIDTH), UNROLLED):
            pairs = [factors(column, row + k) for k in range(UNROLLED)]
            partial.sums = tuple(x.times_plus(y, sum_) for (x, y), sum_ in zip(pairs, partial.sums, strict=True))
        with when(square):
            middles = []
            for k, sum_ in enumerate(partial.sums):
                x, y = factors(column, (column >> 1) + k)
                share = where(lane > 2 * k, zero + 1, where(lane == 2 * k, zero + 0.5, zero))
                middles.append((x * share).times_plus(y, sum_))
            partial.sums = tuple(middles)
        first, second, third, fourth = partial.sums
        write_cell(
            arithmetic.room, 2 * column, ((first + second) + (third + fourth)) * where(square, zero + 2, zero + 1)
        )


def _carry(arithmetic: Arithmetic, result: Array, sums_at: Any) -> None:
    """Cut each column's sum into three digits, and move two of them up. The whole part passes nothing on."""
    base, zero, lane = arithmetic.base, constant(0, FLOAT), lane_numbers()
    inverse = power_of_two(-arithmetic.digit_bits, FLOAT)
    later = Scratch(re=(zero, zero), im=(zero, zero))  # what the next vector has to pass on
    for place in indices(arithmetic.length - WIDTH, -1, -WIDTH):
        sums = sums_at(place)
        inverses = [where(place == 0, where(lane >= up, inverse, zero), inverse) for up in (1, 2)]
        for name, start in (("re", place), ("im", place + arithmetic.stride)):
            total, (later_middle, later_top) = getattr(sums, name), getattr(later, name)
            upper = _rounded(total * inverses[0])
            top = _rounded(upper * inverses[1])
            middle = upper - top * base
            digits = (total - upper * base) + window(top, later_top, 2) + window(middle, later_middle, 1)
            result.write_run(start + WIDTH, digits)
            setattr(later, name, (middle, top))


def _rounded(number: Lanes) -> Lanes:
    return (number + ROUNDER) - ROUNDER
