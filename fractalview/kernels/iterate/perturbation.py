"""A pixel as a small difference, delta, from a reference orbit Z: z = Z_m + delta and c = C + d."""

import math
from typing import Any

import numpy as np

from fractalview.formula.expression import Expression, Z, degree
from fractalview.formula.steps import Perturbation
from fractalview.kernels.accumulators.protocol import MOST_SKIPPED
from fractalview.kernels.exponents import ZERO_EXPONENT, Wide, exponent_of, power_of_two
from fractalview.kernels.iterate.direct import gather
from fractalview.kernels.iterate.records import Phase, Variant
from fractalview.kernels.iterate.table_layout import crease_record, point_record, skip_record
from fractalview.lanes import Array, Lanes, Scratch, Variables, constant, loop, maximum, minimum, repeat, when, where
from fractalview.lanes.complexes import Complex

TURN_COST = 16  # a turn is a skip or a few plain steps; this is its share of a round's budget of direct steps
LEAST_TURNS = 32  # packets are at their most alike before they are first regrouped
# Plain floats hold a delta down to 2^FLOOR. A pixel takes to them a little above that, so that it cannot go to and fro.
FLOOR, MARGIN = -48, 4
LINEAR_DELTA = 1 / 4  # over the degree
LARGEST_DELTA = 2.0**20  # z has escaped by then, and its derivatives are still finite
TURNS_A_CYCLE_TEST = 8


class PerturbedIteration:
    """Advances one pixel along the reference, until it can go on alone or its round is spent."""

    def __init__(self, variant: Variant, args: Any, pixel: Variables, d: Wide) -> None:
        self._variant, self._args, self._pixel, self._d = variant, args, pixel, d
        self._degree = variant.recurrence.degree
        self._share = d.in_units(args.log_radius)
        self._plain_d = None if variant.julia else d.in_units(0)
        self._has_copies = variant.real == np.float32  # of the orbit, each rounded in its own way
        self._zero = constant(0, np.int32)
        self._most_turns = maximum(args.budget // TURN_COST, LEAST_TURNS)
        self._points = Array(args.table.points, point_record(variant.complex))
        self._state = Variables(
            turns=self._zero, checkpoint=Wide(pixel.z.plain, self._zero), checkpoint_m=self._zero - 1
        )

    def run(self) -> Lanes:
        """Returns how many steps it skipped."""
        pixel, state, tally = self._pixel, self._state, Variables(skipped=constant(0, np.int64))
        with loop(lambda: self._may_go_on() & (pixel.phase < Phase.DIRECT)):
            ahead = pixel.n - state.turns.astype(np.int64)
            with loop(lambda: self._may_go_on() & (pixel.phase == Phase.SKIPPING)):
                self._skip()
            tally.skipped += pixel.n - state.turns.astype(np.int64) - ahead
            with when(self._may_go_on() & (pixel.phase == Phase.PERTURBING)):
                self._step_plainly()
        return tally.skipped

    def _may_go_on(self) -> Lanes:
        """The last step allowed is one past the limit, to see whether that one escaped."""
        return (self._state.turns < self._most_turns) & (self._pixel.n <= self._args.limit)

    def _skip(self) -> None:
        """One exact step, and with it as many more as the table allows a delta of this size."""
        variant, args, pixel = self._variant, self._args, self._pixel
        point, start = self._points[pixel.m], self._points[self._zero]
        unit = maximum(point.exponent, pixel.exponent)
        reference, delta = Wide(point.z, point.exponent).in_units(unit), Wide(pixel.z, pixel.exponent)
        z = reference + delta.in_units(unit)
        rebasing = self._must_rebase(z, delta.in_units(unit), pixel.m)
        whole = Wide(z, unit)
        if self._degree > 2:  # a square stays in range as it is
            whole = where(rebasing, whole.normalised(), whole)
        z, unit = whole.mantissa, whole.exponent
        m, delta, reference = where(rebasing, (0, whole, Complex(0, 0)), (pixel.m, delta, reference))
        top, first, last = where(rebasing, start.choices, point.choices)

        def unit_of(expression: Expression) -> Lanes:
            """Of its difference from the reference."""
            return delta.exponent + (degree(expression) - 1) * unit

        step = variant.recurrence.step
        perturbation = Perturbation(reference, z, delta.mantissa, lambda inner: self._crease(m, inner, unit_of(inner)))
        w = Wide(perturbation.step(step), unit_of(step))
        size = maximum(w.size, ZERO_EXPONENT if variant.julia else self._d.exponent)
        chosen = Array(args.table.choices, np.int32)[minimum(maximum(top - size, first), last)]

        # Skip 0 is the exact step alone, which plain floats make for less.
        single, next_jump = chosen == 0, where(rebasing, args.first_jump, point.next_jump)
        leaving = single & (w.size > FLOOR + MARGIN) & (m + variant.burst <= next_jump)
        at_jump = single & (m == next_jump)
        with when(at_jump):  # the next point is not one step on, so rebase
            rebased = whole.normalised()
            pixel.z, pixel.exponent, pixel.m = rebased.mantissa, rebased.exponent, 0
        with when(leaving):
            small = delta.in_units(0)
            alone = small.norm.astype(np.float32) >= where(rebasing, start.direct_from, point.direct_from)
            pixel.z, pixel.m, pixel.exponent = where(alone, whole.in_units(0), small), m, exponent_of(small.norm)
            pixel.phase = where(alone, constant(Phase.DIRECT, np.int32), Phase.PERTURBING)
        with when(~(leaving | at_jump)):
            n = pixel.n
            for skip in Array(args.table.skips, skip_record(variant.complex)).visit(chosen):
                landed = self._applied(skip, w, size)
                pixel.z, pixel.exponent, pixel.m = landed.mantissa, landed.exponent, where(single, m + 1, skip.end)
                pixel.n += skip.length
            # Only the first step's z is the pixel's own. The others are as good as the reference's.
            own = gather(variant, pixel.gathered, whole.in_units(0))
            skipped = minimum(pixel.n - n - 1, MOST_SKIPPED).astype(np.int32)
            pixel.gathered = tuple(
                accumulator.skip(state, Array(handle, variant.real), m, pixel.m - 1, skipped)
                for accumulator, state, handle in zip(variant.accumulators, own, args.along_reference, strict=True)
            )
            self._end_turn(Wide(pixel.z, pixel.exponent), pixel.m)

    def _applied(self, skip: Any, w: Wide, size: Lanes) -> Wide:
        variant = self._variant
        v, slope = w.in_units(size), skip.a
        if not variant.julia:
            d, share = self._d.in_units(size), self._share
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
        return landed.normalised() if self._degree > 2 else landed

    def _step_plainly(self) -> None:
        """Bursts of steps in plain floats, for a delta too large to skip. Tests come only between bursts."""
        variant, recurrence, pixel = self._variant, self._variant.recurrence, self._pixel
        burst = variant.burst
        # Neighbours' gap goes on with the derivative after delta has stopped doing so. `separation` is |delta|^2 had it
        # not stopped. Between rounds, the pixel's exponent is that of its separation.
        separation = self._at_least_linear(power_of_two(pixel.exponent, np.dtype(variant.real)), pixel.z)
        run = Scratch(delta=pixel.z, m=pixel.m, gathered=pixel.gathered, separation=separation, copy=self._zero)
        ahead = Scratch(jump=self._points[pixel.m].next_jump)
        plainly = Variables(going=constant(True, bool), overflowed=constant(False, bool))
        with loop(lambda: plainly.going & (pixel.phase == Phase.PERTURBING)):
            before, (perturbation, m) = (run.delta, run.m, run.gathered), self._rebased(run)
            alone = (run.separation > self._args.safe_norm) | ~recurrence.ending.goes_on(perturbation.z)
            tiny = perturbation.step(recurrence.step).norm < 4.0**FLOOR
            next_jump = where(m == 0, self._args.first_jump, ahead.jump)
            must_skip = tiny | (m + burst > next_jump)
            with when(alone | must_skip | ~self._may_go_on()):
                self._leave_plain_steps(run, perturbation.z, alone, must_skip)
                plainly.going = False
            with when(plainly.going):
                self._separate(run, self._plain_step(run, perturbation, m))
                with repeat(constant(burst - 1, np.int32)):
                    self._separate(run, self._plain_step(run, *self._rebased(run)))
                run.separation = self._at_least_linear(run.separation * float(self._degree) ** (2 * burst), run.delta)
                ahead.jump = where(run.m == m + burst, next_jump, self._args.first_jump)
                if self._has_copies:
                    following = run.copy + (self._args.last_m[1] + 1)
                    run.copy = where(following < self._args.orbit_size, following, 0)
                if burst > variant.unchecked_steps:
                    with when(~(run.delta.norm < LARGEST_DELTA**2)):
                        pixel.z, pixel.m, pixel.gathered = before
                        plainly.going, plainly.overflowed = False, True
                with when(plainly.going):
                    pixel.n += burst
                    self._end_turn(Wide(run.delta, self._zero), run.m, TURNS_A_CYCLE_TEST // (4 if burst > 4 else 1))
        if burst > variant.unchecked_steps:
            with when(plainly.overflowed):
                self._escape(burst)

    def _at_least_linear(self, separation: Lanes, delta: Complex) -> Lanes:
        """A small delta has also gained from d. A large one says nothing of the gap, which may have shrunk."""
        return where(delta.norm < (LINEAR_DELTA / self._degree) ** 2, maximum(separation, delta.norm), separation)

    def _escape(self, burst: int) -> None:
        """Make a burst again, a step at a time, as far as the z that escapes."""
        pixel, goes_on = self._pixel, self._variant.recurrence.ending.goes_on
        run = Scratch(delta=pixel.z, m=pixel.m, gathered=pixel.gathered, copy=self._zero)
        left = Variables(steps=self._zero + burst)
        with loop(lambda: pixel.phase == Phase.PERTURBING):
            gathered, z = run.gathered, self._plain_step(run, *self._rebased(run))
            with when(~goes_on(z) | (left.steps == 0)):
                pixel.z, pixel.gathered, pixel.phase = z, gathered, Phase.DIRECT
                pixel.n += (burst - left.steps).astype(np.int64)
            left.steps -= 1

    def _separate(self, run: Scratch, z: Complex) -> None:
        """Apart from the derivative's constant factor."""
        run.separation = math.prod([z.norm] * (self._degree - 1), start=run.separation)

    def _plain_step(self, run: Scratch, perturbation: Perturbation, m: Lanes) -> Complex:
        """Returns the z that it stepped from."""
        variant = self._variant
        run.gathered = gather(variant, run.gathered, perturbation.z)
        run.delta, run.m = perturbation.step(variant.recurrence.step, self._plain_d), m + 1
        return perturbation.z

    def _rebased(self, run: Scratch) -> tuple[Perturbation, Lanes]:
        """The pixel in plain floats, and its m, after any rebase."""
        delta, m = run.delta, run.m
        reference = Array(self._args.table.orbit, self._variant.complex)[m + run.copy if self._has_copies else m]
        z = reference + delta
        m, delta, reference = where(self._must_rebase(z, delta, m), (0, z, Complex(0, 0)), (m, delta, reference))

        def crease(inner: Expression) -> Complex:
            return reference if inner == Z else self._crease(m, inner, self._zero)

        return Perturbation(reference, z, delta, crease), m

    def _leave_plain_steps(self, run: Scratch, z: Complex, alone: Lanes, must_skip: Lanes) -> None:
        pixel = self._pixel
        pixel.z, pixel.m, pixel.gathered = run.delta, run.m, run.gathered
        pixel.exponent = exponent_of(run.separation)
        with when(alone):
            pixel.z, pixel.phase = z, Phase.DIRECT
        with when(must_skip & ~alone):
            delta = Wide(run.delta, self._zero).normalised()
            pixel.z, pixel.exponent, pixel.phase = delta.mantissa, delta.exponent, Phase.SKIPPING

    def _must_rebase(self, z: Complex, delta: Complex, m: Lanes) -> Lanes:
        """At an orbit's end, or where z^p would be smaller than its difference from Z^p, and so more precise."""
        critical, other = self._args.last_m
        ended = (m == critical) | (m == other) if self._variant.julia else m == critical
        return ended | (z.norm < delta.norm * (self._degree**2 / 2))

    def _end_turn(self, delta: Wide, m: Lanes, interval: int = TURNS_A_CYCLE_TEST) -> None:
        """Now and then, look for a cycle. Z + delta has lost the detail, so it must be the same delta at the same m."""
        state = self._state
        turns = state.turns = state.turns + 1
        with when(turns & interval - 1 == 0):
            delta = Wide(delta.mantissa.plain, delta.exponent).normalised()
            now = delta.mantissa
            then = Wide(state.checkpoint.mantissa, minimum(state.checkpoint.exponent, delta.exponent + 100))
            gap = (then.in_units(delta.exponent) - now).norm
            with when((m == state.checkpoint_m) & (gap <= self._args.return_gap * now.norm)):
                self._pixel.phase = Phase.INTERIOR
            with when(turns & turns - 1 == 0):  # Brent's method
                state.checkpoint, state.checkpoint_m = delta, m

    def _crease(self, m: Lanes, inner: Expression, unit: Lanes) -> Complex:
        """The reference's value of what is being folded, in units of 2^unit."""
        real, first = np.dtype(self._variant.real), 0 if inner == Z else 2
        crease = Array(self._args.table.creases, crease_record(real.type))[m]
        # A fold this far off is not crossed, however much further it really is.
        re, im = (power_of_two(minimum(exponent - unit, 60), real) for exponent in crease.exponents[first:][:2])
        return Complex(crease.parts[first] * re, crease.parts[first + 1] * im)
