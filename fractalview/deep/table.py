"""Orbits and their skips, laid out as the kernel reads them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fractalview.deep.layout import Layout, write_points, write_skips
from fractalview.deep.orbit import Orbit
from fractalview.deep.points import has_creases
from fractalview.deep.renormalisation import Rule, expand, renormalise
from fractalview.deep.skips import find_skips, joined, scan
from fractalview.formula.recurrence import Recurrence
from fractalview.kernels.accumulators.protocol import JUMP
from fractalview.kernels.iterate.table_layout import NO_JUMP, crease_record, point_record, skip_record
from fractalview.progress import Progress, Stage, Work

SLICE_POINTS = 250_000
# A pixel that often rebases uses the same few points again and again, so their rounding errors would add up like one in
# c. Where delta grows slowly in float32, it therefore takes turns among copies of the orbit, whose errors cancel.
MOST_COPIES, MOST_COPIED_POINTS = 16, 2**20
NO_MINIBROT = (4 + 0j, 0j)


class Demands(NamedTuple):
    """What a view asks of a table."""

    real: type[np.floating]
    tolerance: float  # a skip's relative error
    log_radius: int  # log2 of the largest d
    safe_delta: float  # from this size on, plain iteration of z is right whatever lies ahead
    least_delta: float  # and from this one, if the orbit will not pass near 0 before delta has reached the other

    def with_room(self, sideways: bool) -> "Demands":
        """Stricter ones, which go on covering a view that zooms. Room to move sideways can make pixels much slower."""
        roomy = Demands(self.real, self.tolerance / 4, self.log_radius, 2 * self.safe_delta, 4 * self.least_delta)
        return (roomy if sideways else self)._replace(log_radius=self.log_radius + 4)

    def cover(self, other: "Demands") -> bool:
        """Whether a table that meets these serves the other's view, and is not much slower than its own."""
        return (
            self.real == other.real
            and other.tolerance / 16 <= self.tolerance <= other.tolerance
            and other.log_radius <= self.log_radius <= other.log_radius + 8
            and other.safe_delta <= self.safe_delta <= other.safe_delta * 16
            and other.least_delta <= self.least_delta
        )


@dataclass(frozen=True, eq=False)
class SkipTable:
    arrays: dict[str, np.ndarray]  # by their names among the kernel's arguments
    arguments: dict[str, Any]  # and the numbers that go with them
    demands: Demands
    jumps: np.ndarray  # for accumulators


def build_table(
    recurrence: Recurrence, julia: bool, orbits: list[Orbit], demands: Demands, slow: bool = False
) -> Work[SkipTable]:
    """The critical orbit comes first. Pixels start on the last. `slow` says that deltas grow slowly along them."""
    form, layout = recurrence.form, Layout(recurrence.form, demands.real)
    taken = [(orbit.points, orbit.approaches["m"].copy()) for orbit in orbits]  # the orbits may grow meanwhile
    jumps = _jumps_of(orbits[0])
    for function, variant in (scan, form), (write_points, layout), (write_skips, layout), (expand, form.power):
        yield from function.load(variant)
    yield Progress(Stage.TABLE)
    total = sum(orbit.size for orbit, _ in taken)
    copies = min(MOST_COPIES, max(1, MOST_COPIED_POINTS // total)) if slow and demands.real is np.float32 else 1
    points, plain = np.empty(total, point_record(layout.complex)), np.empty((copies, total), layout.complex)
    creases = np.empty(total if has_creases(form) else 1, crease_record(demands.real))
    start, found, deltas = 0, [], (demands.safe_delta**2, demands.least_delta**2)
    for orbit, approaches in taken:
        found.append((yield from find_skips(form, orbit, approaches, julia, demands.tolerance, demands.log_radius)))
        if start:
            found[-1]["start"] += start
            found[-1]["end"] += start
        next_jump = NO_JUMP
        for first in reversed(range(0, orbit.size, SLICE_POINTS)):
            part = orbit[first : first + SLICE_POINTS]
            write_points(
                layout, part, points, plain, creases, start + first, part.size, total, copies, next_jump, *deltas
            )
            next_jump = int(points["next_jump"][start + first])
            yield Progress(Stage.TABLE, 1.0)
        start += orbit.size
    terms = joined(found)
    skips, choices = _lay_out_skips(layout, terms, points, julia, demands.log_radius)
    arrays = {"orbit": plain, "points": points, "creases": creases, "choices": choices, "skips": skips}
    rule = Rule(form.power, demands.real, demands.tolerance, demands.log_radius)
    arrays["minibrots"] = renormalise(rule, terms if recurrence.holomorphic else terms[:0], arrays)
    arguments = {
        "minibrot": _minibrot(terms, taken[0][0], demands.log_radius),
        "safe_norm": deltas[0],
        "least_norm": deltas[1],
        "log_radius": demands.log_radius,
        "first_m": total - taken[-1][0].size,
        "last_m": (taken[0][0].size - 1, total - 1),
        "orbit_size": plain.size,
        "first_jump": points["next_jump"][0],
    }
    return SkipTable(arrays, arguments, demands, jumps)


def _jumps_of(orbit: Orbit) -> np.ndarray:
    taken = orbit.points["jump"][:-1]
    starts = np.flatnonzero(taken) if orbit.steps > orbit.last else taken[:0]
    jumps, approaches = np.empty(starts.size, JUMP), orbit.approaches
    jumps["start"], jumps["approach"] = starts, approaches["m"][taken[starts]]
    jumps["steps"] = approaches["sums"]["steps"][taken[starts]]
    return jumps


def _lay_out_skips(
    layout: Layout, terms: np.ndarray, points: np.ndarray, julia: bool, log_radius: int
) -> tuple[np.ndarray, np.ndarray]:
    order = terms["start"].argsort(kind="stable")
    starts, sizes = terms["start"][order], terms["size"][order]
    drops = (sizes[:-1] - sizes[1:])[starts[:-1] == starts[1:]]
    choices = np.zeros(1 + 2 * (order.size - drops.size) + drops[drops > 0].sum(), np.int32)
    skips = np.empty(1 + order.size, skip_record(layout.complex))
    write_skips(layout, terms, order, points, skips, choices, order.size, float(not julia), log_radius)
    return skips, choices


def _minibrot(terms: np.ndarray, orbit: np.ndarray, log_radius: int) -> tuple[complex, complex]:
    """At power 2, a skip over the whole orbit takes u = a z to u^2 + c'. This is c' at d = 0, and its slope."""
    z, exponent = complex(orbit["z"][-1]), int(orbit["exponent"][-1])
    for index in np.flatnonzero(terms["end"] - terms["start"] == orbit.size - 1):
        skip = terms[index]
        a, scale = complex(skip["a"]), int(skip["exponent"])
        visible = scale + exponent < 10 and 2 * scale + log_radius < 10
        if visible and skip["size"] + 2 * scale >= 2:
            return a * z * 2.0 ** (scale + exponent), a * a * complex(skip["kappa"]) * 2.0 ** (2 * scale + log_radius)
    return NO_MINIBROT
