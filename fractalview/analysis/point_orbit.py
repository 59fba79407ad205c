"""The orbit of one point of a picture."""

import math
from dataclasses import dataclass

from fractalview.deep.orbit import Orbit
from fractalview.deep.points import plain_values
from fractalview.progress import Work
from fractalview.scene import Formula, View
from fractalview.scene.decimals import split_binary

MOST_STEPS, DRAWN_STEPS = 100_000, 100
PIXEL_BITS = 12  # from the picture's height to below its pixels
FARTHEST = 100


@dataclass(frozen=True)
class OrbitPath:
    segments: list[list[complex]]  # the start and the end of the orbit, without its middle if it is long
    outcome: str


def orbit_path(formula: Formula, view: View, offset: complex) -> Work[OrbitPath]:
    point, log_gap = view.point_at(offset), split_binary(view.height)[1] - PIXEL_BITS
    c, start = (formula.julia, point) if formula.julia else (point, None)
    orbit = Orbit(formula.recurrence, c, log_gap, start, least_margin=math.inf)
    yield from orbit.extend(-math.inf, MOST_STEPS)
    points = orbit.points[0 if formula.julia else 1 :]  # so that it starts at the point itself
    parts = [points] if len(points) <= 2 * DRAWN_STEPS else [points[:DRAWN_STEPS], points[-DRAWN_STEPS:]]
    segments = [plain_values(part).tolist() for part in parts]
    if abs(segments[-1][-1]) < formula.recurrence.ending.radius:
        outcome = "Settles on a cycle" if orbit.last < MOST_STEPS else f"Stays for {MOST_STEPS:,} steps"
        return OrbitPath(segments, outcome)
    return OrbitPath([[z for z in part if abs(z) < FARTHEST] for part in segments], f"Escapes at step {orbit.last:,}")
