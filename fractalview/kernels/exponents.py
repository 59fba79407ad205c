"""Numbers past a float's range, as a mantissa and a separate power of two."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from fractalview.lanes import Lanes, maximum
from fractalview.lanes.complexes import Complex

# The exponent of zero. It lies below any zoom's, and 16 times it still fits in 32 bits.
ZERO_EXPONENT = -(2**26)


def _format(real: np.dtype) -> np.finfo:
    return np.finfo(real.name)


def power_of_two(exponent: Lanes, real: np.dtype) -> Lanes:
    """2^exponent, or 0 below the type's range. The exponent must not be above it."""
    info = _format(real)
    biased = maximum(exponent + (info.maxexp - 1), 0)
    return (biased.astype(f"i{real.itemsize}") << info.nmant).view(real)


def exponent_of(positive: Lanes) -> Lanes:
    """The whole part of log2."""
    info = _format(positive.dtype)
    return (positive.view(f"i{positive.dtype.itemsize}") >> info.nmant).astype(np.int32) - (info.maxexp - 1)


def log2(positive: Lanes) -> Lanes:
    """To about 2e-6."""
    exponent = exponent_of(positive)
    mantissa = positive * power_of_two(-exponent, positive.dtype)
    t = (mantissa - math.sqrt(2)) / (mantissa + math.sqrt(2))
    artanh = t + t * (t * t) * (t * t * (1 / 5) + 1 / 3)
    return artanh * (2 / math.log(2)) + (exponent.astype(positive.dtype) + 0.5)


def exp2(power: Lanes) -> Lanes:
    """To about 1e-7 of itself, or 0 below the type's range."""
    power = maximum(power, -2000)
    whole = (power + 2000.5).astype(np.int32) - 2000
    rest = (power - whole.astype(power.dtype)) * math.log(2)
    series = functools.reduce(lambda total, order: 1 + total * rest * (1 / order), range(5, 0, -1), 1 + rest * (1 / 6))
    return series * power_of_two(whole, power.dtype)


@dataclass(frozen=True, eq=False)
class Wide:
    """mantissa * 2^exponent. Derivatives are part of the mantissa, and so stay in range too."""

    mantissa: Complex
    exponent: Lanes

    @property
    def real(self) -> np.dtype:
        return self.mantissa.plain.re.dtype

    def in_units(self, exponent: Lanes | int) -> Complex:
        """The number as a multiple of 2^exponent, which it must not dwarf."""
        return self.mantissa * power_of_two(self.exponent - exponent, self.real)

    @property
    def size(self) -> Lanes:
        """The whole part of log2 of its larger part."""
        z = self.mantissa.plain
        return self.exponent + exponent_of(maximum(abs(z.re), abs(z.im)))

    def normalised(self) -> "Wide":
        """With the mantissa's larger part from 1 to 2."""
        size = self.size
        return Wide(self.in_units(size), maximum(size, ZERO_EXPONENT))
