"""A sparse sample of a view, which settles its iteration limit and its colour range."""

import math
from dataclasses import dataclass

import numpy as np

from fractalview.engine.plan import Plan
from fractalview.engine.sweep import Sweeper
from fractalview.kernels.iteration import iteration_program
from fractalview.progress import Progress, Work
from fractalview.scene import MOST_ITERATIONS, CountRange, Size

SIZE = Size(64, 48)
SAMPLES = SIZE.width * SIZE.height
LEAST_LIMIT = 10_000
# Finer detail than the sample meets is slower still. Room for it costs little while few pixels are undecided.
MARGIN, COSTLY_MARGIN = 16, 2
PATIENCE = 16  # undecided pixels go on to this many times the highest count that has escaped
MOST_ROUNDS = 150  # where nothing at all resolves: some 2^24 steps


@dataclass(frozen=True)
class Survey:
    escaped: np.ndarray  # the smooth counts, in order
    undecided: float  # the share of the sample
    reached: int  # the count that the undecided pixels have come to, or the last ones had

    @property
    def limit(self) -> int:
        margin = MARGIN if self.undecided < 0.01 else COSTLY_MARGIN
        needed = max(LEAST_LIMIT, margin * self.escaped[-1] if self.escaped.size else self.reached)
        decade = 10 ** int(math.log10(needed))
        return min(MOST_ITERATIONS, next(decade * step for step in (1, 2, 5, 10) if decade * step >= needed))

    @property
    def counts(self) -> CountRange:
        if not self.escaped.size:
            return CountRange(0.0, 16.0)
        low, middle = self.escaped[[self.escaped.size // 100, self.escaped.size // 2]]
        return CountRange(round(float(low), 4), round(max(float(middle - low), 4.0), 4))


def survey(sweeper: Sweeper, plan: Plan, limit: int, automatic: bool) -> Work[Survey]:
    """Iterate the sample to `limit`. If `automatic`, stop once going on no longer resolves it."""
    job = yield from sweeper.prepare(plan, plan.lattice.resampled(SIZE), limit)
    job["undecided"] = np.nan
    field, pool = sweeper.field.read(np.float64, SAMPLES), sweeper.pools[0]
    field[:] = np.nan
    reached = rounds = 0
    yield Progress("limit", 0.0)
    for left in pool.rounds(iteration_program(plan.variant), job, (0, 0, *SIZE)):
        if left and automatic:
            reached, rounds = int(pool.waiting(plan, left)["n"].min()), rounds + 1
            highest = field.max(where=np.isfinite(field), initial=0)
            if rounds > MOST_ROUNDS or (highest and reached > (PATIENCE if left > 1 else 1) * max(highest, 64)):
                break
        yield Progress("limit", 1 - float(np.isnan(field).mean()))
    else:
        reached = limit if np.isnan(field).any() else reached
    return Survey(np.sort(field[np.isfinite(field)]), float(np.isnan(field).mean()), reached)
