"""An orbit's points in small numbers, and what a routine can tell from one."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fractalview.formula.expression import Fold
from fractalview.formula.recurrence import FoldedPower
from fractalview.kernels import exponents
from fractalview.kernels.exponents import ZERO_EXPONENT
from fractalview.lanes import Lanes, constant, maximum, minimum, sqrt, where
from fractalview.lanes.complexes import Complex

FLOAT = np.dtype(np.float64)
Scaled = tuple[Complex, Lanes]  # a mantissa, and the power of two that it is to be multiplied by
Mirrored = Any  # a mask, or False where the formula has no folds


@functools.cache
def has_creases(form: FoldedPower) -> bool:
    return any(fold & Fold.ABS for fold in form.folds)


@functools.cache
def point_type(form: FoldedPower) -> np.dtype:
    """Z = z 2^exponent. `jump` is the approach whose steps lead to the next point, and 0 for a single step.

    `parts` and `exponents` are Re and Im before the power and then after it, where those are folded.
    """
    creases = [("parts", "f8", (4,)), ("exponents", "i4", (4,))] if has_creases(form) else []
    return np.dtype([("z", "c16"), ("exponent", "i4"), ("jump", "i4"), *creases])


def plain_values(points: np.ndarray) -> np.ndarray:
    """On the host. Those past a float's range are 0."""
    return points["z"] * np.ldexp(1.0, points["exponent"])


def power_of_two(exponent: Lanes) -> Lanes:
    """It gives 0 below a float's range, and stops rising at 2^1000."""
    return exponents.power_of_two(minimum(exponent.astype(np.int64), 1000), FLOAT)


def exponent_of(positive: Lanes) -> Lanes:
    """As `math.frexp` gives it."""
    return (positive.view(np.int64) >> 52) - 1022


def normalised(z: Complex, exponent: Lanes) -> Scaled:
    """With the mantissa's larger part from 1/2 to 1."""
    larger = maximum(abs(z.re), abs(z.im))
    excess = exponent_of(larger)
    return z * power_of_two(-excess), where(larger > 0, exponent + excess, ZERO_EXPONENT)


def modulus(z: Complex) -> Lanes:
    return sqrt(z.norm)


def inverse(z: Complex) -> Complex:
    return z.conjugate * (1 / z.norm)


def rough_log2(positive: Lanes) -> Lanes:
    """Exact at powers of two, and a straight line between them: at most 0.09 too low."""
    return positive.view(np.int64).astype(FLOAT) * 2.0**-52 - 1023


def rough_exp2(power: Lanes) -> Lanes:
    """The inverse of that, for a power below 1000."""
    return ((maximum(power, -1000) + 1023) * 2.0**52).astype(np.int64).view(FLOAT)


def log_size(z: Complex, exponent: Lanes) -> Lanes:
    """Roughly log2 of the modulus."""
    return exponent.astype(FLOAT) + 0.5 * rough_log2(z.norm)


def mirror(z: Complex, mirrored: Mirrored) -> Complex:
    return z if mirrored is False else where(mirrored, z.conjugate, z)


def mirror_map(factor: Complex, bar: Complex, mirrored: Mirrored) -> tuple[Complex, Complex]:
    """The conjugate, if mirrored, of the map from x to factor x + bar conj(x)."""
    return (factor, bar) if mirrored is False else where(mirrored, (bar.conjugate, factor.conjugate), (factor, bar))


def through_step(form: FoldedPower, point: Any, slope: Complex, mirrored: Mirrored) -> tuple[Scaled, Mirrored]:
    """Follow a linear map by the derivative of the step at a point.

    Such a map multiplies by its slope, and then conjugates if it is mirrored. Away from its crease, a fold is one too.
    """
    x, y, u, v = (_sign(Fold(fold), point, place) for place, fold in enumerate(form.folds))
    z = mirror(point.z, mirrored)
    slope = slope * z ** (form.power - 1) * (u * (x if form.power % 2 else 1) * float(form.power))
    flipped = (x * y * u * v < 0) ^ mirrored if any(form.folds) else False
    return (slope, point.exponent.astype(np.int64) * (form.power - 1)), flipped


def crease_gaps(form: FoldedPower, point: Any) -> Iterator[tuple[Lanes, Lanes]]:
    """How far z is from each crease, as a float and a power of two."""
    for place in (place for place, fold in enumerate(form.folds) if fold & Fold.ABS):
        gap, exponent = abs(point.parts[place]), point.exponents[place].astype(np.int64)
        if place >= 2:
            slope = math.prod([maximum(modulus(point.z), 0.5)] * (form.power - 1), start=constant(form.power, FLOAT))
            gap, exponent = gap / slope, exponent - point.exponent.astype(np.int64) * (form.power - 1)
        yield gap, exponent


def _sign(fold: Fold, point: Any, place: int) -> Lanes:
    sign = constant(-1 if Fold.NEGATE in fold else 1, FLOAT)
    return where(point.parts[place] < 0, -sign, sign) if Fold.ABS in fold else sign
