"""A pixel's life: it starts or resumes, spends its budget, and then gives its smooth count or waits for another."""

import functools
import math
from typing import Any

import numpy as np

from fractalview.formula.catalogue import recurrence_of
from fractalview.kernels.accumulators.protocol import Exit
from fractalview.kernels.exponents import ZERO_EXPONENT, Wide, log2
from fractalview.kernels.field import FieldArrays
from fractalview.kernels.iterate.direct import iterate_directly
from fractalview.kernels.iterate.interior import Form, has_attracting_cycle, in_largest_bulbs
from fractalview.kernels.iterate.passage import PassageIteration
from fractalview.kernels.iterate.perturbation import PerturbedIteration
from fractalview.kernels.iterate.records import TALLY, Phase, Variant
from fractalview.kernels.iterate.rounds import BLOCK
from fractalview.lanes import Array, Lanes, Program, Variables, constant, lane_numbers, when, where
from fractalview.lanes.complexes import Complex, Dual
from fractalview.lanes.trees import map_leaves, refilled

QUADRATIC = recurrence_of("mandelbrot", 2)


@functools.cache
def iteration_program(variant: Variant) -> Program:
    return Program(iterate, variant, variant.args, variant.real, in_rounds=True)


def iterate(variant: Variant, args: Any, first: Lanes) -> None:
    zero = constant(0, np.int32)
    column, row, present = _claim(args, first)
    with when(present):
        pixel = Variables(
            z=_constant_like(_offset(variant, args, column, row, args.shift)),
            gathered=tuple(accumulator.start(variant.real) for accumulator in variant.accumulators),
            n=constant(0, np.int64),
            column=column,
            row=row,
            exponent=zero + ZERO_EXPONENT,
            m=args.first_m,
            phase=zero + (Phase.SKIPPING if variant.perturbed else Phase.DIRECT),
            checkpoint=_constant_like(args.origin),
            crossings=zero,
        )
        names = variant.pixel.names or ()
        with when(args.resumes != 0):
            waiting = Array(args.pool[0], variant.pixel)[first + lane_numbers()]
            waiting.z, waiting.gathered = refilled(pixel.z, waiting.z), refilled(pixel.gathered, waiting.gathered)
            for name in names:
                setattr(pixel, name, getattr(waiting, name))

        d = Wide(_offset(variant, args, pixel.column, pixel.row, args.shift), args.scale)
        point = d.in_units(0) + args.origin
        with when(args.resumes == 0):
            _start(variant, args, pixel, d, point)
        with when(args.budget != 0):
            _spend(variant, args, pixel, d, point)

        waits = (pixel.phase < Phase.ESCAPED) & (pixel.n <= args.limit)
        with when(waits):
            Array(args.pool[1], variant.pixel).append(args.survivor_count, tuple(getattr(pixel, n) for n in names))
        with when(~waits):
            _finish(variant, args, pixel)


def _claim(args: Any, first: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The column and row of a place in the tile, and whether this lane has a pixel at all."""
    left, top, right, bottom = args.tile
    block, within = first // BLOCK**2, (first & BLOCK**2 - 1) + lane_numbers()
    across = (right - left + (BLOCK - 1)) // BLOCK
    down = block // across
    # Four squares of 4 x 4 make a block.
    column, row = within & 3 | within >> 2 & 4, within >> 2 & 3 | within >> 3 & 4
    column, row = left + (block - down * across) * BLOCK + column, top + down * BLOCK + row
    lane = Variables(
        present=where(args.resumes != 0, first + lane_numbers() < args.count, (column < right) & (row < bottom))
    )
    column, row = column * args.stride, row * args.stride
    with when((args.resumes == 0) & args.wanted.given), when(lane.present):
        lane.present = Array(args.wanted, np.int32)[row * args.width + column] != 0
    return column, row, lane.present


def _offset(variant: Variant, args: Any, column: Lanes, row: Lanes, shift: Complex) -> Complex:
    """From the origin to the pixel, in units of 2^scale. Its derivatives are by column, and by row."""
    right, down = column.astype(variant.real) - args.middle.re, row.astype(variant.real) - args.middle.im
    offset = args.across * right + (args.down * down + shift)
    if variant.perturbed:  # a delta of exactly 0 would have no exponent to lend its derivatives
        offset = where(offset.norm == 0, args.across * 2.0**-12, offset)
    if not variant.directions:
        return offset
    slopes = (args.across, args.down)[: variant.directions]
    return Complex(Dual(offset.re, tuple(s.re for s in slopes)), Dual(offset.im, tuple(s.im for s in slopes)))


def _place_in_view(variant: Variant, args: Any, pixel: Variables) -> Complex:
    """From the view's centre, in units of its radius."""
    return _offset(variant, args, pixel.column, pixel.row, args.middle_shift) * args.per_radius


def _constant_like(z: Complex) -> Complex:
    return map_leaves(lambda part: constant(0, part.dtype), z)


def _start(variant: Variant, args: Any, pixel: Variables, d: Wide, point: Complex) -> None:
    if variant.julia and variant.perturbed:
        pixel.z, pixel.exponent = d.normalised().mantissa, d.normalised().exponent
    elif variant.julia:
        pixel.z = point
    elif variant.recurrence == QUADRATIC and not variant.passage:  # with a passage, `point` is only roughly c
        if variant.perturbed:  # a minibrot is a copy only to a part in a thousand, so keep clear of its edge
            origin, slope = args.minibrot
            inside = in_largest_bulbs(d.in_units(args.log_radius).plain.times_plus(slope, origin), share=15 / 16)
        else:
            inside = in_largest_bulbs(point.plain)
        with when(inside):
            pixel.phase = Phase.INTERIOR
    if variant.has_multipliers:
        with when(args.form != Form.NONE), when(has_attracting_cycle(args, _place_in_view(variant, args, pixel).plain)):
            pixel.phase = Phase.INTERIOR


def _spend(variant: Variant, args: Any, pixel: Variables, d: Wide, point: Complex) -> None:
    skipped = constant(0, np.int32)
    if variant.perturbed:
        skipped = PerturbedIteration(variant, args, pixel, d.normalised()).run()
    if variant.passage:
        skipped = PassageIteration(variant, args, pixel, point, _place_in_view(variant, args, pixel)).run()
    else:
        with when(pixel.phase == Phase.DIRECT):
            iterate_directly(variant, args, pixel, args.seed if variant.julia else point)
    with when(args.tallies.given):
        tallies, place = Array(args.tallies, TALLY), pixel.row * args.width + pixel.column
        tallies[place] = pixel.n, tallies[place].skipped + skipped.astype(np.int64)


def _as_float(count: Lanes) -> Lanes:
    """Before AVX-512, no instruction converts a vector of 64-bit counts. Here they become a mantissa as they are."""
    return (count | int(np.float64(2**52).view(np.int64))).view(np.float64) - 2**52


def _finish(variant: Variant, args: Any, pixel: Variables) -> None:
    degree = variant.recurrence.ending.degree
    z = Wide(pixel.z, constant(0, np.int32)).normalised()
    log_modulus = (0.5 * log2(z.mantissa.norm.astype(np.float32)) + z.exponent.astype(np.float32)) * math.log(2)
    overrun = log2(log_modulus) * (1 / math.log2(degree))
    place = pixel.row * args.width + pixel.column
    smooth = _as_float(pixel.n) - overrun.astype(np.float64)
    # z may have run on past the radius, but the smooth count tells which step passed it.
    escaped = (pixel.phase == Phase.ESCAPED) & (smooth <= args.highest)
    unescaped = where(pixel.phase == Phase.INTERIOR, np.inf, args.undecided)
    sample = {"count": where(escaped, smooth, unescaped)}
    exit_ = Exit(z.mantissa, log_modulus, overrun, degree, args.across, args.down)
    for accumulator, state in zip(variant.accumulators, pixel.gathered, strict=True):
        values = (where(escaped, value, 0) for value in accumulator.finish(state, exit_))
        sample.update(zip(accumulator.planes, values, strict=True))
    FieldArrays(args.counts, args.planes, variant.channels)[place] = sample
    with when(args.clears_wanted != 0):
        Array(args.wanted, np.int32)[place] = constant(0, np.int32)
