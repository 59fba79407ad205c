"""One step in small numbers: on z itself, and on its difference from a reference orbit.

The parts of the numbers are a kernel's lanes, with or without derivatives. A direct step also takes floats.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fractalview.formula.expression import C, Expression, Fold, Folded, Folds, Number, Power, Product, Sum, Z
from fractalview.lanes import Lanes, where
from fractalview.lanes.complexes import Complex, plain


def evaluate(expression: Expression, z: Complex, c: Any) -> Complex:
    def value(node: Expression) -> Complex:
        match node:
            case Number(number):
                return Complex(number, 0)
            case Sum(Power(base, exponent), addend):
                return value(base).power_plus(exponent, value(addend))
            case Sum(left, right):
                return value(left) + value(right)
            case Product(left, right):
                return value(left) * value(right)
            case Power(base, exponent):
                return value(base) ** exponent
            case Folded(inner, folds):
                return _fold(folds, value(inner))
        return z if node == Z else c

    return value(expression)


@dataclass(frozen=True)
class Perturbation:
    """A pixel beside a reference: z = reference + delta, and c = C + d."""

    reference: Complex
    z: Complex
    delta: Complex
    # The value that the reference has inside a fold, in the units of the difference that is crossing it.
    crease: Callable[[Expression], Complex]

    def step(self, expression: Expression, d: Complex | None = None) -> Complex:
        """The expression at the pixel, less that at the reference, without subtracting one from the other.

        c may appear only as a term of a sum. With no `d`, its share is left out.
        """
        difference = self._difference(expression, d, None)
        assert difference
        return difference

    def _difference(self, node: Expression, d: Complex | None, addend: Complex | None) -> Complex | None:
        """Plus `addend`, which a product fuses with: added on its own, a constant d would always round the same way."""
        match node:
            case Sum(left, right):
                return self._difference(left, d, self._difference(right, d, addend))
            case Product(left, right):
                addend = _scaled(self._difference(right, d, None), evaluate(left, self.reference, None), addend)
                return _scaled(self._difference(left, d, None), evaluate(right, self.z, None), addend)
            case Power(base, exponent):
                a, b = evaluate(base, self.z, None), evaluate(base, self.reference, None)
                quotient = _difference_quotient(a, b, exponent)
                return _scaled(self._difference(base, d, None), quotient, addend)
            case Folded(inner, folds):
                change = self._difference(inner, d, None)
                change = change and _fold_difference(folds, lambda: self.crease(inner), change)
            case _:
                change = self.delta if node == Z else d if node == C else None
        return change + addend if change and addend else change or addend


def _scaled(change: Complex | None, factor: Complex, addend: Complex | None) -> Complex | None:
    if not change:
        return addend
    return change.times_plus(factor, addend) if addend else change * factor


def _difference_quotient(a: Complex, b: Complex, power: int) -> Complex:
    """(a^power - b^power) / (a - b)."""
    if power == 2:
        return a + b
    if power % 2:
        return _difference_quotient(a, b, power - 1).times_plus(a, b ** (power - 1))
    return _difference_quotient(a, b, power // 2) * (a ** (power // 2) + b ** (power // 2))


def _fold(folds: Folds, z: Complex) -> Complex:
    def part(fold: Fold, x: Any) -> Any:
        return _negated(fold, abs(x) if Fold.ABS in fold else x)

    return Complex(part(folds[0], z.re), part(folds[1], z.im))


def _fold_difference(folds: Folds, crease: Callable[[], Complex], delta: Complex) -> Complex:
    if not any(Fold.ABS in fold for fold in folds):
        return _fold(folds, delta)

    def part(fold: Fold, at: Lanes, change: Any) -> Any:
        return _negated(fold, _abs_difference(at, change) if Fold.ABS in fold else change)

    at = crease()
    return Complex(part(folds[0], at.re, delta.re), part(folds[1], at.im, delta.im))


def _abs_difference(x: Lanes, change: Any) -> Any:
    """|x + change| - |x|."""
    ends_negative = x + plain(change) < 0
    unsigned = change + where(ends_negative ^ (x < 0), x + x, 0)
    return where(ends_negative, -unsigned, unsigned)


def _negated(fold: Fold, x: Any) -> Any:
    return -x if Fold.NEGATE in fold else x
