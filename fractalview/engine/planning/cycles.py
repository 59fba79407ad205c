"""The attracting or nearly neutral cycle of z^power + c beside a view, and the cycle that meets it at a neck or a cusp.

The same code runs in Python's floats and in big ones. docs/interior.md explains it.
"""

import cmath
import functools
import math
from typing import Any, NamedTuple

import gmpy2

from fractalview.progress import Progress, Slices, Stage, Work, finish

Number = Any  # a complex, or a big one

MOST_PERIOD = 2**13  # the work is done in Python, and past this would cost more than it saves
MOST_FLOAT_PERIOD = 256
MOST_PETALS = 64
MOST_ROUNDS = 48
SLICE_STEPS = 64
NEAR_ROOT = 0.5  # |log multiplier| of a satellite whose root is near enough to look for it
SLOW_ROOT = 2 * math.pi / 2048  # and of one that orbits take 2,048 periods to pass
WIDEST_SPREAD = 0.5  # of a log multiplier over a view; in a wider one most pixels settle soon
# Floats serve until the orbit's derivative reaches the first, and give log multipliers to within the second.
MOST_FLOAT_GROWTH, FLOAT_ERROR = 1e4, 1e-6
FLOAT_CUSP_ERROR = 1e-3  # where two cycles nearly meet, a rounding moves them by its square root


class Cycle(NamedTuple):
    z: Number  # its point nearest to 0
    period: int
    multiplier: Number

    @property
    def log_modulus(self) -> float:
        """Of the multiplier. It is negative if the cycle attracts."""
        return math.log(max(float(abs(self.multiplier)), 1e-300))


class Pair(NamedTuple):
    """At a neck, the satellite has `petals` times the parent's period. At a cusp the two are alike, with one petal."""

    parent: Cycle
    satellite: Cycle | None = None
    petals: int = 1
    turns: int = 0  # the parent's multiplier is near e^(2 pi i turns / petals)


class Map(NamedTuple):
    """z^power + c. Multipliers are found to within the tolerance."""

    power: int
    c: Number
    tolerance: Any

    def advanced(self, z: Number) -> Number:
        return math.prod([z] * (self.power - 1), start=z) + self.c

    def image(self, z: Number, steps: int) -> Work[Number]:
        for step in range(1, steps + 1):
            z = self.advanced(z)
            if step % SLICE_STEPS == 0:
                yield Progress(Stage.ORBIT)
        return z

    def iterate(self, z: Number, steps: int) -> Work[tuple[Number, Number, Number]]:
        """z after these steps, and its first and second derivatives."""
        power, c, slope, bend = self.power, self.c, 1, 0
        for step in range(1, steps + 1):
            upper, curving = z, slope * slope
            for _ in range(power - 2):
                upper, curving = upper * z, curving * z
            bend = power * (upper * bend + (power - 1) * curving)
            z, slope = upper * z + c, power * (upper * slope)
            if step % SLICE_STEPS == 0:
                yield Progress(Stage.ORBIT)
        return z, slope, bend

    def cycle_near(self, z: Number, period: int) -> Work[Cycle | None]:
        """By Cauchy's method, which is Newton's with a parabola for the tangent, and so is quick at a cusp too."""
        change = math.inf  # in the multiplier
        for _ in range(MOST_ROUNDS):
            after, slope, bend = yield from self.iterate(z, period)
            if not _size(after) < 4:
                return None
            root = _sqrt((slope - 1) * (slope - 1) - 2 * bend * (after - z))
            divisor = max(1 - slope + root, 1 - slope - root, key=_size)
            step = 2 * (after - z) / divisor if divisor != 0 else 0
            z, before, change = z + step, change, _size(step * bend)
            stalled = isinstance(self.c, complex) and before <= change < FLOAT_CUSP_ERROR
            if stalled or change * change < self.tolerance * min(1, _size(root) + self.tolerance):
                return Cycle(z, period, slope + step * bend)
        return None

    def pair_near(self, old: Pair) -> Work[Pair | None]:
        """The cycles that those of a nearby c have become."""
        parent = yield from self.cycle_near(old.parent.z, old.parent.period)
        if not (parent and old.satellite):
            return parent and Pair(parent)
        satellite = yield from self.satellite_of(parent, old.petals, old.satellite.z - old.parent.z)
        return old._replace(parent=parent, satellite=satellite) if satellite else Pair(parent)

    def satellite_of(self, parent: Cycle, petals: int, offset: Number) -> Work[Cycle | None]:
        """`offset` is from the parent to any point of a petal. One at offset w moves by about w (rate + a w^petals)."""
        period, rate = parent.period * petals, math.prod([parent.multiplier] * petals) - 1
        for _ in range(3):
            after = yield from self.image(parent.z + offset, period)
            nonlinear = (after - parent.z) / offset - 1 - rate if offset != 0 else 0
            if not (_size(after) < 4 and nonlinear != 0):
                return None
            offset *= (-rate / nonlinear) ** (1 / petals)
        found = yield from self.cycle_near(parent.z + offset, period)
        return found if found and _size(found.z - parent.z - offset) < _size(offset) / 2 else None


def find_pair(step: Map, radius: Any, most_period: int) -> Work[Pair | None]:
    """The first whose component a view of this radius may touch, or whose root makes its orbits slow.

    A component's period is one at which the orbit of 0 comes nearer to 0 than ever, while its derivative is small.
    """
    rough = isinstance(step.c, complex)
    z, growth, nearest = step.c, 1.0, math.inf
    most_growth = min(MOST_FLOAT_GROWTH, 4 / max(radius, 1e-300)) if rough else 4 / radius
    for period in range(1, most_period + 1):
        size = abs(z if rough else gmpy2.mpc(z, 53))
        growth *= step.power * size ** (step.power - 1)
        if size < nearest:
            nearest = size
            if growth < 4 * step.power and (cycle := (yield from step.cycle_near(z, period))):
                pair = yield from _pair_of_use(step, cycle, radius, FLOAT_ERROR * rough)
                if pair or cycle.log_modulus < 0:
                    return pair
        if size > 2 or growth > most_growth:
            break
        z = step.advanced(z)
        if period % SLICE_STEPS == 0:
            yield Progress(Stage.ORBIT)
    return None


@functools.lru_cache(maxsize=8)
def find_pair_in_floats(power: int, c: complex, radius: float) -> Pair | None:
    return finish(find_pair(Map(power, c, FLOAT_ERROR), radius, MOST_FLOAT_PERIOD))


def early_weights(power: int, c: complex) -> float:
    """The sum of 1 / |derivative| along the part of the orbit of 0 that a search in floats sees."""
    z, growth, total = c, 1.0, 1.0
    for _ in range(MOST_FLOAT_PERIOD):
        growth *= power * abs(z) ** (power - 1)
        if abs(z) > 2 or not 0 < growth < MOST_FLOAT_GROWTH:
            break
        z, total = z**power + c, total + 1 / growth
    return total


def with_bits(work: Work[Any], bits: int) -> Work[Any]:
    """Each slice works to so many bits. Between them, the thread's other work has its own precision."""
    with Slices(work) as slices:
        steps = iter(slices)
        while True:
            with gmpy2.context(precision=bits):
                progress = next(steps, None)
            if progress is None:
                return slices.result
            yield progress


def _pair_of_use(step: Map, parent: Cycle, radius: Any, error: float) -> Work[Pair | None]:
    if parent.log_modulus > NEAR_ROOT:
        return None
    moved = yield from step._replace(c=step.c + radius).cycle_near(parent.z, parent.period)
    if not moved or _size(moved.multiplier - parent.multiplier) >= WIDEST_SPREAD * _size(parent.multiplier):
        return None
    spread = float(_size(moved.multiplier / parent.multiplier - 1))
    touches = parent.log_modulus < 2 * spread + error
    distance, petals, turns = _nearest_root(parent, spread)
    if distance < SLOW_ROOT:  # floats may not tell the two apart, so 0 stands for the satellite: it is in a petal
        return Pair(parent, Cycle(0, parent.period * petals, 1), petals, turns)
    if distance < NEAR_ROOT:
        satellite = yield from step.satellite_of(parent, petals, -parent.z)
        if satellite and (touches or satellite.log_modulus < 2 * petals**2 * spread + error):
            return Pair(parent, satellite, petals, turns)
    return Pair(parent) if touches else None


def _nearest_root(parent: Cycle, spread: float) -> tuple[float, int, int]:
    """Roughly |log multiplier| of the nearest satellite that is not tiny beside the view; its petals; and its turns."""
    logarithm = cmath.log(complex(parent.multiplier) or 1e-300)
    roots: list[tuple[float, int, int]] = []
    for petals in range(1, min(MOST_PETALS, MOST_PERIOD // parent.period) + 1):
        if roots and petals**2 * (abs(logarithm.real) + spread) > 2 * NEAR_ROOT:
            break
        turns = round(logarithm.imag / math.tau * petals)
        roots.append((petals**2 * abs(logarithm - 1j * math.tau * turns / petals), petals, turns))
    return min(roots)


def _sqrt(z: Number) -> Number:
    return cmath.sqrt(z) if isinstance(z, complex) else gmpy2.sqrt(z)


def _size(z: Number) -> Any:
    """Within a factor of 1.5 of |z|, which takes long in big numbers and can overflow in floats."""
    return abs(z.real) + abs(z.imag)
