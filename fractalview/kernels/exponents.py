"""Numbers past a float's range, as a mantissa and a separate power of two."""

import math
from dataclasses import dataclass

import numpy as np

from fractalview.lanes import Lanes, maximum, minimum
from fractalview.lanes.complexes import Complex

# The exponent of zero. It lies below any zoom's, and 16 times it still fits in 32 bits.
ZERO_EXPONENT = -(2**26)


def power_of_two(exponent: Lanes, real: np.dtype) -> Lanes:
    """2^exponent, or 0 below the type's range. The exponent must not be above it."""
    info = np.finfo(real)
    biased = maximum(exponent + (info.maxexp - 1), 0)
    # A float64's exponent lies in its upper half, so the work stays in 32 bits until the last moment.
    upper = biased << info.nmant % 32
    return (upper if info.bits == 32 else upper.astype(np.int64) << 32).view(real)


def exponent_of(positive: Lanes) -> Lanes:
    """The whole part of log2."""
    info = np.finfo(positive.dtype)
    return (positive.view(f"i{positive.dtype.itemsize}") >> info.nmant).astype(np.int32) - (info.maxexp - 1)


def log2(positive: Lanes) -> Lanes:
    """To about 2e-6."""
    exponent = exponent_of(positive)
    mantissa = positive * power_of_two(-exponent, positive.dtype)
    t = (mantissa - math.sqrt(2)) / (mantissa + math.sqrt(2))
    artanh = t + t * (t * t) * (t * t * (1 / 5) + 1 / 3)
    return artanh * (2 / math.log(2)) + (exponent.astype(positive.dtype) + 0.5)


@dataclass(frozen=True, eq=False)
class Wide:
    """mantissa * 2^exponent. Derivatives are part of the mantissa, and so stay in range too."""

    mantissa: Complex
    exponent: Lanes

    @property
    def real(self) -> np.dtype:
        return self.mantissa.plain.re.dtype

    def in_units(self, exponent: Lanes | int) -> Complex:
        """The number as a multiple of 2^exponent."""
        gap = minimum(self.exponent - exponent, np.finfo(self.real).maxexp - 2)
        return self.mantissa * power_of_two(gap, self.real)

    def normalised(self) -> "Wide":
        """With the mantissa's larger part from 1 to 2."""
        z = self.mantissa.plain
        excess = exponent_of(maximum(abs(z.re), abs(z.im)))
        return Wide(self.mantissa * power_of_two(-excess, self.real), maximum(self.exponent + excess, ZERO_EXPONENT))
