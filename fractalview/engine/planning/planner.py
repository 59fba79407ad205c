"""Choosing the cheapest way to compute a view rightly."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fractalview.deep.table import Demands
from fractalview.engine.planning import accuracy
from fractalview.engine.planning.accuracy import Real
from fractalview.engine.planning.grid import PixelGrid
from fractalview.engine.planning.interior import EVERYWHERE, InteriorTest, interior_test
from fractalview.engine.planning.multipliers import Samples, has_deep_passage, sample_deep_cycles, sample_shallow_cycles
from fractalview.engine.planning.passage import Passage, find_passage
from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.references import Reference, ReferenceCache
from fractalview.progress import Progress, Stage, Work
from fractalview.scene import Channels, Scene, Size

SKIPS_PAY_BELOW = -22  # log2 of the view's radius
LONGEST_OPTIONAL_ORBIT = 2**16  # where plain iteration is right, an orbit that runs on past this would not repay itself
QUICK_LIMIT = 10_000  # up to this, a shallow view is simply iterated; the benchmarks time their steps that way
PROBES = 2**16, 2**20  # lengths at which an orbit is asked whether it has met a slow passage


class DeviceProfile(NamedTuple):
    """All that planning needs to know of the processors."""

    narrowest: Real  # the first type to try for plain iteration
    preferred: Real  # for all else that it can do rightly

    @classmethod
    def of(cls, preferences: Iterable[Real]) -> "DeviceProfile":
        """For the processors that will draw. FRACTALVIEW_PRECISION overrides what they prefer."""
        forced = accuracy.forced_type()
        return cls(forced or np.float32, forced or (np.float32 if np.float32 in preferences else np.float64))


class _Shortcuts(NamedTuple):
    """What the cycles beside a view save its pixels."""

    interior: InteriorTest | None = None
    passage: Passage | None = None

    @property
    def suffice(self) -> bool:
        """Whether the view needs no reference, however deep it is."""
        return self.interior is EVERYWHERE or self.passage is not None


def make_plan(
    scene: Scene, size: Size, device: DeviceProfile, references: ReferenceCache, channels: Channels | None = None
) -> Work[Plan]:
    """The scene must have a limit. Unless told otherwise, the plan gathers the channels that its colouring needs."""
    formula, view, limit = scene.formula, scene.view, scene.iterations
    assert limit
    channels, centred = scene.colouring.channels if channels is None else channels, PixelGrid.of(view, size)
    types = device.narrowest, device.preferred
    direct = next((real for real in types if accuracy.resolves_directly(formula, centred, real)), None)
    shallow = centred.log_radius > SKIPS_PAY_BELOW
    searches = formula.recurrence.holomorphic and not formula.julia and (limit > QUICK_LIMIT or not shallow)

    def direct_plan(real: Real) -> Plan:
        references.release_table()
        return Plan(scene, centred, real, channels, (view.re, view.im), None, True, *shortcuts)

    samples = (yield from sample_shallow_cycles(scene, centred)) if searches else None
    shortcuts = yield from _shortcuts(samples, centred)
    if shortcuts.suffice:
        return direct_plan(np.float64 if shortcuts.passage else device.narrowest)
    if direct and shallow:
        return direct_plan(direct)
    yield Progress(Stage.ORBIT)
    reference = references.reference_for(formula, view, size)
    grid, longest = reference.grid(view, size), min(limit, LONGEST_OPTIONAL_ORBIT) if direct else limit
    if searches and not samples:
        shortcuts = yield from _shortcuts((yield from _deep_cycles(scene, reference, grid, longest)), centred)
        if shortcuts.suffice:
            return direct_plan(np.float64 if shortcuts.passage else device.narrowest)
    ended = yield from reference.extend(grid, longest)
    if direct and not ended:
        return direct_plan(direct)

    sensitivity = reference.sensitivity
    # In a folded minibrot, pixels wander until the limit, and gather errors that one period does not show.
    wanders = not formula.recurrence.holomorphic and reference.shows_minibrot(grid)
    holds = accuracy.holds_deltas(formula, grid, device.preferred, sensitivity) and not wanders
    real = device.preferred if holds else np.float64
    may_start_directly = accuracy.resolves_directly(formula, grid, real)
    if may_start_directly and shallow:  # having widened
        return direct_plan(real)
    deltas = (0.0, 0.0) if may_start_directly else accuracy.direct_deltas(formula, grid, real, sensitivity)
    demands = Demands(real, accuracy.skip_tolerance(grid, sensitivity), math.ceil(grid.log_radius), *deltas)
    yield Progress(Stage.TABLE)
    table = yield from references.table_for(reference, demands)
    return Plan(scene, grid, real, channels, reference.centre, table, ended, shortcuts.interior)


def _shortcuts(samples: Samples | None, grid: PixelGrid) -> Work[_Shortcuts]:
    if not samples:
        return _Shortcuts()
    interior = interior_test(samples, grid)
    return _Shortcuts(interior, None if interior is EVERYWHERE else (yield from find_passage(samples, grid)))


def _deep_cycles(scene: Scene, reference: Reference, grid: PixelGrid, longest: int) -> Work[Samples | None]:
    """Grow the reference until it shows a slow passage that is too deep for floats, and then search in big numbers."""
    for length in PROBES:
        yield from reference.extend(grid, min(length, longest))
        if has_deep_passage(scene, reference.sensitivity.amplification):
            return (yield from sample_deep_cycles(scene, grid.centred))
    return None
