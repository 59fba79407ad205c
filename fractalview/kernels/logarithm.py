"""The complex logarithm and reciprocal, to float64's precision. Both carry derivatives."""

import functools
import math

from fractalview.kernels.exponents import exponent_of, power_of_two
from fractalview.lanes import Lanes, sqrt, where
from fractalview.lanes.complexes import Complex

SERIES_TERMS = 12  # enough for arguments up to 0.2


def reciprocal(z: Complex) -> Complex:
    value = z.plain.conjugate * (1 / z.norm)
    return value - (z - z.plain) * (value * value)


def log(z: Complex) -> Complex:
    return _log(z, z.norm - 1)


def log1p(z: Complex) -> Complex:
    """log(1 + z), which keeps its relative precision however small z is."""
    return _log(Complex(z.re + 1, z.im), z.plain.re * 2 + z.norm)


def _log(z: Complex, excess: Lanes) -> Complex:
    """`excess` is |z|^2 - 1."""
    exponent = exponent_of(z.norm * math.sqrt(2))
    mantissa = z.norm * power_of_two(-exponent, excess.dtype)
    ratio = where(exponent == 0, excess, mantissa - 1) / (mantissa + 1)
    log_modulus = ratio * _odd_series(ratio * ratio) + exponent.astype(excess.dtype) * (math.log(2) / 2)
    return Complex(log_modulus, _argument(z.plain)) + (z - z.plain) * reciprocal(z.plain)


def _argument(z: Complex) -> Lanes:
    """From the tangent of an eighth of the angle to the real axis."""
    tangent = z.im / (sqrt(z.norm) + abs(z.re))
    for _ in range(2):
        tangent = tangent / (1 + sqrt(1 + tangent * tangent))
    angle = 8 * tangent * _odd_series(-(tangent * tangent))
    return where(z.re < 0, where(z.im < 0, -math.pi - angle, math.pi - angle), angle)


def _odd_series(square: Lanes) -> Lanes:
    """artanh(x) / x, given x^2; or arctan(x) / x, given -x^2."""
    orders = range(2 * SERIES_TERMS - 3, 0, -2)
    return functools.reduce(lambda total, order: (total + 1 / (order + 2)) * square, orders, square * 0) + 1
