"""A pixel's life: it starts or resumes, spends a slice, and then gives its smooth count or waits for another."""

import functools
import math
from typing import Any

import numpy as np

from fractalview.kernels.direct import in_largest_bulbs, iterate_directly
from fractalview.kernels.exponents import ZERO_EXPONENT, Wide, log2
from fractalview.kernels.perturbation import Follower
from fractalview.kernels.planes import Planes
from fractalview.kernels.records import TALLY, Stage, Variant
from fractalview.kernels.rounds import BLOCK
from fractalview.kernels.stripes import faded
from fractalview.lanes import Lanes, Program, Table, Variables, constant, lane_numbers, when, where
from fractalview.lanes.complexes import Complex, Dual
from fractalview.lanes.trees import refilled


@functools.cache
def iteration_program(variant: Variant) -> Program:
    return Program(iterate, variant, variant.job, variant.real, in_rounds=True)


def iterate(variant: Variant, job: Any, first: Lanes) -> None:
    zero = constant(0, np.int32)
    column, row, present = _claim(job, first)
    with when(present):
        pixel = Variables(
            z=_constant_like(_offset(variant, job, column, row)),
            trail=constant(0, variant.real) if variant.layers.stripes else (),
            n=constant(0, np.int64),
            column=column,
            row=row,
            exponent=zero + ZERO_EXPONENT,
            m=job.first_m,
            stage=zero + (Stage.SKIPPING if variant.perturbed else Stage.DIRECT),
        )
        names = variant.pixel.names or ()
        with when(job.resumes != 0):
            waiting = Table(job.waiting, variant.pixel)[first + lane_numbers()]
            waiting.z = refilled(pixel.z, waiting.z)
            for name in names:
                setattr(pixel, name, getattr(waiting, name))

        d = Wide(_offset(variant, job, pixel.column, pixel.row), job.scale)
        point = d.in_units(0) + job.origin
        with when(job.resumes == 0):
            _start(variant, job, pixel, d, point)
        with when(job.budget != 0):
            _spend(variant, job, pixel, d, point)

        waits = (pixel.stage < Stage.ESCAPED) & (pixel.n <= job.limit)
        with when(waits):
            Table(job.survivors, variant.pixel).append(job.survivor_count, tuple(getattr(pixel, n) for n in names))
        with when(~waits):
            _finish(variant, job, pixel)


def _claim(job: Any, first: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The column and row of a place in the patch, and whether this lane has a pixel at all."""
    left, top, right, bottom = job.patch
    block, within = first // BLOCK**2, (first & BLOCK**2 - 1) + lane_numbers()
    across = (right - left + (BLOCK - 1)) // BLOCK
    down = block // across
    # Four squares of 4 x 4 make a block.
    column, row = within & 3 | within >> 2 & 4, within >> 2 & 3 | within >> 3 & 4
    column, row = left + (block - down * across) * BLOCK + column, top + down * BLOCK + row
    lane = Variables(
        present=where(job.resumes != 0, first + lane_numbers() < job.count, (column < right) & (row < bottom))
    )
    column, row = column * job.stride, row * job.stride
    with when((job.resumes == 0) & (job.wanted != 0)), when(lane.present):
        lane.present = Table(job.wanted, np.int32)[row * job.width + column] != 0
    return column, row, lane.present


def _offset(variant: Variant, job: Any, column: Lanes, row: Lanes) -> Complex:
    """From the origin to the pixel, in units of 2^scale. Its derivatives are by column, and by row."""
    right, down = column.astype(variant.real) - job.middle.re, row.astype(variant.real) - job.middle.im
    offset = job.across * right + (job.down * down + job.shift)
    if variant.perturbed:  # a delta of exactly 0 would have no exponent to lend its derivatives
        offset = where(offset.norm == 0, job.across * 2.0**-12, offset)
    if not variant.directions:
        return offset
    slopes = (job.across, job.down)[: variant.directions]
    return Complex(Dual(offset.re, tuple(s.re for s in slopes)), Dual(offset.im, tuple(s.im for s in slopes)))


def _constant_like(z: Complex) -> Complex:
    return refilled(z, iter(lambda: constant(0, z.plain.re.dtype), None))


def _start(variant: Variant, job: Any, pixel: Variables, d: Wide, point: Complex) -> None:
    if variant.julia and variant.perturbed:
        pixel.z, pixel.exponent = d.normalised().mantissa, d.normalised().exponent
    elif variant.julia:
        pixel.z = point
    elif variant.family.holomorphic and variant.power == 2:
        if variant.perturbed:  # a minibrot is a copy only to a part in a thousand, so keep clear of its edge
            origin, slope = job.minibrot
            inside = in_largest_bulbs(d.in_units(job.radius).plain.times_plus(slope, origin), share=15 / 16)
        else:
            inside = in_largest_bulbs(point.plain)
        with when(inside):
            pixel.stage = Stage.INTERIOR


def _spend(variant: Variant, job: Any, pixel: Variables, d: Wide, point: Complex) -> None:
    skipped = Follower(variant, job, pixel, d.normalised()).run() if variant.perturbed else constant(0, np.int32)
    with when(pixel.stage == Stage.DIRECT):
        iterate_directly(variant, job, pixel, job.seed if variant.julia else point)
    with when(job.tallies != 0):
        tallies, place = Table(job.tallies, TALLY), pixel.row * job.width + pixel.column
        tallies[place] = pixel.n, tallies[place].skipped + skipped.astype(np.int64)


def _as_float(count: Lanes) -> Lanes:
    """Before AVX-512, no instruction converts a vector of 64-bit counts. Here they become a mantissa as they are."""
    return (count | int(np.float64(2**52).view(np.int64))).view(np.float64) - 2**52


def _finish(variant: Variant, job: Any, pixel: Variables) -> None:
    log_power = math.log2(variant.power)
    z = Wide(pixel.z, constant(0, np.int32)).normalised()
    log_modulus = (0.5 * log2(z.mantissa.norm.astype(np.float32)) + z.exponent.astype(np.float32)) * math.log(2)
    fraction = log2(log_modulus) * (1 / log_power)
    place = pixel.row * job.width + pixel.column
    smooth = _as_float(pixel.n) - fraction.astype(np.float64)
    # z may have run on past the radius, but the smooth count tells which step passed it.
    escaped = (pixel.stage == Stage.ESCAPED) & (smooth <= job.highest)
    unescaped = where(pixel.stage == Stage.INTERIOR, np.inf, job.undecided)
    sample = {"count": where(escaped, smooth, unescaped)}
    if variant.layers.stripes:
        sample["stripes"] = where(escaped, faded(pixel.trail.astype(np.float32), -fraction), 0)
    if variant.layers.gradients:
        scale = -1 / (z.mantissa.norm * log_modulus.astype(variant.real) * math.log(variant.power))
        slopes = [Complex(*pair) for pair in zip(z.mantissa.re.slopes, z.mantissa.im.slopes, strict=True)]
        if len(slopes) == 1:
            slopes.append(slopes[0] * (job.down * job.across.conjugate) * (1 / job.across.norm))
        gradient = tuple(((z.mantissa.plain.conjugate * slope).re * scale).astype(np.float32) for slope in slopes)
        sample["across"], sample["down"] = where(escaped, gradient, (0, 0))
    Planes(job.planes, variant.layers)[place] = sample
    with when(job.sharpens != 0):
        Table(job.wanted, np.int32)[place] = constant(0, np.int32)
