"""The orbits that a deep view's pixels follow, and keeping them from one view to the next."""

import math

from fractalview.deep.jumps import LEAST_MARGIN, LEAST_SHEARED_MARGIN
from fractalview.deep.orbit import Orbit
from fractalview.deep.sensitivity import Sensitivity
from fractalview.deep.table import Demands, SkipTable, build_table
from fractalview.engine.planning.accuracy import HUNDREDTH
from fractalview.engine.planning.critical_orbit import study_critical_orbit
from fractalview.engine.planning.grid import PixelGrid
from fractalview.progress import Work
from fractalview.scene import Formula, Size, View

# How many picture heights the view may move. Far pixels are slower, so a cheap orbit is soon replaced.
NEAR, FAR = 1.5, 1000.0
CHEAP_NANOSECONDS = 50e6
CHEAP_POINTS = 2**16  # a table for so few is built in less time than a stricter one would waste
SLOW_ROUNDINGS = 200
MOST_STRETCH = 1000  # of a skewed view that the shortest jumps leave right
RADIUS_STEP = 4  # a video's table serves for so many doublings of the zoom


class Reference:
    """The orbit of a view's centre and, in a Julia set, that of 0. They grow as views need more of them."""

    def __init__(self, formula: Formula, view: View, size: Size) -> None:
        self.formula, self.centre = formula, (view.re, view.im)
        self._least_margin = _least_margin(formula, view)
        c, start = (formula.julia, self.centre) if formula.julia else (self.centre, None)
        self.centre_orbit = Orbit(
            formula.recurrence, c, PixelGrid.of(view, size).log_gap, start, least_margin=self._least_margin
        )
        self._critical: Orbit | None = None  # where a Julia set's pixels go when they are rebased

    @property
    def orbits(self) -> list[Orbit]:
        return [self._critical, self.centre_orbit] if self._critical else [self.centre_orbit]

    @property
    def sensitivity(self) -> Sensitivity:
        # A Julia set's orbits can end before a slow passage that its pixels go on to meet.
        seed = Sensitivity(study_critical_orbit(self.formula).amplification) if self.formula.julia else Sensitivity()
        return Sensitivity(*map(max, seed, *(orbit.sensitivity for orbit in self.orbits)))

    def grid(self, view: View, size: Size) -> PixelGrid:
        return PixelGrid.of(view, size, view.offset_of(*self.centre))

    def shows_minibrot(self, grid: PixelGrid) -> bool:
        """Whether the orbit has ended at the nucleus of one that is wider than a pixel."""
        log_size = self.centre_orbit.minibrot_log_size(grid.log_gap + math.log2(grid.span))
        return not self.formula.julia and log_size > grid.log_gap

    def serves(self, formula: Formula, view: View, size: Size) -> bool:
        return (
            formula == self.formula
            and abs(view.offset_of(*self.centre)) < (NEAR if self.centre_orbit.nanoseconds < CHEAP_NANOSECONDS else FAR)
            and self.centre_orbit.resolves(PixelGrid.of(view, size).log_gap, _least_margin(formula, view))
        )

    def extend(self, grid: PixelGrid, limit: int) -> Work[bool]:
        """As far as these pixels can need, which is one step past the limit. Says whether they now serve any limit."""
        formula, log_radius = self.formula, grid.log_gap + math.log2(grid.span)
        yield from self.centre_orbit.extend(log_radius, limit + 1)
        if not formula.julia:
            return self.centre_orbit.ended(log_radius)
        # Pixels are rebased near some Z, so they are then at least a span's share of its size apart.
        # One may lie on 0 itself, and a hundredth of a pixel from there must still be told from it.
        rebased_gap = max(grid.log_gap, self.centre_orbit.least_log_size - math.log2(4 * grid.span))
        log_gap = formula.degree * (rebased_gap + math.log2(HUNDREDTH))
        if self._critical is None or not self._critical.resolves(log_gap):
            self._critical = Orbit(
                formula.recurrence, formula.julia, log_gap, differs_in_c=False, least_margin=self._least_margin
            )
        rebased_radius = log_gap + math.log2(grid.span)
        yield from self._critical.extend(rebased_radius, limit + 1)
        return self.centre_orbit.ended(log_radius) and self._critical.ended(rebased_radius)


def _least_margin(formula: Formula, view: View) -> float:
    return LEAST_MARGIN if formula.recurrence.holomorphic and view.skew.stretch < MOST_STRETCH else LEAST_SHEARED_MARGIN


class ReferenceCache:
    """The last reference and skip table, for as long as they serve. What a plan owes to earlier ones is all in here.

    Work that is interleaved on one thread may share a cache.
    """

    def __init__(self) -> None:
        self.reference: Reference | None = None
        self._table: SkipTable | None = None
        self._lengths: dict[Orbit, int] = {}  # of the orbits that the table was built from

    def reference_for(self, formula: Formula, view: View, size: Size) -> Reference:
        if not (self.reference and self.reference.serves(formula, view, size)):
            self.release_table()
            self.reference = Reference(formula, view, size)
        return self.reference

    def table_for(self, reference: Reference, demands: Demands) -> Work[SkipTable]:
        lengths = {orbit: orbit.last for orbit in reference.orbits}
        old = self._table.demands if self._table and self._lengths == lengths else None
        demands = self._demands_to_meet(demands, old, sum(lengths.values()) + len(lengths))
        if not self._table or demands != old:
            self.release_table()  # so that two need not fit at once
            formula = reference.formula
            slow = reference.sensitivity.roundings > SLOW_ROUNDINGS
            self._table = yield from build_table(formula.recurrence, bool(formula.julia), list(lengths), demands, slow)
            self._lengths = lengths
        return self._table

    def release_table(self) -> None:
        self._table, self._lengths = None, {}

    def _demands_to_meet(self, demands: Demands, old: Demands | None, points: int) -> Demands:
        """The old ones, if they will do. A view that has outgrown them is moving, so its new table gets room."""
        if not old or old.real != demands.real:
            return demands
        cheap = points < CHEAP_POINTS
        if old.cover(demands) and not (cheap and old.tolerance < demands.tolerance / 1.5):
            return old
        return demands.with_room(sideways=not cheap and old.tolerance > demands.tolerance)


class FixedReferences(ReferenceCache):
    """For a video, which may resume anywhere: a view's plan does not depend on which were planned before it.

    That holds once the references have grown as far as every view needs.
    """

    def __init__(self, references: list[Reference]) -> None:
        super().__init__()
        self._references = references

    def reference_for(self, formula: Formula, view: View, size: Size) -> Reference:
        serving = (reference for reference in self._references if reference.serves(formula, view, size))
        return next(serving, None) or Reference(formula, view, size)

    def _demands_to_meet(self, demands: Demands, old: Demands | None, points: int) -> Demands:
        return demands._replace(log_radius=demands.log_radius + -demands.log_radius % RADIUS_STEP)
