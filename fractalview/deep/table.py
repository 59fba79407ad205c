"""Orbits and their skips, laid out as the kernel reads them."""

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from fractalview.deep.merging import SkipRule, modulus, single_step
from fractalview.deep.points import POINT, power_of_two, z_of
from fractalview.deep.skips import find_skips
from fractalview.formula.catalogue import recurrence_of
from fractalview.formula.expression import Fold
from fractalview.formula.recurrence import Recurrence
from fractalview.jit import compiled
from fractalview.kernels.iterate.table_layout import NO_JUMP, crease_record, point_record, skip_record
from fractalview.progress import Progress, Stage, Work, finish

SLICE_POINTS = 250_000
LOST_BITS = 2**29 - 1  # of a float64, on becoming a float32
DITHERS = 405_271_861, 305_930_677  # odd, and near LOST_BITS times irrationals, so that their multiples spread evenly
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


def build_table(
    recurrence: Recurrence, julia: bool, orbits: list[np.ndarray], demands: Demands, slow: bool = False
) -> Work[SkipTable]:
    """The critical orbit comes first. Pixels start on the last. `slow` says that deltas grow slowly along them."""
    form = recurrence.form
    real, tolerance, log_radius, safe_delta, least_delta = demands
    rule = SkipRule(form.power, form.folds, math.sqrt(tolerance), log_radius)
    complex_ = np.result_type(real, np.complex64)
    starts = np.cumsum([0] + [orbit.size for orbit in orbits]).tolist()
    copies = min(MOST_COPIES, max(1, MOST_COPIED_POINTS // starts[-1])) if slow and real is np.float32 else 1
    points, plain = np.zeros(starts[-1], point_record(complex_)), np.empty((copies, starts[-1]), complex_)
    has_creases = any(fold & Fold.ABS for fold in form.folds)
    creases = np.empty(starts[-1] if has_creases else 1, crease_record(real))
    found = [single_step(julia)]
    for orbit, start in zip(orbits, starts, strict=False):
        found.append((yield from find_skips(orbit, rule, julia)))
        found[-1]["start"] += start
        for first in reversed(range(0, orbit.size, SLICE_POINTS)):
            records = orbit[first : first + SLICE_POINTS]
            part = slice(start + first, start + first + records.size)
            fill_points(records, points[part], plain, part.start, form.power, safe_delta, least_delta)
            if has_creases:
                creases[part] = records
            yield Progress(Stage.TABLE, 1.0)
    terms = np.concatenate(found)
    arrays = {
        "orbit": plain,
        "points": points,
        "creases": creases,
        "choices": _lay_out_choices(terms, points),
        "skips": _as_skips(terms, complex_),
    }
    points["next_jump"] = NO_JUMP
    arguments = {
        "minibrot": _minibrot(terms, orbits[0], log_radius),
        "safe_norm": safe_delta**2,
        "log_radius": log_radius,
        "first_m": starts[-2],
        "last_m": (starts[1] - 1, starts[-1] - 1),
        "orbit_size": plain.size,
        "first_jump": NO_JUMP,
    }
    return SkipTable(arrays, arguments, demands)


@functools.cache
def compile_builder(real: np.dtype) -> None:
    """By building a table of nothing, so that the first real one is not blamed for the wait."""
    finish(
        build_table(recurrence_of("mandelbrot", 2), False, [np.zeros(2, POINT)], Demands(real.type, 1.0, 0, 0.0, 0.0))
    )


def _minibrot(terms: np.ndarray, orbit: np.ndarray, log_radius: int) -> tuple[complex, complex]:
    """At power 2, a skip over the whole orbit takes u = a z to u^2 + c'. This is c' at d = 0, and its slope."""
    z, exponent = z_of(orbit[-1])
    for skip in terms[(terms["start"] == 0) & (terms["length"] == orbit.size - 1)]:
        a, scale = complex(skip["a"]), int(skip["exponent"])
        visible = scale + exponent < 10 and 2 * scale + log_radius < 10
        if visible and skip["size"] + 2 * scale >= 2:
            return a * z * 2.0 ** int(scale + exponent), a * a * complex(skip["kappa"]) * 2.0 ** (
                2 * scale + log_radius
            )
    return NO_MINIBROT


@compiled
def fill_points(
    records: np.ndarray, points: np.ndarray, plain: np.ndarray, first: int, power: int, safe: float, least: float
) -> None:
    """Backwards, since the delta that is enough at one point follows from what is enough at the next."""
    enough, copies, dithers = safe, plain.shape[0], plain.itemsize == 8
    for m in range(records.size - 1, -1, -1):
        z, exponent = z_of(records[m])
        point = points[m]
        unit, rounded = power_of_two(exponent), z
        for copy in range(copies - 1, -1, -1):
            if dithers:
                shift = copy * ((LOST_BITS + 1) // copies)
                rounded = complex(_dithered(z.real, m * DITHERS[0] + shift), _dithered(z.imag, m * DITHERS[1] + shift))
            plain[copy, first + m] = rounded * unit
        point["z"], point["exponent"] = rounded, exponent
        size = modulus(plain[0, first + m])
        near_zero = size <= safe or m == records.size - 1
        enough = safe if near_zero else min(safe, max(least, enough / (power * size ** (power - 1))))
        point["direct_from"] = enough * enough


@register_jitable
def _dithered(part: float, dither: int) -> float:
    """As a float32, rounded up or down in due proportion. On a cycle, rounding to nearest would err always one way."""
    return np.int64((np.float64(part).view(np.int64) + (dither & LOST_BITS)) & ~LOST_BITS).view(np.float64)


def _lay_out_choices(terms: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Give each anchor a choice for every size of delta, naming the longest skip that holds for it.

    Every anchor's first choice is skip 0, the single step. Other points share a list of only that.
    """
    order = 1 + np.argsort(terms["start"][1:], kind="stable")
    start, size = terms["start"][order], terms["size"][order]
    anchors, firsts, counts = np.unique(start, return_index=True, return_counts=True)
    spans = np.append(-np.diff(size), 1)[: size.size]
    spans[firsts + counts - 1] = 1
    ends = 1 + np.cumsum(np.insert(spans, firsts, 1))
    bases = ends[firsts + np.arange(firsts.size)] - 1
    tops = bases + 1 + size[firsts]
    points["choices"][anchors] = np.column_stack([tops, bases, tops - size[firsts + counts - 1]])
    choices = np.repeat(np.insert(order, firsts, 0), np.insert(spans, firsts, 1))
    return np.append(0, choices).astype(np.int32)


def _as_skips(terms: np.ndarray, complex_: np.dtype) -> np.ndarray:
    """The kernel takes f and g already multiplied by a."""
    skips = np.zeros(terms.size, skip_record(complex_))
    skips["end"] = terms["start"] + terms["length"]
    for name in set(skips.dtype.names or ()) - {"end"}:
        skips[name] = terms[name] * terms["a"] if name in ("f", "g", "g_bar") else terms[name]
    return skips
