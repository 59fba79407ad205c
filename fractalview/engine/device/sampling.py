"""Iterating a sparse sample of a view, for as long as that tells more and is within the allowance."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from fractalview.engine.device.tiles import Tile
from fractalview.engine.device.workspace import Workspace
from fractalview.engine.planning.allowance import Allowance, in_slow_passage, may_double, stored_points
from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.planner import DeviceProfile, make_plan
from fractalview.engine.planning.references import Reference, ReferenceCache
from fractalview.engine.planning.survey import SURVEY_SIZE, Survey
from fractalview.errors import TooLargeError
from fractalview.kernels.iterate.records import TALLY
from fractalview.progress import Progress, Stage, Work
from fractalview.scene import MOST_ITERATIONS, Scene, Size

FIRST_ORBIT = 2**16  # the limit that an orbit is first computed to
ORBIT_GROWTH = 8  # of its stored points, from one sample to the next

# Work to do between rounds, given the survey so far and the plan that it follows. What it yields is passed on.
Meanwhile = Callable[[Survey, Plan], Iterable[Any]]


def take_survey(
    scene: Scene,
    size: Size,
    device: DeviceProfile,
    references: ReferenceCache,
    cpu: Workspace,
    effort: int,
    meanwhile: Meanwhile | None,
) -> Work[Survey]:
    """Always on the CPU: the sample is small, and every processor then gets the same limit and colours."""

    def plan_for(limit: int) -> Work[Plan]:
        return make_plan(replace(scene, iterations=limit), size, device, references, channels=())

    plan = yield from plan_for(scene.iterations or FIRST_ORBIT)
    if scene.iterations:
        return (yield from _sample(cpu, plan, None, meanwhile))
    reference = references.reference_for(scene.formula, scene.view, size) if plan.table else None

    def if_telling(survey: Survey, plan: Plan) -> Iterable[Any]:
        """While a deep place's orbit is still growing, a blank sample says nothing of the picture."""
        telling = plan.any_limit or survey.escaped.size or (reference and in_slow_passage(reference))
        return meanwhile(survey, plan) if meanwhile and telling else ()

    while True:
        plan = plan.with_limit(MOST_ITERATIONS) if plan.any_limit else plan
        survey = yield from _sample(cpu, plan, Allowance(plan, reference, effort), if_telling)
        cut_short = survey.reached >= plan.limit and survey.worth_more
        if plan.any_limit or survey.exhausted or not (cut_short or 2 * survey.highest > plan.limit):
            return survey
        assert reference
        yield from if_telling(survey, plan)
        try:
            if (limit := (yield from _lengthen(reference, plan))) == plan.limit:
                return replace(survey, exhausted=cut_short)
            plan = yield from plan_for(limit)
        except TooLargeError:
            if not survey.escaped.size:
                raise
            return replace(survey, exhausted=cut_short)


def _lengthen(reference: Reference, plan: Plan) -> Work[int]:
    """Double the limit until the orbits end, or have grown enough for another sample. Returns that limit."""
    limit, enough = plan.limit, ORBIT_GROWTH * min(stored_points(reference), plan.limit)
    while limit < MOST_ITERATIONS and min(stored_points(reference), limit) < enough:
        known = 2 * limit <= max(orbit.steps for orbit in reference.orbits)  # from an earlier view
        if not (known or may_double(reference)):
            break
        limit = min(2 * limit, MOST_ITERATIONS)
        yield Progress(Stage.ORBIT)
        if (yield from reference.extend(plan.grid, limit)):
            break
    return limit


def _sample(cpu: Workspace, plan: Plan, allowance: Allowance | None, meanwhile: Meanwhile | None) -> Work[Survey]:
    """Iterate to the plan's limit. With an allowance, stop once it is spent or going on resolves nothing."""
    cpu.field.reserve(SURVEY_SIZE, ())
    args = yield from cpu.scheduler.arguments(plan, plan.grid.resampled(SURVEY_SIZE), 0, cpu.field)
    # On the CPU these arrays are the kernel's own memory.
    counts, tallies = cpu.field.read_counts().ravel(), np.zeros(SURVEY_SIZE.pixels, TALLY)
    counts[:], args["undecided"], args["tallies"] = np.nan, np.nan, cpu.backend.buffer().write(tallies)
    pool, tile, reached, budget = cpu.scheduler.pools[0], Tile(0, 0, *SURVEY_SIZE), 0, cpu.backend.first_budget

    def so_far() -> Survey:
        escaped = np.sort(counts[np.isfinite(counts)])
        return Survey(plan.scene.formula, plan.limit, escaped, reached, tallies, np.isnan(counts))

    yield Progress(Stage.LIMIT)
    pool.prepare(plan.variant, args, tile, pauses=True)
    for left in pool.slices(tile):
        if left and (allowance or meanwhile):
            waiting, budget = pool.waiting(), min(2 * budget, cpu.backend.most_budget)
            reached = int(waiting["n"].min())
            survey = so_far()
            if allowance and not survey.worth_more:
                return survey
            if allowance and not allowance.spend(waiting["phase"], budget, survey):
                return replace(survey, exhausted=True)
            if meanwhile:
                yield from meanwhile(survey, plan)
        yield Progress(Stage.LIMIT, np.count_nonzero(~np.isnan(counts)) / counts.size)
    reached = plan.limit if np.isnan(counts).any() else reached
    return so_far()
