"""Whole periods of a minibrot, in its own plane, where each takes u to about u^p + c' and needs no reference.

A pixel must come out with a delta no larger than its separation allows. It can rebase once it has *parted* from the
reference, which is when its separation is about as large as u. Until then it needs the reference's point, which may
not be stored. So the periods are made on trial, and kept as far as the last from which it can come out.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fractalview.kernels.exponents import Wide
from fractalview.kernels.iterate.perturbed_pixel import PerturbedPixel
from fractalview.kernels.iterate.records import Phase, Variant
from fractalview.kernels.iterate.separation import PARTED, burst_from, separated
from fractalview.kernels.iterate.table_layout import PERIODS_A_TOLERANCE, T_ORDERS, minibrot_record
from fractalview.lanes import (
    Array,
    Lanes,
    Scratch,
    Variables,
    constant,
    leader,
    loop,
    maximum,
    minimum,
    repeat,
    some,
    when,
    where,
)
from fractalview.lanes.complexes import Complex

PERIODS_A_TURN = 8  # or so many bursts of them
PERIODS_A_BURST = 4


def renormalises(variant: Variant) -> bool:
    """An accumulator would need the steps within each period."""
    return variant.minibrots and not variant.gathered_numbers


def note_landing(perturbed: PerturbedPixel, skip: Any) -> None:
    """A smaller delta can still skip many periods at once, and a larger one is far outside the minibrot."""
    state, exponent = perturbed.state, perturbed.pixel.exponent
    suits = (exponent >= skip.entry[0]) & (exponent <= skip.entry[1])
    state.minibrot = where(suits & (state.turns >= state.renormalises_from), skip.minibrot, 0)


def iterate_renormalised(perturbed: PerturbedPixel) -> None:
    """A packet takes one minibrot at a time, so that its lanes share the constants."""
    state = perturbed.state
    with loop(lambda: state.minibrot != 0):
        index = leader(state.minibrot)
        with when(state.minibrot == index):
            state.minibrot = 0
            with when(perturbed.pixel.phase == Phase.SKIPPING):
                _Periods(perturbed, index).run()


class _Periods:
    def __init__(self, perturbed: PerturbedPixel, index: Lanes) -> None:
        self._perturbed, self._index, self._degree = perturbed, index, perturbed.degree
        minibrot = self._minibrot()
        args, pixel, zero = perturbed.args, perturbed.pixel, constant(0, np.int32)
        point = perturbed.points[pixel.m]
        delta = Wide(pixel.z, pixel.exponent + minibrot.exponent).in_units(0)
        u = (Wide(point.z, point.exponent + minibrot.exponent).in_units(0) + delta) * minibrot.scale
        self._spread, within = constant(0, perturbed.variant.real), constant(True, bool)
        if not perturbed.variant.julia:
            # Each period adds to the separation what d does at the edge of the picture.
            edge = Wide(args.across * args.middle.re, args.scale).in_units(args.log_radius)
            self._spread = maximum(perturbed.share.norm, edge.norm) * minibrot.series[1].norm
            within = perturbed.share.norm <= minibrot.reach
        self._resolved = self._spread * PERIODS_A_TOLERANCE**2 >= minibrot.least_separation
        self._least_separation = where(self._resolved, 0, minibrot.least_separation)
        separation = maximum(delta.norm * minibrot.scale.norm, self._spread)
        self._trial = Variables(u=u, separation=separation, periods=zero, going=within)
        self._kept, self._cycle = Variables(u=u, m=zero, periods=zero), Variables(checkpoint=u.plain)

    def run(self) -> None:
        perturbed, minibrot, trial, kept = self._perturbed, self._minibrot(), self._trial, self._kept
        args, pixel, state = perturbed.args, perturbed.pixel, perturbed.state
        bursts = Variables(going=trial.going & (minibrot.straight > 0))
        with when(minibrot.straight > 0):
            self._make_bursts(bursts)
        with when(trial.going & ~bursts.going):
            self._make_each()
        with when(trial.periods > kept.periods):
            self._rejoin_reference()
        with when(kept.periods > 0):
            minibrot = self._minibrot()
            z = Wide(kept.u * minibrot.inverse, -minibrot.exponent).normalised()
            pixel.z, pixel.exponent, pixel.m = z.mantissa, z.exponent, kept.m
            pixel.n += kept.periods.astype(np.int64) * minibrot.period
        turns = state.turns + kept.periods // PERIODS_A_TURN
        # A trial that the budget cut short does better to wait for the next round's.
        state.turns = where(trial.going & (args.budget < args.most_budget), perturbed.most_turns, turns)
        with when((trial.periods > kept.periods) | (kept.periods == 0)):  # the next trial would go the same way
            state.renormalises_from = turns + turns // 8 + (trial.periods - kept.periods)

    def _minibrot(self) -> Any:
        """Read afresh for each use, since holding all of it would take a GPU's registers."""
        return Array(self._perturbed.args.table.minibrots, minibrot_record(self._perturbed.variant.real))[self._index]

    def _make_bursts(self, bursts: Variables) -> None:
        """Of just u^p + c', up to the burst in which something happens."""
        minibrot, trial, degree, c = self._minibrot(), self._trial, self._degree, self._coefficient(0)
        with repeat(self._perturbed.most_turns * PERIODS_A_TURN) as turn:
            burst = burst_from(trial.u, trial.separation, lambda u: u.power_plus(degree, c), degree, PERIODS_A_BURST)
            accurate = burst.least_separation + self._spread >= self._least_separation
            within = (burst.z.norm <= minibrot.straight) & (burst.least_norm >= minibrot.inner)
            bursts.going &= trial.going & accurate & within
            turn.stop_if(~some(bursts.going))
            made = (turn.number + 1) * PERIODS_A_BURST
            with when(bursts.going):
                trial.u, trial.separation, trial.periods = burst.z, burst.separation + self._spread, made
                self._keep_if(trial.separation >= burst.z.norm * PARTED, burst.z, made)
                self._test(burst.z, made, made)

    def _make_each(self) -> None:
        """With the whole series, and tests at every period."""
        minibrot, trial, degree = self._minibrot(), self._trial, self._degree
        series = [self._coefficient(order) for order in range(len(minibrot.series) // T_ORDERS)]
        run, before = Scratch(u=trial.u, separation=trial.separation), trial.periods
        with repeat(self._perturbed.most_turns * PERIODS_A_TURN) as turn:
            u, norm, made = run.u, run.u.norm, before + turn.number
            going = trial.going & (run.separation >= self._least_separation)
            parted = going & (run.separation >= norm * PARTED)
            self._keep_if(parted, u, made)
            so_far = trial.u, trial.separation, trial.periods
            trial.u, trial.separation, trial.periods = where(going, (u, run.separation, made), so_far)
            trial.going = going & (norm <= minibrot.outer) & ~(parted & (norm < minibrot.inner))
            self._test(u, made, turn.number + 1)
            turn.stop_if(~some(trial.going))
            run.u = _polynomial(series, u**degree)
            run.separation = separated(run.separation * degree**2, norm, degree) + self._spread

    def _rejoin_reference(self) -> None:
        perturbed, minibrot, trial, kept = self._perturbed, self._minibrot(), self._trial, self._kept
        entry = perturbed.pixel.m
        m = entry.astype(np.int64) + trial.periods.astype(np.int64) * minibrot.period
        with when(m <= perturbed.last_in_reach(entry, perturbed.points[entry].next_jump).astype(np.int64)):
            point = perturbed.points[m.astype(np.int32)]
            exponent = minimum(point.exponent + minibrot.exponent, np.finfo(perturbed.variant.real).maxexp // 3)
            delta = trial.u - Wide(point.z, exponent).in_units(0) * minibrot.scale
            is_anchor = point.choices[2] != 0  # or else no skip leads on from there
            with when(is_anchor & (delta.norm > 0) & (trial.separation >= delta.norm * PARTED)):
                kept.u, kept.m, kept.periods = delta, m.astype(np.int32), trial.periods

    def _keep_if(self, condition: Lanes, u: Complex, made: Lanes) -> None:
        kept = self._kept
        kept.u, kept.periods = where(condition, (u, made), (kept.u, kept.periods))

    def _test(self, u: Complex, made: Lanes, count: Lanes) -> None:
        """Now and then, for the limit and for a cycle. `count` is of the periods in this loop."""
        args, pixel, minibrot, trial = self._perturbed.args, self._perturbed.pixel, self._minibrot(), self._trial
        with when(count & PERIODS_A_TURN - 1 == 0), when(trial.going):
            undecided = made.astype(np.int64) * minibrot.period > args.limit - pixel.n
            self._keep_if(undecided, u, made)
            # A cycle shows that a c' nearby has one. Where the type does not resolve c', that may be no pixel's.
            interior = self._resolved & ((u.plain - self._cycle.checkpoint).norm < self._spread * args.return_gap)
            pixel.phase = where(interior, Phase.INTERIOR, pixel.phase)
            trial.going = ~(undecided | interior)
            with when(count & count - 1 == 0):  # Brent's method
                self._cycle.checkpoint = u.plain

    def _coefficient(self, order: int) -> Complex:
        """For this pixel's d. The higher ones change too little with it to matter to a derivative."""
        share = self._perturbed.share if order < 2 else self._perturbed.share.plain
        terms = self._minibrot().series[T_ORDERS * order :][:T_ORDERS]
        return terms[0] if self._perturbed.variant.julia else _polynomial(terms, share)


def _polynomial(coefficients: Sequence[Complex], x: Complex) -> Complex:
    return functools.reduce(x.times_plus, reversed(coefficients))
