"""Direct steps that follow how far a pixel is from its neighbours, to tell afterwards whether they were accurate."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fractalview.lanes import Lanes, Scratch, constant, minimum, repeat
from fractalview.lanes.complexes import Complex

# Skips and the direct phase are chosen by delta. So a new |delta|^2, times this, must not be above the separation.
PARTED = 1 / 4


class Burst(NamedTuple):
    z: Complex
    separation: Lanes
    least_separation: Lanes  # on the way, as far as any overflow
    least_norm: Lanes  # of the values that it stepped from


def separated(separation: Lanes, norm: Lanes, degree: int) -> Lanes:
    """Times the squared derivative of a step from a z of this norm, apart from its constant factor."""
    return math.prod([norm] * (degree - 1), start=separation)


def burst_from(z: Complex, separation: Lanes, step: Callable[[Complex], Complex], degree: int, steps: int) -> Burst:
    one = constant(1, separation.dtype)
    # The growth is kept as its root of order degree - 1, which takes one product a step.
    run = Scratch(z=z, growth=one, least_growth=one, least_norm=z.norm)
    with repeat(constant(steps, np.int32)):
        norm = run.z.norm
        run.z, run.growth = step(run.z), run.growth * (norm * degree ** (2 / (degree - 1)))
        run.least_growth, run.least_norm = minimum(run.growth, run.least_growth), minimum(norm, run.least_norm)
    last, least = (separated(separation, growth, degree) for growth in (run.growth, run.least_growth))
    return Burst(run.z, last, least, run.least_norm)
