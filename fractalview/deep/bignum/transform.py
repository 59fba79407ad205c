"""Long products by a fast Fourier transform in float64.

A complex number's digits are the complex coefficients of one polynomial in x, so its square takes one transform each
way. The product is found modulo x^n - 1, which is split into 5 to 8 factors, and each of those in halves again and
again, as x^2k - r^2 = (x^k - r)(x^k + r). The leaves are one vector long, and are multiplied term by term.

The factors are the nodes of a heap: node k stands for x^length - roots[k], and its halves are nodes 2k and 2k + 1.
"""

import functools
from collections.abc import Callable

import numpy as np

from fractalview.deep.bignum.digits import Format
from fractalview.lanes import Array, Lanes, Scratch, Variables, constant, loop, when, where
from fractalview.lanes.complexes import Complex
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import indices, starting_at, subroutine, whole, window

FACTORS = range(5, 9)
ROWS = 4  # a number is cut into at most so many, each as long as a factor; the rest of the product is not wanted
CELL = 2 * WIDTH  # a vector of real parts, then one of imaginary parts

Butterfly = Callable[[Complex, Complex, Complex], tuple[Complex, Complex]]


def factor_vectors(format_: Format) -> int:
    """The most vectors that a factor can have."""
    return 1 << (-(-format_.length // (ROWS * WIDTH)) - 1).bit_length()


def room_needed(format_: Format) -> int:
    """In floats, for the transforms of two numbers."""
    return 2 * FACTORS[-1] * (factor_vectors(format_) + 1) * CELL


@functools.lru_cache(maxsize=4)
def roots_for(vectors: int) -> np.ndarray:
    """A heap for each number of factors, interleaved."""
    roots = np.zeros((2 * FACTORS[-1] * vectors, len(FACTORS)), complex)
    for column, factors in enumerate(FACTORS):
        turns = np.arange(factors) / factors
        while turns.size <= factors * vectors:
            roots[turns.size : 2 * turns.size, column] = np.exp(2j * np.pi * (turns - np.rint(turns)))
            turns = (turns[:, None] / 2 + [0, 0.5]).ravel()
    return roots


def multiply_by_transform(
    product: Array, a: Array, b: Array, square: Lanes, length: Lanes, stride: Lanes, room: Array, roots: Array
) -> None:
    """Leave the first `length` coefficients in `product`, in cells. They are within 1/2 of whole numbers."""
    size = Variables(row=whole(WIDTH))
    with loop(lambda: size.row * ROWS < length):
        size.row += size.row
    row = size.row
    factors = (2 * length + row - 1) // row
    roots = Array(starting_at(roots, factors - FACTORS[0]).handle, roots.dtype, len(FACTORS) * roots.stride)
    pitch = 2 * row + CELL  # the extra cell keeps the factors from falling in the same sets of the cache
    other = starting_at(room, where(square, 0, factors * pitch))

    _split(room, a, length, stride, row, factors, pitch, roots)
    with when(~square):
        _split(other, b, length, stride, row, factors, pitch, roots)
    for factor in indices(0, factors):
        cells, other_cells, node = (
            starting_at(room, factor * pitch),
            starting_at(other, factor * pitch),
            factors + factor,
        )
        _descend(cells, row, node, roots)
        with when(~square):
            _descend(other_cells, row, node, roots)
        _multiply_leaves(cells, other_cells, row, node, roots)
        _ascend(cells, row, node, roots)
    _join(product, room, row, factors, pitch, roots)


def read_cell(cells: Array, at: Lanes) -> Complex:
    return Complex(cells.read_run(at), cells.read_run(at + WIDTH))


def write_cell(cells: Array, at: Lanes, value: Complex) -> None:
    cells.write_run(at, value.re)
    cells.write_run(at + WIDTH, value.im)


@subroutine
def _split(
    cells: Array, number: Array, length: Lanes, stride: Lanes, row: Lanes, factors: Lanes, pitch: Lanes, roots: Array
) -> None:
    """The remainder by x^row - r is the sum of the rows times powers of r."""
    for column in indices(0, row, WIDTH):
        places = [where(column + row * k < length, column + row * k + WIDTH, 0) for k in range(ROWS)]
        rows = [Complex(number.read_run(place), number.read_run(place + stride)) for place in places]
        for factor in indices(0, factors):
            root = roots[factors + factor]
            remainder = functools.reduce(lambda total, term: total.times_plus(root, term), rows[::-1])
            write_cell(cells, factor * pitch + 2 * column, remainder)


def _join(product: Array, cells: Array, row: Lanes, factors: Lanes, pitch: Lanes, roots: Array) -> None:
    """Row k is the mean of the remainders times their roots to the power -k."""
    scale, zero = WIDTH / (factors * row).astype(np.float64), constant(0, np.float64)
    for column in indices(0, row, WIDTH):
        rows = Scratch(sums=(Complex(zero, zero),) * ROWS)
        for factor in indices(0, factors):
            remainder, root = read_cell(cells, factor * pitch + 2 * column), roots[factors + factor].conjugate
            first, *others = rows.sums
            rows.sums = first + remainder, *(remainder.times_plus(root**k, sum_) for k, sum_ in enumerate(others, 1))
        for k, total in enumerate(rows.sums):
            write_cell(product, 2 * (column + row * k), total * scale)


@subroutine
def _descend(cells: Array, row: Lanes, node: Lanes, roots: Array) -> None:
    """Two levels at a time, to halve the loads and stores."""
    level = Variables(span=2 * row, first=node)
    with loop(lambda: level.span >= 4 * CELL):
        _pass(cells, row, level.span, level.first, roots, 2, _halve)
        level.span, level.first = level.span >> 2, level.first << 2
    with when(level.span > CELL):
        _pass(cells, row, whole(2 * CELL), level.first, roots, 1, _halve)


def _ascend(cells: Array, row: Lanes, node: Lanes, roots: Array) -> None:
    level = Variables(span=whole(4 * CELL), first=node * row // (4 * WIDTH))
    with loop(lambda: level.span <= 2 * row):
        _pass(cells, row, level.span, level.first, roots, 2, _rejoin)
        level.span, level.first = level.span << 2, level.first >> 2
    with when(level.span == 4 * row):
        _pass(cells, row, 2 * row, node, roots, 1, _rejoin)


def _pass(cells: Array, row: Lanes, span: Lanes, first: Lanes, roots: Array, levels: int, butterfly: Butterfly) -> None:
    """Over the nodes of one level, from `first` on, which each take up `span` floats, and over those below them."""
    count, part, nodes = 2**levels, span >> levels, Variables(current=first)
    order = range(levels) if butterfly is _halve else range(levels)[::-1]
    for start in indices(0, 2 * row, span):
        twiddles = [[roots[((nodes.current << level) + k) * 2] for k in range(2**level)] for level in range(levels)]
        for at in indices(start, start + part, CELL):
            values = [read_cell(cells, at + part * k) for k in range(count)]
            for level in order:
                half = count >> level + 1
                for k in (k for k in range(count) if not k & half):
                    values[k], values[k + half] = butterfly(
                        values[k], values[k + half], twiddles[level][k // half // 2]
                    )
            for k, value in enumerate(values):
                write_cell(cells, at + part * k, value)
        nodes.current += 1


def _halve(low: Complex, high: Complex, root: Complex) -> tuple[Complex, Complex]:
    plus = high.times_plus(root, low)
    return plus, Complex(low.re * 2 - plus.re, low.im * 2 - plus.im)


def _rejoin(plus: Complex, minus: Complex, root: Complex) -> tuple[Complex, Complex]:
    """Twice the inverse of `_halve`."""
    return plus + minus, (plus - minus) * root.conjugate


def _multiply_leaves(cells: Array, others: Array, row: Lanes, node: Lanes, roots: Array) -> None:
    """Terms that pass a leaf's end come round again, times its root."""
    for leaf in indices(0, row // WIDTH):
        at = leaf * CELL
        other = read_cell(others, at)
        wrapped = other * roots[node * (row // WIDTH) + leaf]
        halves: list[Complex] = []  # two running sums, so that neither waits long for itself
        for k in range(WIDTH):
            shifted = Complex(window(wrapped.re, other.re, WIDTH - k), window(wrapped.im, other.im, WIDTH - k))
            term = Complex(cells[at + k], cells[at + (WIDTH + k)])
            halves.append(shifted * term if k < 2 else shifted.times_plus(term, halves[-2]))
        write_cell(cells, at, halves[-1] + halves[-2])
