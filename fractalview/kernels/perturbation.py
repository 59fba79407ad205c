"""A pixel as a small difference, delta, from a reference orbit Z: z = Z_m + delta and c = C + d."""

from typing import Any

import numpy as np

from fractalview.kernels.exponents import Wide, power_of_two
from fractalview.kernels.records import ESCAPE_RADIUS, Stage, Variant, crease_record, point_record, skip_record
from fractalview.kernels.steps import Crease, perturbed_step
from fractalview.lanes import Lanes, Table, Variables, constant, loop, maximum, minimum, when, where
from fractalview.lanes.complexes import Complex

# What each costs against a slice's budget of direct steps.
SKIP_COST, PLAIN_COST = 32, 4
# Plain floats hold a delta down to 2^FLOOR. A pixel takes to them a little above that, so that it cannot dither.
FLOOR, MARGIN = -48, 4


class Follower:
    """Advances one pixel along the reference, until it can go on alone or its slice is spent."""

    def __init__(self, variant: Variant, job: Any, pixel: Variables, d: Wide) -> None:
        self._variant, self._job, self._pixel, self._d = variant, job, pixel, d
        self._real = np.dtype(variant.real)
        nowhere = Complex(constant(np.nan, self._real), constant(np.nan, self._real))
        self._state = Variables(
            fuel=job.budget,
            landmark=Wide(nowhere, constant(0, np.int32)),
            rebases=constant(0, np.int32),
        )

    def run(self) -> None:
        with loop(lambda: self._may_go_on(self._pixel.stage < Stage.DIRECT)):
            with loop(lambda: self._may_go_on(self._pixel.stage == Stage.SKIPPING)):
                self._skip()
            with when(self._may_go_on(self._pixel.stage == Stage.PERTURBING)):
                self._step_plainly()

    def _may_go_on(self, in_stage: Lanes) -> Lanes:
        return in_stage & (self._state.fuel > 0) & (self._pixel.n <= self._job.limit)

    def _skip(self) -> None:
        """One exact step, and with it as many more as the table allows a delta of this size."""
        variant, job, pixel = self._variant, self._job, self._pixel
        points = Table(job.points, point_record(variant.complex))
        point, start = points[pixel.m], points[constant(0, np.int32)]
        unit = maximum(point.exponent, pixel.exponent)
        reference = Wide(point.z, point.exponent).in_units(unit)
        delta = Wide(pixel.z, pixel.exponent).in_units(unit)
        z = reference + delta
        at = Variables(reference=reference, z=z, unit=unit, ladder=(point.top, point.first, point.last))
        with when((z.norm < 2 * delta.norm) & (pixel.m != 0) | self._at_end(pixel.m)):
            whole = Wide(z, unit).normalised()
            self._hold(whole)
            pixel.m = 0
            at.reference, at.z, at.unit = start.z, whole.mantissa, whole.exponent
            at.ladder = start.top, start.first, start.last
            self._look_for_cycle(Wide(whole.mantissa.plain, whole.exponent))

        exponent = pixel.exponent + (variant.power - 1) * at.unit
        creases = self._crease(pixel.m, 0, pixel.exponent), self._crease(pixel.m, 2, exponent)
        w = Wide(perturbed_step(variant.family, variant.power, at.reference, at.z, pixel.z, *creases), exponent)
        w = w.normalised()
        size = w.exponent if variant.julia else maximum(w.exponent, self._d.exponent)
        top, first, last = at.ladder
        chosen = Table(job.rungs, np.int32)[minimum(maximum(top - size, first), last)]

        # Skip 0 is the exact step alone, which plain floats make for less.
        with when((pixel.stage == Stage.SKIPPING) & (chosen == 0) & (w.exponent > FLOOR + MARGIN)):
            pixel.z, pixel.exponent = Wide(pixel.z, pixel.exponent).in_units(0), 0
            pixel.stage = Stage.PERTURBING
        with when(pixel.stage == Stage.SKIPPING):
            self._apply(Table(job.skips, skip_record(variant.complex))[chosen], w, size)

    def _apply(self, skip: Any, w: Wide, size: Lanes) -> None:
        variant, pixel = self._variant, self._pixel

        def linear(factor: Complex, bar: Complex, d: Complex, addend: Complex) -> Complex:
            return d.times_plus(factor, addend if variant.family.holomorphic else d.conjugate.times_plus(bar, addend))

        v, slope = w.mantissa, skip.a
        if not variant.julia:
            v = linear(skip.kappa, skip.kappa_bar, self._d.in_units(size), w.in_units(size))
            slope = linear(skip.g, skip.g_bar, self._d.in_units(self._job.radius), slope)
        delta = v * Wide(v, size).in_units(skip.level).times_plus(skip.f, slope)
        if not variant.family.holomorphic:
            delta = where(skip.mirrored != 0, delta.conjugate, delta)
        landed = Wide(delta, size + skip.exponent)
        self._hold(landed.normalised() if variant.power > 2 else landed)  # a square stays in range without that
        pixel.m, pixel.n = pixel.m + skip.length, pixel.n + skip.length.astype(np.int64)
        self._state.fuel -= SKIP_COST

    def _step_plainly(self) -> None:
        """Single steps in plain floats, for a delta too large to skip."""
        variant, job, pixel = self._variant, self._job, self._pixel
        orbit, d, zero = Table(job.orbit, variant.complex), self._d.in_units(0), constant(0, np.int32)
        allowed = minimum(job.limit + 1 - pixel.n, (self._state.fuel // PLAIN_COST + 1).astype(np.int64))
        count = Variables(left=allowed.astype(np.int32))
        with loop(lambda: (pixel.stage == Stage.PERTURBING) & (count.left > 0)):
            at = Variables(reference=orbit[pixel.m])
            z, size = at.reference + pixel.z, pixel.z.norm
            with when((z.norm < size) | self._at_end(pixel.m)):
                pixel.z, pixel.m, at.reference = z, 0, Complex(0, 0)
                self._look_for_cycle(Wide(z.plain, zero))
            reference = at.reference
            w = perturbed_step(
                variant.family, variant.power, reference, z, pixel.z, lambda: reference, self._crease(pixel.m, 2, zero)
            )
            alone = (size > job.direct_from) | (z.norm > ESCAPE_RADIUS**2)
            with when((pixel.stage == Stage.PERTURBING) & (alone | (w.norm < 4.0**FLOOR))):
                pixel.stage = where(alone, constant(Stage.DIRECT, np.int32), Stage.SKIPPING)
                pixel.z = where(alone, z, pixel.z)
            with when(pixel.stage == Stage.PERTURBING):
                pixel.z = w if variant.julia else w + d
                pixel.m, count.left = pixel.m + 1, count.left - 1
        with when(pixel.stage == Stage.SKIPPING):
            self._hold(Wide(pixel.z, zero).normalised())
        steps = allowed.astype(np.int32) - count.left
        pixel.n += steps.astype(np.int64)
        self._state.fuel -= (steps + 1) * PLAIN_COST

    def _hold(self, delta: Wide) -> None:
        self._pixel.z, self._pixel.exponent = delta.mantissa, delta.exponent

    def _at_end(self, m: Lanes) -> Lanes:
        critical, other = self._job.last_m
        return (m == critical) | (m == other) if self._variant.julia else m == critical

    def _look_for_cycle(self, z: Wide) -> None:
        """Only at a rebase is z known to full precision. The landmark moves at doubling intervals."""
        state = self._state
        with when((state.landmark.in_units(z.exponent) - z.mantissa).norm < self._job.return_gap * z.mantissa.norm):
            self._pixel.stage = Stage.INTERIOR
        with when(state.rebases & (state.rebases + 1) == 0):
            state.landmark = z
        state.rebases += 1

    def _crease(self, m: Lanes, first: int, unit: Lanes) -> Crease:
        def in_units() -> Complex:
            record = Table(self._job.creases, crease_record(self._variant.real))[m]
            # A fold this far off is not crossed, however much further it really is.
            gaps = (minimum(exponent - unit, 60) for exponent in record.exponents[first : first + 2])
            return Complex(*(part * power_of_two(gap, self._real) for part, gap in zip(record.parts[first:], gaps)))

        return in_units
