"""What the search for an automatic limit may spend. docs/limit.md gives the reasons.

Work is counted and never timed, so that a view gets the same limit on every run.
"""

import math
from dataclasses import replace

import numpy as np

from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.references import Reference
from fractalview.engine.planning.survey import SURVEY_SIZE, Survey
from fractalview.kernels.iterate.records import Phase

USUAL_WORK = 3 * 10**9  # of all the samples together, in plain Mandelbrot steps
FEWEST_CHARGED = 256  # samples; each of a picture's tiles will wait for its last pixel as for a whole packet
# Where the reference is long, the first escape may take so many steps a point, and the last so many times that.
FIRST_ESCAPE_STEPS, LAST_ESCAPE_FACTOR = 4, 10
GOOD_YIELD = 0.05  # samples that have lately escaped, for each that waits

USUAL_POINTS, POINTS_A_BIT = 2**21, 2**16  # an orbit may have the one, or the other for each bit of depth
PASSAGE_POINTS, PASSAGE_NANOSECONDS = 2**20, 0.25e9  # the most for an orbit that is caught in a slow passage
LONG_PASSAGE = 1e7  # the least amplification of one
CLEAR_GROWTH = 2**10  # beyond that amplification, of an orbit that has left it behind


def stored_points(reference: Reference) -> int:
    return sum(orbit.last for orbit in reference.orbits)


def may_double(reference: Reference) -> bool:
    """Whether its orbits may grow to twice their cost."""
    points = stored_points(reference)
    if not in_slow_passage(reference):
        bits = -max(reference.orbits, key=lambda orbit: orbit.last).least_log_distance
        bits -= math.log2(reference.sensitivity.amplification)  # which slow passages explain
        return points < 0.75 * max(USUAL_POINTS, POINTS_A_BIT * bits)
    nanoseconds = sum(orbit.nanoseconds for orbit in reference.orbits)
    return points < 0.75 * PASSAGE_POINTS and 2 * nanoseconds < PASSAGE_NANOSECONDS


def in_slow_passage(reference: Reference) -> bool:
    """Whether it has met a long one, and is still contracting or has since driven no neighbours away."""
    amplification, settling = reference.sensitivity.amplification, reference.sensitivity.settling
    log_radius = -math.log2(CLEAR_GROWTH * amplification)
    parted = all(orbit.ended(log_radius) or orbit.least_log_distance < log_radius for orbit in reference.orbits)
    return amplification > LONG_PASSAGE and (settling > 1 or not parted)


class Allowance:
    """The work that one survey's samples may do. `effort` multiplies it, unless their escapes have dwindled."""

    def __init__(self, plan: Plan, reference: Reference | None, effort: int) -> None:
        self._effort = effort
        self._cost, self._direct_cost = plan.variant.step_cost, replace(plan.variant, perturbed=False).step_cost
        points = stored_points(reference) if reference else 0
        slow = reference and reference.sensitivity.amplification > points  # long by a slow passage, and not by depth
        self._first_escape_by = 0 if slow else FIRST_ESCAPE_STEPS * points * self._cost * SURVEY_SIZE.pixels
        self._spent = self._spent_at_first_escape = 0

    def spend(self, phases: np.ndarray, budget: int, survey: Survey) -> bool:
        """Charge for a round of the samples that are in these phases. Returns whether it may be made."""
        any_escaped = survey.escaped.size > 0
        if any_escaped and not self._spent_at_first_escape:
            self._spent_at_first_escape = max(self._spent, 1)
        mean_cost = np.where(phases == Phase.DIRECT, self._direct_cost, self._cost).mean()
        self._spent += int(budget * max(phases.size, FEWEST_CHARGED) * mean_cost)
        earned = LAST_ESCAPE_FACTOR * min(self._spent_at_first_escape, self._first_escape_by)
        effort = self._effort if not any_escaped or survey.lately > GOOD_YIELD * phases.size else 1
        return self._spent <= effort * max(USUAL_WORK, earned if any_escaped else self._first_escape_by)
