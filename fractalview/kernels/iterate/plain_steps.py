"""Bursts of steps in plain floats, for a delta too large to skip. Tests come only between bursts."""

from collections.abc import Callable

import numpy as np

from fractalview.formula.expression import Expression, Z
from fractalview.formula.steps import Perturbation, evaluate
from fractalview.kernels.exponents import Wide, exponent_of, power_of_two
from fractalview.kernels.iterate.direct import gather
from fractalview.kernels.iterate.perturbed_pixel import FLOOR, TURNS_A_CYCLE_TEST, PerturbedPixel
from fractalview.kernels.iterate.records import Phase
from fractalview.kernels.iterate.separation import PARTED, burst_from, separated
from fractalview.lanes import Array, Lanes, Scratch, Variables, constant, loop, maximum, minimum, repeat, when, where
from fractalview.lanes.complexes import Complex

LINEAR_DELTA = 1 / 4  # over the degree
DIRECT_BURST = 32
LARGEST_DELTA = 2.0**20  # z has escaped by then, and its derivatives are still finite


def step_plainly(perturbed: PerturbedPixel) -> None:
    _PlainSteps(perturbed).run()


class _PlainSteps:
    def __init__(self, perturbed: PerturbedPixel) -> None:
        self._perturbed, self._variant = perturbed, perturbed.variant
        self._args, self._pixel, self._degree = perturbed.args, perturbed.pixel, perturbed.degree
        self._d = None if self._variant.julia else perturbed.d.in_units(0)
        self._has_copies = self._variant.real == np.float32  # of the orbit, each rounded in its own way
        self._zero = constant(0, np.int32)
        self._status = Variables(going=constant(True, bool), overflowed=constant(False, bool))

    def run(self) -> None:
        variant, pixel, status = self._variant, self._pixel, self._status
        # Neighbours' gap goes on with the derivative after delta has stopped doing so. `separation` is |delta|^2 had it
        # not stopped. Between rounds, the pixel's exponent is that of its separation.
        separation = self._at_least_linear(power_of_two(pixel.exponent, np.dtype(variant.real)), pixel.z)
        jump = self._perturbed.points[pixel.m].next_jump
        start = {"delta": pixel.z, "m": pixel.m, "separation": separation, "jump": jump}
        # A fold can press neighbours together in one direction, which the separation would not show.
        if variant.real == np.float32 or variant.gathered_numbers or not variant.recurrence.holomorphic:
            self._make_bursts(Scratch(**start, gathered=pixel.gathered, copy=self._zero), self._is_going)
        else:
            self._mix_with_direct_bursts(Variables(**start))
        if variant.burst > variant.unchecked_steps:
            with when(status.overflowed):
                self._escape(variant.burst)

    def _is_going(self) -> Lanes:
        return self._status.going & (self._pixel.phase == Phase.PERTURBING)

    def _make_bursts(self, run: Scratch, goes_on: Callable[[], Lanes]) -> None:
        perturbed, variant, args, pixel, status = self._perturbed, self._variant, self._args, self._pixel, self._status
        recurrence, burst = variant.recurrence, variant.burst
        with loop(goes_on):
            before, (perturbation, m) = (run.delta, run.m, run.gathered), self._rebased(run)
            alone = (run.separation > args.safe_norm) | ~recurrence.ending.goes_on(perturbation.z)
            tiny = perturbation.step(recurrence.step).norm < 4.0**FLOOR
            next_jump = where(m == 0, args.first_jump, run.jump)
            must_skip = tiny | (m + burst > next_jump)
            with when(alone | must_skip | ~perturbed.may_go_on()):
                self._leave(run, perturbation.z, alone, must_skip)
                status.going = False
            with when(status.going):
                self._separate(run, self._step(run, perturbation, m))
                with repeat(constant(burst - 1, np.int32)):
                    self._separate(run, self._step(run, *self._rebased(run)))
                run.separation = self._at_least_linear(run.separation * float(self._degree) ** (2 * burst), run.delta)
                run.jump = where(run.m == m + burst, next_jump, args.first_jump)
                if self._has_copies:
                    following = run.copy + (args.last_m[1] + 1)
                    run.copy = where(following < args.orbit_size, following, 0)
                if burst > variant.unchecked_steps:
                    with when(~(run.delta.norm < LARGEST_DELTA**2)):
                        pixel.z, pixel.m, pixel.gathered = before
                        status.going, status.overflowed = False, True
                with when(status.going):
                    pixel.n += burst
                    perturbed.end_turn(
                        Wide(run.delta, self._zero), run.m, TURNS_A_CYCLE_TEST // (4 if burst > 4 else 1)
                    )

    def _mix_with_direct_bursts(self, held: Variables) -> None:
        """Float64 seldom needs the reference here. Where a direct burst proves that it did, plain ones replace it."""
        state, args = self._perturbed.state, self._args
        with loop(self._is_going):
            turns = state.turns
            # A pixel that has just rebased near 0 is about to lose most of its separation.
            coming = where(held.m == 0, separated(held.separation, held.delta.norm, self._degree), held.separation)
            suits = (minimum(coming, held.separation) >= args.least_norm) & (held.separation <= args.safe_norm)
            with when(suits & self._perturbed.may_go_on()):
                self._try_direct_burst(held)
            with when((state.turns == turns) & self._is_going()):
                names, last = ("delta", "m", "separation", "jump"), turns + DIRECT_BURST // self._variant.burst
                # The lanes that go on make their turns together, so none of them is idle while these are written.
                run = Scratch(**{name: getattr(held, name) for name in names}, gathered=self._pixel.gathered)
                self._make_bursts(run, lambda: self._is_going() & (state.turns < last))
                for name in names:
                    setattr(held, name, getattr(run, name))

    def _try_direct_burst(self, held: Variables) -> None:
        variant, args, pixel = self._variant, self._args, self._pixel
        orbit, c = Array(args.table.orbit, variant.complex), args.seed if self._d is None else args.origin + self._d
        z = orbit[held.m] + held.delta
        burst = burst_from(
            z, held.separation, lambda z: evaluate(variant.recurrence.step, z, c), self._degree, DIRECT_BURST
        )
        with when(burst.least_separation >= args.least_norm):
            escaped, m = ~variant.recurrence.ending.goes_on(burst.z), held.m + DIRECT_BURST
            alone = escaped | (burst.separation > args.safe_norm)
            with when(alone):  # z may have overflowed, so the direct phase makes an escape again
                pixel.z, pixel.phase = where(escaped, z, burst.z), Phase.DIRECT
                pixel.n = where(escaped, pixel.n, pixel.n + DIRECT_BURST)
            with when(~alone):
                rebases = m > self._perturbed.last_in_reach(held.m, held.jump)
                m = where(rebases, 0, m)
                delta = burst.z - orbit[m]
                with when(burst.separation >= delta.norm * PARTED):
                    held.delta, held.m, held.jump = delta, m, where(rebases, args.first_jump, held.jump)
                    held.separation = self._at_least_linear(burst.separation, delta)
                    pixel.n += DIRECT_BURST
                    self._perturbed.end_turn(Wide(delta, self._zero), m, TURNS_A_CYCLE_TEST // 2)

    def _at_least_linear(self, separation: Lanes, delta: Complex) -> Lanes:
        """A small delta has also gained from d. A large one says nothing of the gap, which may have shrunk."""
        return where(delta.norm < (LINEAR_DELTA / self._degree) ** 2, maximum(separation, delta.norm), separation)

    def _escape(self, burst: int) -> None:
        """Make a burst again, a step at a time, as far as the z that escapes."""
        pixel, goes_on = self._pixel, self._variant.recurrence.ending.goes_on
        run = Scratch(delta=pixel.z, m=pixel.m, gathered=pixel.gathered, copy=self._zero)
        left = Variables(steps=self._zero + burst)
        with loop(lambda: pixel.phase == Phase.PERTURBING):
            gathered, z = run.gathered, self._step(run, *self._rebased(run))
            with when(~goes_on(z) | (left.steps == 0)):
                pixel.z, pixel.gathered, pixel.phase = z, gathered, Phase.DIRECT
                pixel.n += (burst - left.steps).astype(np.int64)
            left.steps -= 1

    def _separate(self, run: Scratch, z: Complex) -> None:
        """Apart from the derivative's constant factor."""
        run.separation = separated(run.separation, z.norm, self._degree)

    def _step(self, run: Scratch, perturbation: Perturbation, m: Lanes) -> Complex:
        """Returns the z that it stepped from."""
        variant = self._variant
        run.gathered = gather(variant, run.gathered, perturbation.z)
        run.delta, run.m = perturbation.step(variant.recurrence.step, self._d), m + 1
        return perturbation.z

    def _rebased(self, run: Scratch) -> tuple[Perturbation, Lanes]:
        """The pixel, and its m, after any rebase."""
        delta, m = run.delta, run.m
        reference = Array(self._args.table.orbit, self._variant.complex)[m + run.copy if self._has_copies else m]
        z = reference + delta
        rebasing = self._perturbed.must_rebase(z, delta, m)
        m, delta, reference = where(rebasing, (0, z, Complex(0, 0)), (m, delta, reference))

        def crease(inner: Expression) -> Complex:
            return reference if inner == Z else self._perturbed.crease(m, inner, self._zero)

        return Perturbation(reference, z, delta, crease), m

    def _leave(self, run: Scratch, z: Complex, alone: Lanes, must_skip: Lanes) -> None:
        pixel = self._pixel
        pixel.z, pixel.m, pixel.gathered = run.delta, run.m, run.gathered
        pixel.exponent = exponent_of(run.separation)
        with when(alone):
            pixel.z, pixel.phase = z, Phase.DIRECT
        with when(must_skip & ~alone):
            delta = Wide(run.delta, self._zero).normalised()
            pixel.z, pixel.exponent, pixel.phase = delta.mantissa, delta.exponent, Phase.SKIPPING
