"""How a big number is laid out, and getting one in and out.

Each part is the sum of digit[j] / base^j, where digit 0 is the whole part. A digit is a whole float64 of either sign,
about as large as the base at most. So products of digits are exact, and a carry never has to run along a number.
In memory a number is a vector of zeros, the real part's digits, another vector of zeros, and the imaginary part's.
"""

import functools
import math
from dataclasses import dataclass
from decimal import Decimal

import gmpy2
import numpy as np

from fractalview.lanes.emitters.serial import WIDTH
from fractalview.scene.decimals import digits

LONGEST_SCHOOLBOOK = 160  # digits; beyond it a transform is quicker
# The sum of a product's terms stays below 2 to this power. A transform needs room for its rounding errors.
SCHOOLBOOK_BITS, TRANSFORM_BITS = 51.5, 49.5
LOST_DIGITS = 2.5  # the whole part, and what a product loses by leaving out the terms beyond its last digit
CACHE_LINE = 64


@dataclass(frozen=True)
class Format:
    """Of all the numbers in one calculation."""

    digit_bits: int
    length: int  # the digits in each part: a whole number of vectors

    @staticmethod
    @functools.lru_cache
    def holding(bits: int) -> "Format":
        """With the largest digits that leave products exact."""
        for digit_bits in range(22, 0, -1):
            length = WIDTH * math.ceil((bits / digit_bits + LOST_DIGITS) / WIDTH)
            room = SCHOOLBOOK_BITS if length <= LONGEST_SCHOOLBOOK else TRANSFORM_BITS
            if 2 * digit_bits + math.log2(length) <= room:
                break
        return Format(digit_bits, length)

    @property
    def transforms(self) -> bool:
        return self.length > LONGEST_SCHOOLBOOK

    @property
    def stride(self) -> int:
        """From one part to the next."""
        return WIDTH + self.length

    @property
    def bits(self) -> int:
        """After the point."""
        return self.digit_bits * (self.length - 1)

    @property
    def precision(self) -> int:
        """For the same numbers in gmpy2."""
        return self.bits + 64

    def context(self) -> gmpy2.context:
        return gmpy2.context(precision=self.precision, allow_release_gil=self.transforms)

    def zeros(self, count: int) -> np.ndarray:
        return aligned_zeros(count * 2 * self.stride).reshape(count, 2, self.stride)

    def parse(self, point: tuple[Decimal, Decimal]) -> gmpy2.mpc:
        rounded = digits(self.bits * 31 // 100 + 20).plus
        return gmpy2.mpc(*(gmpy2.mpfr(str(rounded(part)), self.precision) for part in point), self.precision)

    def write(self, number: np.ndarray, value: gmpy2.mpc) -> None:
        half, context = 1 << self.digit_bits - 1, self.context()
        for part, real in zip(number, (value.real, value.imag), strict=True):
            whole, fraction = gmpy2.f_divmod_2exp(
                gmpy2.mpz(context.mul_2exp(real, self.bits)) + self._halves, self.bits
            )
            memory, starts = (
                int(fraction).to_bytes(self.bits // 8 + 4, "little"),
                np.arange(0, self.bits, self.digit_bits),
            )
            words = np.ndarray(len(memory) - 3, "<u4", memory, strides=(1,))  # one starts at each byte
            part[WIDTH], part[:WIDTH:-1] = int(whole), (words[starts >> 3] >> (starts & 7) & 2 * half - 1) - half

    def read(self, number: np.ndarray) -> gmpy2.mpc:
        context, parts = self.context(), []
        for part in number[:, WIDTH:].astype(np.int64):
            carries, places = np.divmod(part[:0:-1] + (4 << self.digit_bits), 1 << self.digit_bits)
            carried, fraction = (gmpy2.pack(each.tolist(), self.digit_bits) for each in (carries, places))
            total = (gmpy2.mpz(int(part[0])) << self.bits) + (carried << self.digit_bits) + fraction - 8 * self._halves
            parts.append(context.div_2exp(gmpy2.mpfr(total, self.precision), self.bits))
        return gmpy2.mpc(*parts, self.precision)

    @functools.cached_property
    def _halves(self) -> gmpy2.mpz:
        """Half the base, in every place after the point."""
        return gmpy2.pack([1 << self.digit_bits - 1] * (self.length - 1), self.digit_bits)


def aligned_zeros(count: int) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long to load."""
    memory = np.zeros(count + WIDTH)
    return memory[-memory.ctypes.data % CACHE_LINE // 8 :][:count]
