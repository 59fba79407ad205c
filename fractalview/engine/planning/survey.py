"""What a sparse sample of a view says: its automatic limit, and its colour range."""

import functools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fractalview.engine.planning.critical_orbit import study_critical_orbit
from fractalview.scene import CountRange, Formula, Scene, Size

SURVEY_SIZE = Size(64, 48)
LEAST_LIMIT = 5000
TAIL = 64  # the limit follows the geometric mean of so many of the highest counts; any one of them is mostly luck
# Finer detail than the sample meets is slower still. Room for it costs little once the rest is decided.
MARGIN, TAIL_MARGIN = 16, 256  # times that mean, and times its lead over the counts below
MOST_TAIL_STEPS = 10**7  # that the second may have a pixel execute; a few that never decide lie between the samples
MUCH_UNDECIDED = 0.01  # a share of the pixels that shows in the picture
CHEAP_STEPS = 200  # for each pixel of the picture
# A colour range stays put within the first of these, in spreads, and leaps past the second.
RANGE_SLACK, RANGE_LEAP = 0.25, 16
RANGE_STEP = 0.15  # of the way, in each frame


class Steps(NamedTuple):
    """Of iteration, for a whole picture at one sample, as a survey estimates them. A skip executes one."""

    executed: float
    skipped: float


@dataclass(frozen=True)
class Survey:
    formula: Formula
    most_limit: int  # that the samples were allowed
    escaped: np.ndarray  # the smooth counts, in order
    reached: int  # the count that the undecided samples have come to, or the last ones had
    tallies: np.ndarray  # each sample's steps, and how many of those it skipped
    waiting: np.ndarray  # whether each is undecided
    exhausted: bool = False  # whether it stopped only because going on would cost too much

    @property
    def undecided(self) -> float:
        return int(np.count_nonzero(self.waiting)) / SURVEY_SIZE.pixels

    @property
    def highest(self) -> float:
        return float(self.escaped[-1]) if self.escaped.size else 0.0

    @property
    def lately(self) -> int:
        """How many escaped in the last two doublings of the count."""
        return int(np.count_nonzero(self.escaped > self.reached / 4))

    @functools.cached_property
    def limit(self) -> int:
        needed: float = 0 if self.undecided else self.reached  # an interior took this long to prove
        if self.escaped.size:
            high = math.exp(np.log(np.maximum(self.escaped[-TAIL:], 1)).mean())
            lower = self.escaped[-4 * TAIL :][0]
            steps, skipped = (float(self.tallies[name].sum()) for name in ("steps", "skipped"))
            affordable = MOST_TAIL_STEPS * steps / max(steps - skipped, 1)
            needed = max(MARGIN * high, min(TAIL_MARGIN * (high - lower), affordable))
        if self.undecided:  # those that skipped may have escaped far beyond those that wait
            needed = min(needed, max(self.reached, self.highest))
        needed = max(needed, LEAST_LIMIT)
        decade = 10 ** int(math.log10(needed))
        # Where the allowance ran out, a rounder limit could cost the picture twice as much.
        rounds = range(decade, 11 * decade, decade // 10) if self.exhausted else (decade * n for n in (1, 2, 5, 10))
        return min(self.most_limit, next(each for each in rounds if each >= needed))

    def undecided_at(self, limit: int) -> float:
        """The share of a picture with that limit which neither escapes nor is known to be interior."""
        return self.undecided + int(np.count_nonzero(self.escaped > limit)) / SURVEY_SIZE.pixels

    @functools.cached_property
    def counts(self) -> CountRange:
        if not self.escaped.size:
            return CountRange(0.0, 16.0)
        low, middle = self.escaped[[self.escaped.size // 100, self.escaped.size // 2]]
        return CountRange.fitted(float(low), max(float(middle - low), 4.0))

    @property
    def worth_more(self) -> bool:
        """Whether to go on with the undecided pixels. Some, such as the Burning Ship's chaotic ones, never decide."""
        formula = self.formula
        if formula.julia and self.reached < 2 * study_critical_orbit(formula).escapes_at:
            return True  # they may all be waiting in one slow passage, with no counts in between
        if not self.escaped.size or self.undecided * self.reached < max(CHEAP_STEPS, self.escaped.mean()):
            return True
        return self.lately > min(0.25 * self.undecided * SURVEY_SIZE.pixels, 0.01 * self.escaped.size)

    def steps(self, limit: int, size: Size) -> Steps:
        # An undecided sample may have stopped short of the limit that the picture was given.
        weights = np.where(self.waiting, limit / np.maximum(self.tallies["steps"], 1), 1.0) * size.pixels
        steps, skipped = (float(np.mean(self.tallies[name] * weights)) for name in ("steps", "skipped"))
        return Steps(steps - skipped, skipped)

    def resolve(self, scene: Scene, before: Scene | None = None) -> Scene:
        """Fill in what is automatic, going from what the view before had by no more than a small step."""
        limit, counts = self.limit, self.counts
        if before and before.iterations and limit <= before.iterations <= min(2.5 * limit, self.most_limit):
            limit = before.iterations
        if before and before.colouring.counts:
            counts = _eased(before.colouring.counts, counts)
        colouring = replace(scene.colouring, counts=scene.colouring.counts or counts)
        return replace(scene, iterations=scene.iterations or limit, colouring=colouring)


def _eased(old: CountRange, fitted: CountRange) -> CountRange:
    """One frame's step. Repeated, it comes to rest near `fitted`, where the sample's noise cannot move it."""
    gaps = (fitted.low - old.low) / fitted.spread, math.log(fitted.spread / old.spread)
    if max(map(abs, gaps)) <= RANGE_SLACK:
        return old
    if max(map(abs, gaps)) > RANGE_LEAP:
        return fitted
    low, spread = (RANGE_STEP * math.copysign(max(abs(gap) - 0.8 * RANGE_SLACK, 0), gap) for gap in gaps)
    return CountRange.fitted(old.low + low * fitted.spread, old.spread * math.exp(spread))
