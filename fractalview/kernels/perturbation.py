"""A pixel as a small difference, delta, from a reference orbit Z: z = Z_m + delta and c = C + d."""

from typing import Any

import numpy as np

from fractalview.kernels.direct import unchecked_steps
from fractalview.kernels.exponents import Wide, power_of_two
from fractalview.kernels.records import ESCAPE_RADIUS, Stage, Variant, crease_record, point_record, skip_record
from fractalview.kernels.steps import Crease, perturbed_step
from fractalview.lanes import Lanes, Scratch, Table, Variables, constant, loop, maximum, minimum, when, where
from fractalview.lanes.complexes import Complex

# What each costs against a slice's budget of direct steps.
SKIP_COST, PLAIN_COST = 16, 4
# Packets are at their most alike before they are first regrouped, so even a short slice sees most skips done.
LEAST_FUEL = 2048
# Plain floats hold a delta down to 2^FLOOR. A pixel takes to them a little above that, so that it cannot dither.
FLOOR, MARGIN = -48, 4
TURNS_A_CYCLE_TEST = 8


class Follower:
    """Advances one pixel along the reference, until it can go on alone or its slice is spent."""

    def __init__(self, variant: Variant, job: Any, pixel: Variables, d: Wide) -> None:
        self._variant, self._job, self._pixel, self._d = variant, job, pixel, d
        self._zero = constant(0, np.int32)
        self._state = Variables(
            fuel=maximum(job.budget, LEAST_FUEL),
            turns=self._zero,
            landmark=Wide(pixel.z.plain, self._zero),
            landmark_m=self._zero - 1,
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
        point, start = points[pixel.m], points[self._zero]
        unit = maximum(point.exponent, pixel.exponent)
        reference, delta = Wide(point.z, point.exponent).in_units(unit), Wide(pixel.z, pixel.exponent)
        z = reference + delta.in_units(unit)
        rebasing = (z.norm < 2 * delta.in_units(unit).norm) | self._at_end(pixel.m)
        whole = Wide(z, unit)
        if variant.power > 2:  # a square stays in range as it is
            whole = where(rebasing, whole.normalised(), whole)
        z, unit = whole.mantissa, whole.exponent
        m, delta, reference = where(rebasing, (0, whole, Complex(0, 0)), (pixel.m, delta, reference))
        top, first, last = where(rebasing, start.ladder, point.ladder)

        exponent = delta.exponent + (variant.power - 1) * unit
        creases = self._crease(m, 0, delta.exponent), self._crease(m, 2, exponent)
        w = Wide(perturbed_step(variant.family, variant.power, reference, z, delta.mantissa, *creases), exponent)
        w = w.normalised()
        size = w.exponent if variant.julia else maximum(w.exponent, self._d.exponent)
        chosen = Table(job.rungs, np.int32)[minimum(maximum(top - size, first), last)]

        # Skip 0 is the exact step alone, which plain floats make for less.
        leaving = (chosen == 0) & (w.exponent > FLOOR + MARGIN)
        with when(leaving):
            small = delta.in_units(0)
            alone = small.norm.astype(np.float32) >= where(rebasing, start.direct_from, point.direct_from)
            pixel.z, pixel.m = where(alone, whole.in_units(0), small), m
            pixel.stage = where(alone, constant(Stage.DIRECT, np.int32), Stage.PERTURBING)
        with when(~leaving):
            skip = Table(job.skips, skip_record(variant.complex))[chosen]
            landed = self._applied(skip, w, size)
            pixel.z, pixel.exponent, pixel.m = landed.mantissa, landed.exponent, m + skip.length
            pixel.n += skip.length.astype(np.int64)
            self._state.fuel -= SKIP_COST
            self._look_for_cycle(landed, m + skip.length)

    def _applied(self, skip: Any, w: Wide, size: Lanes) -> Wide:
        variant = self._variant
        v, slope = w.mantissa, skip.a
        if not variant.julia:
            d, share = self._d.in_units(size), self._d.in_units(self._job.radius)
            v, slope = w.in_units(size), share.times_plus(skip.g, slope)
            if variant.family.holomorphic:
                v = d.times_plus(share.times_plus(skip.h, skip.kappa), v)
            else:
                v = d.times_plus(skip.kappa, d.conjugate.times_plus(skip.kappa_bar, v))
                slope = share.conjugate.times_plus(skip.g_bar, slope)
        delta = v * Wide(v, size).in_units(skip.level).times_plus(skip.f, slope)
        if not variant.family.holomorphic:
            delta = where(skip.mirrored != 0, delta.conjugate, delta)
        landed = Wide(delta, size + skip.exponent)
        return landed.normalised() if variant.power > 2 else landed

    def _step_plainly(self) -> None:
        """Single steps in plain floats, for a delta too large to skip."""
        variant, job, pixel, state = self._variant, self._job, self._pixel, self._state
        # In float32 a higher power of a small z underflows at once, so there every step must be tested.
        stride = unchecked_steps(variant) if variant.power == 2 or variant.real == np.float64 else 1
        allowed = minimum(job.limit + 1 - pixel.n, (state.fuel // PLAIN_COST + 1).astype(np.int64)).astype(np.int32)
        d = self._d.in_units(0)
        run = Scratch(delta=pixel.z, m=pixel.m, steps=self._zero)
        plainly = Variables(going=constant(True, bool))
        with loop(lambda: plainly.going & (pixel.stage == Stage.PERTURBING)):
            for turn in range(stride):
                z, w, m = self._plain_step(run.delta, run.m)
                if turn == 0:
                    alone = (run.delta.norm > job.direct_from) | (z.norm > ESCAPE_RADIUS**2)
                    tiny = w.norm < 4.0**FLOOR
                    with when(alone | tiny | (run.steps >= allowed)):
                        self._leave_plain_steps(run, z, alone, tiny)
                        plainly.going = False
                run.delta, run.m = w if variant.julia else w + d, m + 1
            run.steps += stride
            with when(plainly.going):
                self._look_for_cycle(Wide(run.delta, self._zero), run.m)

    def _plain_step(self, delta: Complex, m: Lanes) -> tuple[Complex, Complex, Lanes]:
        """z, the next delta before d is added, and m after any rebase."""
        variant = self._variant
        reference = Table(self._job.orbit, variant.complex)[m]
        z = reference + delta
        rebasing = (z.norm < delta.norm) | self._at_end(m)
        m, delta, reference = where(rebasing, (0, z, Complex(0, 0)), (m, delta, reference))
        after = self._crease(m, 2, self._zero)
        return z, perturbed_step(variant.family, variant.power, reference, z, delta, lambda: reference, after), m

    def _leave_plain_steps(self, run: Scratch, z: Complex, alone: Lanes, tiny: Lanes) -> None:
        pixel = self._pixel
        pixel.z, pixel.m = run.delta, run.m
        pixel.n += run.steps.astype(np.int64)
        self._state.fuel -= (run.steps + 1) * PLAIN_COST
        with when(alone):
            pixel.z, pixel.stage = z, Stage.DIRECT
        with when(tiny & ~alone):
            delta = Wide(run.delta, self._zero).normalised()
            pixel.z, pixel.exponent, pixel.stage = delta.mantissa, delta.exponent, Stage.SKIPPING

    def _at_end(self, m: Lanes) -> Lanes:
        critical, other = self._job.last_m
        return (m == critical) | (m == other) if self._variant.julia else m == critical

    def _look_for_cycle(self, delta: Wide, m: Lanes) -> None:
        """Z + delta has lost the detail, so look for the same delta at the same point. The landmark moves ever later."""
        state = self._state
        turns = state.turns = state.turns + 1
        with when(turns & TURNS_A_CYCLE_TEST - 1 == 0):
            now = delta.mantissa.plain
            gap = (state.landmark.in_units(delta.exponent) - now).norm
            with when((m == state.landmark_m) & (gap < self._job.return_gap * now.norm)):
                self._pixel.stage = Stage.INTERIOR
            with when(turns & turns - 1 == 0):
                state.landmark, state.landmark_m = Wide(now, delta.exponent), m

    def _crease(self, m: Lanes, first: int, unit: Lanes) -> Crease:
        def in_units() -> Complex:
            record, real = Table(self._job.creases, crease_record(self._variant.real))[m], np.dtype(self._variant.real)
            # A fold this far off is not crossed, however much further it really is.
            re, im = (power_of_two(minimum(exponent - unit, 60), real) for exponent in record.exponents[first:][:2])
            return Complex(record.parts[first] * re, record.parts[first + 1] * im)

        return in_units
