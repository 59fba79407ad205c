"""Choosing the cheapest way to compute a view rightly."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from fractalview.deep.table import Demands, SkipTable
from fractalview.engine import accuracy
from fractalview.engine.lattice import Lattice
from fractalview.engine.reference import Reference
from fractalview.kernels.iteration import iteration_program
from fractalview.kernels.records import ESCAPE_RADIUS, Variant
from fractalview.progress import Progress, Work
from fractalview.scene import Formula, Size, View

SKIPS_PAY_BELOW = -22  # log2 of the view's radius
CYCLE_PIXELS = 2.0**-10  # an orbit that returns this closely belongs to a point of the set this close to the pixel


@dataclass(frozen=True)
class Plan:
    variant: Variant
    lattice: Lattice
    limit: int
    origin: complex
    seed: complex
    cycle_gap: float
    table: SkipTable | None = None
    any_limit: bool = True  # whether it would hold for a higher one

    @property
    def precision(self) -> str:
        return np.dtype(self.variant.real).name

    def job(self) -> np.ndarray:
        """The arguments that do not depend on the processor."""
        job, lattice = np.zeros(1, iteration_program(self.variant).job), self.lattice
        job["middle"], job["width"] = complex(lattice.size.width - 1, lattice.size.height - 1) / 2, lattice.size.width
        job["across"], job["down"], job["shift"] = lattice.across, lattice.down, lattice.shift
        job["scale"], job["stride"], job["origin"], job["seed"] = lattice.scale, 1, self.origin, self.seed
        job["limit"], job["undecided"], job["cycle_gap"] = self.limit, np.inf, self.cycle_gap**2
        job["highest"] = self.limit - math.log(math.log(ESCAPE_RADIUS), self.variant.power)
        if self.table:
            job["first_m"], job["last_m"], job["radius"] = (
                self.table.first_m,
                self.table.last_m,
                self.table.demands.radius,
            )
            job["minibrot"], job["return_gap"] = self.table.minibrot, (self.table.demands.tolerance / 2) ** 2
            job["direct_from"] = self.table.demands.safe_delta**2
        return job


class Planner:
    """It keeps its reference orbit from one view to the next."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._reference: Reference | None = None

    def forget(self) -> None:
        self._reference = None

    def plan(
        self, formula: Formula, view: View, size: Size, limit: int, preferred: accuracy.Real, gradients: bool
    ) -> Work[Plan]:
        forced = accuracy.forced_type()
        preferred, lattice = forced or preferred, Lattice.of(view, size)
        seed = _rough(formula.julia or (Decimal(0), Decimal(0)))

        def variant(real: accuracy.Real, perturbed: bool) -> Variant:
            return Variant(formula.name, formula.power, formula.julia is not None, real, perturbed, gradients)

        for real in dict.fromkeys((forced or np.float32, preferred)):
            if lattice.radius > SKIPS_PAY_BELOW and accuracy.resolves_directly(formula, lattice, real):
                cycle_gap = 2**lattice.grain * CYCLE_PIXELS
                return Plan(variant(real, False), lattice, limit, _rough((view.re, view.im)), seed, cycle_gap)

        if not (self._reference and self._reference.serves(formula, view, size)):
            yield Progress("compile", 0.0)
            self._reference = None
            self._reference = Reference(formula, view, size)
        reference = self._reference
        lattice = reference.lattice(view, size)
        yield Progress("orbit", 0.0)
        yield from reference.extend(lattice, limit, self._threads)
        holds = accuracy.holds_deltas(formula, lattice, preferred, reference.roundings, reference.squeeze)
        real = preferred if holds else np.float64

        if accuracy.resolves_directly(formula, lattice, real):
            safe = least = 0.0
        else:
            safe, least = accuracy.direct_deltas(formula, lattice, real, reference.squeeze)
        yield Progress("table", 0.0)
        demands = Demands(real, accuracy.skip_tolerance(lattice), math.ceil(lattice.radius), safe, least)
        table = yield from reference.table(demands)
        cycle_gap = max(2**lattice.grain, float(np.finfo(real).eps)) * CYCLE_PIXELS
        return Plan(
            variant(real, True), lattice, limit, _rough(reference.centre), seed, cycle_gap, table, reference.ended
        )


def _rough(point: tuple[Decimal, Decimal]) -> complex:
    return complex(*map(float, point))
