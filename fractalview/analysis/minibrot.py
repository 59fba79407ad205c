"""Finding the minibrot near a point: its period, then its nucleus by the secant method, then its size and angle."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal

import gmpy2

from fractalview.deep.orbit import Orbit
from fractalview.errors import FractalviewError
from fractalview.formula.recurrence import Recurrence
from fractalview.progress import Progress, Slices, Stage, Work
from fractalview.scene import Skew, View
from fractalview.scene.decimals import ROUGH, digits, split_binary
from fractalview.scene.view import MOST_ZOOM

RADII = (0.02, 0.08, 0.32)  # in picture heights: the search widens until it finds something
CANDIDATES = 16  # periods tried for each radius
STRAY_BITS = 2  # a nucleus may lie four radii away, since the period's test is only first order
MOST_ROUNDS = 64
GUARD_BITS = 96
ROUGH_BITS = 8  # to which an orbit's own derivative is right, at the least
CONVERGED_BITS = 40  # a step this far below the minibrot's size leaves an error that is further below it still
SPARE_DECIMALS = 15
SIZES_A_HEIGHT = 5


@dataclass(frozen=True)
class Minibrot:
    """It is the whole set, scaled by `size`, turned anticlockwise by `degrees` and moved from 0 to its nucleus."""

    period: int
    re: Decimal
    im: Decimal
    size: Decimal
    degrees: float

    def seen_from(self, view: View, share: float = 1.0) -> View:
        """The view that frames it upright, or one that zooms only `share` of the way there and does not turn."""
        zoom = min(ROUGH.divide(4, ROUGH.multiply(SIZES_A_HEIGHT, self.size)), Decimal(MOST_ZOOM))
        zoom = digits(6).multiply(view.zoom, ROUGH.power(ROUGH.divide(zoom, view.zoom), Decimal(share)))
        there = replace(view, re=self.re, im=self.im, zoom=zoom)
        return replace(there, rotate=round(self.degrees, 3) % 360, skew=Skew()) if share == 1 else there


def find_minibrot(recurrence: Recurrence, view: View, offset: complex, most_period: int) -> Work[Minibrot]:
    """The minibrot or bulb of a holomorphic formula with the lowest period near `offset` in the picture."""
    log_height = split_binary(view.height)[1]
    for heights in RADII:
        radius = log_height + math.log2(heights)
        orbit = Orbit(recurrence, view.point_at(offset), radius, keeps_points=False)
        for _ in range(CANDIDATES):
            yield from _reported(orbit.extend(radius, most_period), Stage.PERIOD, 0, 1)
            if orbit.log_distance >= radius or orbit.escaped:
                break
            if found := (yield from _converge(recurrence, orbit, radius)):
                return found
            yield from _reported(orbit.extend(-math.inf, orbit.steps + 1), Stage.PERIOD, 0, 1)
    hint = "That point is inside the set: try one outside" if orbit.attracted else "Try another point"
    raise FractalviewError(f"No minibrot was found. {hint}, in the middle of a pattern.")


def _converge(recurrence: Recurrence, first: Orbit, radius: float) -> Work[Minibrot | None]:
    """The secant method, from an orbit that has reached the period. It needs no derivative in big numbers.

    Each step's bits below `radius` are the sum of the last two's, so the bits that it carries grow likewise.
    """
    orbit, period, before = first, first.steps, None
    for round_ in range(MOST_ROUNDS):
        if orbit.steps < period or orbit.escaped:
            return None
        c, z, (slope, derivative) = orbit.c, orbit.z, orbit.derivatives
        # The context belongs to the thread, so it must not stay open across a yield.
        with gmpy2.context(precision=GUARD_BITS):
            turning = slope ** (gmpy2.mpfr(1) / (recurrence.degree - 1))
            log_size = -_log_size(derivative * turning)
        with gmpy2.context(precision=math.ceil(-min(log_size, radius, 0)) + 2 * GUARD_BITS):
            if before and -math.inf < _log_size(c - before[0]) < radius - ROUGH_BITS:
                derivative = (z - before[1]) / (c - before[0])
            before, step = (c, z), z / derivative
            c, log_step = c - step, _log_size(step)
            if not _log_size(c - first.c) < radius + STRAY_BITS:
                return None
        finest = log_size - CONVERGED_BITS
        if log_step < log_size - CONVERGED_BITS and orbit.resolves(finest - CONVERGED_BITS):
            of_a_divisor = orbit.least_log_distance < log_size - CONVERGED_BITS / 4
            return None if of_a_divisor else _minibrot(period, c, gmpy2.context().mul(derivative, turning))
        gained = max(radius - log_step, ROUGH_BITS)
        orbit = Orbit(recurrence, c, min(radius, max(radius - 4 * gained, finest)), keeps_points=False)
        span = round_ / (round_ + 6), (round_ + 1) / (round_ + 7)
        yield from _reported(orbit.extend(-math.inf, period), Stage.NUCLEUS, *span)
    return None


def _log_size(number: gmpy2.mpc) -> float:
    rough = gmpy2.context()
    return float(rough.log2(rough.abs(number)))


def _reported(work: Work[None], stage: Stage, first: float, last: float) -> Work[None]:
    with Slices(work) as slices:
        for progress in slices:
            yield (
                Progress(stage, first + (last - first) * progress.fraction)
                if progress.stage == Stage.ORBIT
                else progress
            )


def _minibrot(period: int, nucleus: gmpy2.mpc, inverse_size: gmpy2.mpc) -> Minibrot:
    size, turn = ROUGH.power(2, Decimal(-_log_size(inverse_size))), -float(gmpy2.phase(inverse_size))
    decimals = SPARE_DECIMALS - size.adjusted()
    re, im = (
        digits(decimals + 2).quantize(Decimal(str(part)), Decimal(f"1e-{decimals}"))
        for part in (nucleus.real, nucleus.imag)
    )
    return Minibrot(period, re, im, digits(6).plus(size), math.degrees(turn) % 360)
