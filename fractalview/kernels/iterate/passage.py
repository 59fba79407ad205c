"""Plain iteration beside a neck or a cusp, which crosses each slow passage at once. docs/interior.md derives it."""

import math
from typing import Any

import numpy as np

from fractalview.formula.steps import evaluate
from fractalview.kernels.iterate.direct import gather
from fractalview.kernels.iterate.passage_layout import EXIT_TERMS, Row
from fractalview.kernels.iterate.records import Phase, Variant
from fractalview.kernels.logarithm import log, log1p, reciprocal
from fractalview.lanes import Array, Lanes, Variables, constant, loop, maximum, minimum, repeat, when, where
from fractalview.lanes.complexes import Complex

CROSSING_COST = 256  # of a round's budget, in steps
NEVER = 2.0**52  # more steps than any limit allows


class PassageIteration:
    """Advances one pixel until it escapes, recurs or has spent its round. `u` is its place in the view."""

    def __init__(self, variant: Variant, args: Any, pixel: Variables, c: Complex, u: Complex) -> None:
        self._variant, self._args, self._gate, self._pixel, self._c, self._u = variant, args, args.gate, pixel, c, u
        self._rows, self._zero = Array(args.passage, np.complex128), u - u
        self._tally = Variables(skipped=constant(0, np.int64))

    def run(self) -> Lanes:
        """Returns how many steps it skipped."""
        pixel, goes_on, budget = self._pixel, self._variant.recurrence.ending.goes_on, Variables(left=self._args.budget)
        with loop(lambda: (pixel.phase == Phase.DIRECT) & (budget.left > 0) & (pixel.n <= self._args.limit)):
            with when(self._in_gate(pixel.z)):
                self._cross()
                budget.left -= CROSSING_COST
            run = Variables(z=pixel.z, gathered=pixel.gathered, steps=constant(0, np.int32), going=constant(True, bool))
            with loop(lambda: run.going):
                run.gathered = gather(self._variant, run.gathered, run.z)
                run.z, run.steps = evaluate(self._variant.recurrence.step, run.z, self._c), run.steps + 1
                arrived = self._in_gate(run.z) & (run.steps > self._gate.leaving_steps)
                run.going = goes_on(run.z) & ~arrived & (run.steps < budget.left)
            pixel.z, pixel.gathered, pixel.n = run.z, run.gathered, pixel.n + run.steps.astype(np.int64)
            budget.left -= run.steps
            with when(~goes_on(pixel.z)):
                pixel.phase = Phase.ESCAPED
        return self._tally.skipped

    def _in_gate(self, z: Complex) -> Lanes:
        return (z.plain - self._gate.centre).norm < self._gate.norm

    def _cross(self) -> None:
        """Time is in periods of the satellite, and is measured from the exit."""
        gate, pixel = self._gate, self._pixel
        petals, spin = gate.petals.astype(np.float64), gate.spin
        time, incoming, petal = self._fatou_coordinate()

        # An orbit that would pass high above the exit, or below it, first goes round one of the cycles a few times.
        period = self._row(Row.PERIOD)
        time -= period * incoming
        round_parent = time.plain.im * spin < 0
        period = where(round_parent, period + self._row(Row.PARENT_PERIOD), period)
        excess = abs(time.plain.im) - gate.height
        drift = where(round_parent, -spin, spin) * period.plain.im
        circuits = _floor(minimum(maximum(excess / maximum(drift, 1 / NEVER) + 1, 0), NEVER))
        time -= period * circuits
        petal -= where(round_parent, circuits * spin, 0)

        # Each of the parent's periods moves on by some petals, and the exit lies in petal 0.
        to_exit = petal * gate.turning
        part = to_exit - _floor(to_exit / petals) * petals
        whole = _floor(0.5 - time.plain.re - part / petals)
        time = Complex(time.re + (whole + part / petals), time.im)
        periods = (incoming + circuits) * gate.whole_period + whole
        attracted = ~(abs(time.plain.im) < gate.height + 0.25)
        steps = where(attracted, NEVER, minimum((periods * petals + part) * gate.parent_period, NEVER))
        with when(steps > 0):
            with when(~attracted):
                pixel.z = self._polynomial(constant(Row.EXIT, np.int32), EXIT_TERMS, time * gate.per_exit_radius)
                self._look_for_cycle(time.plain)
            pixel.n += steps.astype(np.int64)
            self._tally.skipped += steps.astype(np.int64)

    def _fatou_coordinate(self) -> tuple[Complex, Lanes, Lanes]:
        """Also 1 if the slow part of the passage is still ahead, or else 0; and the petal that the pixel is in."""
        gate, first = self._gate, constant(Row.SERIES, np.int32)
        w = (self._pixel.z - self._row(Row.PARENT)) * gate.per_radius
        inverse = reciprocal(w)
        satellite = log1p(self._polynomial(first, gate.petals, inverse) * inverse) * self._row(Row.SATELLITE_RESIDUE)
        time = satellite + self._polynomial(first + gate.petals, gate.smooth_terms, w)
        one, sector = constant(1, np.float64), math.tau / gate.petals.astype(np.float64)
        incoming, log_w = where(time.plain.re > 0, one, 0), log(w)
        angle = log_w.plain.im - (w.plain * gate.bend).im
        petal = _floor(angle / sector - (incoming - 0.5) * (gate.spin / 2) + 0.5)
        time += Complex(log_w.re, log_w.im - petal * sector) * self._row(Row.RESIDUE)
        return time - gate.exit_time, incoming, petal

    def _look_for_cycle(self, time: Complex) -> None:
        """The time at the exit decides all that follows."""
        pixel = self._pixel
        with when((pixel.crossings > 0) & ((time - pixel.checkpoint).norm < self._gate.return_gap)):
            pixel.phase = Phase.INTERIOR
        crossings = pixel.crossings = pixel.crossings + 1
        with when(crossings & crossings - 1 == 0):  # Brent's method
            pixel.checkpoint = time

    def _polynomial(self, first_row: Lanes, terms: Lanes | int, x: Complex) -> Complex:
        horner = Variables(total=self._zero)
        with repeat(constant(0, np.int32) + terms) as turn:
            horner.total = horner.total.times_plus(x, self._row(first_row + turn.number))
        return horner.total

    def _row(self, row: Lanes | int) -> Complex:
        """The number that it holds for this pixel."""
        horner, terms = Variables(total=self._zero), self._gate.terms
        with repeat(terms) as turn:
            horner.total = horner.total.times_plus(self._u, self._rows[terms * row + turn.number])
        return horner.total


def _floor(number: Lanes) -> Lanes:
    whole = number.astype(np.int64).astype(np.float64)
    return where(whole > number, whole - 1, whole)
