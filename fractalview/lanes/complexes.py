"""Complex numbers, and derivatives that take care of themselves."""

from dataclasses import dataclass
from typing import Any

from fractalview.lanes.values import Lanes, where


@dataclass(frozen=True, eq=False)
class Dual:
    """A real number with its derivatives. Arithmetic carries them along, so no formula states its own."""

    value: Lanes
    slopes: tuple[Lanes, ...]

    def __add__(self, other: Any) -> "Dual":
        if not isinstance(other, Dual):
            return Dual(self.value + other, self.slopes)
        return Dual(self.value + other.value, tuple(a + b for a, b in zip(self.slopes, other.slopes, strict=True)))

    def __mul__(self, other: Any) -> "Dual":
        if not isinstance(other, Dual):
            return Dual(self.value * other, tuple(slope * other for slope in self.slopes))
        if other is self:
            return Dual(self.value * self.value, tuple((self.value + self.value) * slope for slope in self.slopes))
        pairs = zip(self.slopes, other.slopes, strict=True)
        return Dual(self.value * other.value, tuple(a * other.value + self.value * b for a, b in pairs))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Dual":
        return Dual(-self.value, tuple(-slope for slope in self.slopes))

    def __sub__(self, other: Any) -> "Dual":
        return self + -other

    def __rsub__(self, other: Any) -> "Dual":
        return -self + other

    def __abs__(self) -> "Dual":
        return Dual(abs(self.value), tuple(where(self.value < 0, -slope, slope) for slope in self.slopes))


def plain(number: Lanes | Dual) -> Lanes:
    return number.value if isinstance(number, Dual) else number


def _squares_apart(a: Any, b: Any) -> Any:
    """a^2 - b^2. A sum takes less time than a product, and often has a unit of its own."""
    return a * a - b * b if isinstance(a, Dual) or isinstance(b, Dual) else (a + b) * (a - b)


@dataclass(frozen=True, eq=False)
class Complex:
    re: Any  # Lanes or Dual
    im: Any

    def __add__(self, other: "Complex") -> "Complex":
        return Complex(self.re + other.re, self.im + other.im)

    def __sub__(self, other: "Complex") -> "Complex":
        return Complex(self.re - other.re, self.im - other.im)

    def __mul__(self, other: "Complex | Lanes | float") -> "Complex":
        if not isinstance(other, Complex):
            return Complex(self.re * other, self.im * other)
        if other is self:
            return Complex(_squares_apart(self.re, self.im), (self.re + self.re) * self.im)
        return Complex(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    def __pow__(self, power: int) -> "Complex":
        if power == 1:
            return self
        root = self ** (power // 2)
        return root * root * self if power % 2 else root * root

    def times_plus(self, factor: "Complex", addend: "Complex") -> "Complex":
        """`self * factor + addend`, grouped so that every product fuses with a sum."""
        re = self.re * factor.re + (addend.re - self.im * factor.im)
        if factor is self:
            return Complex(re, (self.re + self.re) * self.im + addend.im)
        return Complex(re, self.re * factor.im + (self.im * factor.re + addend.im))

    def power_plus(self, power: int, addend: "Complex") -> "Complex":
        """`self ** power + addend`, with the last product fused with the sum."""
        if power % 2:
            return (self ** (power - 1)).times_plus(self, addend)
        root = self ** (power // 2)
        return root.times_plus(root, addend)

    @property
    def conjugate(self) -> "Complex":
        return Complex(self.re, -self.im)

    @property
    def plain(self) -> "Complex":
        """Without derivatives."""
        return Complex(plain(self.re), plain(self.im))

    @property
    def norm(self) -> Lanes:
        """The squared modulus."""
        z = self.plain
        return z.re * z.re + z.im * z.im
