"""An orbit's points in small numbers: each part as a float64 mantissa and an exponent."""

import numpy as np
from numba.extending import register_jitable

from fractalview.deep.bignum import gmp
from fractalview.deep.bignum.machine import ABS, IMAGINARY, NEGATE
from fractalview.kernels.exponents import ZERO_EXPONENT
from fractalview.kernels.iterate.table_layout import crease_record

POINT = crease_record(np.float64)
POWERS_OF_TWO = np.append(0.0, np.ldexp(1.0, np.arange(-1000, 1001)))


@register_jitable
def store_parts(number: int, point: np.void, first: int, exponent: np.ndarray) -> None:
    """Round a big complex number into two of the point's parts. `exponent` is room for GMP to write a C long."""
    for place in range(2):
        mantissa = gmp.split(exponent.ctypes.data, number + place * IMAGINARY)
        point["parts"][first + place] = mantissa
        point["exponents"][first + place] = max(exponent[0], ZERO_EXPONENT) if mantissa else ZERO_EXPONENT


@register_jitable
def power_of_two(exponent: int) -> float:
    """Far quicker than ldexp. It gives 0 below 2^-1000, and stops rising at 2^1000."""
    return POWERS_OF_TWO[min(max(exponent + 1001, 0), 2001)]


@register_jitable
def z_of(point: np.void) -> tuple[complex, int]:
    """Z as a mantissa, whose larger part is from 1/2 to 1, and an exponent."""
    parts, exponents = point["parts"], point["exponents"]
    exponent = max(exponents[0], exponents[1])
    re, im = parts[0] * power_of_two(exponents[0] - exponent), parts[1] * power_of_two(exponents[1] - exponent)
    return complex(re, im), exponent


@register_jitable
def fold_signs(point: np.void, folds: tuple[int, ...]) -> tuple[float, float, float, float]:
    """Away from its crease a fold only multiplies by 1 or -1. These are for Re and Im before the power, then after."""
    parts = point["parts"]
    return _sign(folds[0], parts[0]), _sign(folds[1], parts[1]), _sign(folds[2], parts[2]), _sign(folds[3], parts[3])


@register_jitable
def _sign(fold: int, part: float) -> float:
    return -1.0 if (bool(fold & ABS) and part < 0) != bool(fold & NEGATE) else 1.0
