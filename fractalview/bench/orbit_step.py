"""The time that one step of a reference orbit takes."""

import math
import time
from decimal import Decimal

from fractalview.deep.orbit import GUARD_BITS, SPARE_BITS, Orbit
from fractalview.progress import finish
from fractalview.scene import Formula

SIZES = (256, 1000, 3700, 20_000, 75_000, 175_000)  # in bits
# Beside a Siegel disc, the orbit neither escapes, nor repeats, nor comes to need fewer bits.
SIEGEL = Decimal("-0.390540870218400050669762600713"), Decimal("0.586787907346968751196714643055")
BIT_STEPS, FEWEST_STEPS = 2 * 10**7, 500


def step_seconds(bits: int) -> float:
    orbit = Orbit(Formula().recurrence, SIEGEL, GUARD_BITS + SPARE_BITS - bits)
    finish(orbit.extend(-math.inf, 2))
    first, start = orbit.steps, time.perf_counter()
    finish(orbit.extend(-math.inf, max(FEWEST_STEPS, BIT_STEPS // bits)))
    return (time.perf_counter() - start) / (orbit.steps - first)
