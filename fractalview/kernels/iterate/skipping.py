"""A pixel's skips, with delta as a mantissa and an exponent."""

from typing import Any

import numpy as np

from fractalview.formula.expression import Expression, degree
from fractalview.formula.steps import Perturbation
from fractalview.kernels.accumulators.protocol import MOST_SKIPPED
from fractalview.kernels.exponents import ZERO_EXPONENT, Wide, exponent_of
from fractalview.kernels.iterate.direct import gather
from fractalview.kernels.iterate.perturbed_pixel import FLOOR, PerturbedPixel
from fractalview.kernels.iterate.records import Phase
from fractalview.kernels.iterate.renormalised import note_landing, renormalises
from fractalview.kernels.iterate.table_layout import skip_record
from fractalview.lanes import Array, Lanes, Variables, constant, maximum, minimum, when, where
from fractalview.lanes.complexes import Complex

MARGIN = 4  # a pixel takes to plain floats this many bits above their floor, so that it cannot go to and fro


def skip(perturbed: PerturbedPixel) -> None:
    """One exact step, and with it as many more as the table allows a delta of this size."""
    variant, args, pixel = perturbed.variant, perturbed.args, perturbed.pixel
    point, start = perturbed.points[pixel.m], perturbed.points[constant(0, np.int32)]
    unit = maximum(point.exponent, pixel.exponent)
    reference, delta = Wide(point.z, point.exponent).in_units(unit), Wide(pixel.z, pixel.exponent)
    z = reference + delta.in_units(unit)
    rebasing = perturbed.must_rebase(z, delta.in_units(unit), pixel.m)
    whole = Wide(z, unit)
    if perturbed.degree > 2:  # a square stays in range as it is
        whole = where(rebasing, whole.normalised(), whole)
    z, unit = whole.mantissa, whole.exponent
    m, delta, reference = where(rebasing, (0, whole, Complex(0, 0)), (pixel.m, delta, reference))
    top, first, last = where(rebasing, start.choices, point.choices)

    def unit_of(expression: Expression) -> Lanes:
        """Of its difference from the reference."""
        return delta.exponent + (degree(expression) - 1) * unit

    step = variant.recurrence.step
    perturbation = Perturbation(reference, z, delta.mantissa, lambda inner: perturbed.crease(m, inner, unit_of(inner)))
    w = Wide(perturbation.step(step), unit_of(step))
    size = maximum(w.size, ZERO_EXPONENT if variant.julia else perturbed.d.exponent)
    chosen = Array(args.table.choices, np.int32)[minimum(maximum(top - size, first), last)]

    single, turn = chosen == 0, Variables(skips=constant(True, bool))
    with when(single):  # skip 0 is the exact step alone, which plain floats make for less
        here = perturbed.points[m]
        leaving = (w.size > FLOOR + MARGIN) & (m + variant.burst <= here.next_jump)
        at_jump = m == here.next_jump
        turn.skips = ~(leaving | at_jump)
        with when(at_jump):  # the next point is not one step on, so rebase
            rebased = whole.normalised()
            pixel.z, pixel.exponent, pixel.m = rebased.mantissa, rebased.exponent, 0
        with when(leaving):
            small = delta.in_units(0)
            alone = small.norm.astype(np.float32) >= here.direct_from
            pixel.z, pixel.m, pixel.exponent = where(alone, whole.in_units(0), small), m, exponent_of(small.norm)
            pixel.phase = where(alone, constant(Phase.DIRECT, np.int32), Phase.PERTURBING)
    with when(turn.skips):
        n = pixel.n
        for taken in Array(args.table.skips, skip_record(variant.complex)).visit(chosen):
            landed = _applied(perturbed, taken, w, size)
            pixel.z, pixel.exponent, pixel.m = landed.mantissa, landed.exponent, where(single, m + 1, taken.end)
            pixel.n += taken.length
            if renormalises(variant):
                note_landing(perturbed, taken)
        # Only the first step's z is the pixel's own. The others are as good as the reference's.
        own = gather(variant, pixel.gathered, whole.in_units(0))
        skipped = minimum(pixel.n - n - 1, MOST_SKIPPED).astype(np.int32)
        pixel.gathered = tuple(
            accumulator.skip(state, Array(handle, variant.real), m, pixel.m - 1, skipped)
            for accumulator, state, handle in zip(variant.accumulators, own, args.along_reference, strict=True)
        )
        perturbed.end_turn(Wide(pixel.z, pixel.exponent), pixel.m)


def _applied(perturbed: PerturbedPixel, skip: Any, w: Wide, size: Lanes) -> Wide:
    variant = perturbed.variant
    v, slope = w.in_units(size), skip.a
    if not variant.julia:
        d, share = perturbed.d.in_units(size), perturbed.share
        slope = share.times_plus(skip.g, slope)
        if variant.recurrence.holomorphic:
            v = d.times_plus(share.times_plus(skip.h, skip.kappa), v)
        else:
            v = d.times_plus(skip.kappa, d.conjugate.times_plus(skip.kappa_bar, v))
            slope = share.conjugate.times_plus(skip.g_bar, slope)
    delta = v * Wide(v, size).in_units(skip.level).times_plus(skip.f, slope)
    if not variant.recurrence.holomorphic:
        delta = where(skip.mirrored != 0, delta.conjugate, delta)
    landed = Wide(delta, size + skip.exponent)
    return landed.normalised() if perturbed.degree > 2 else landed
