"""What is iterated: a step, and a rule for ending."""

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from fractalview.formula.expression import UNFOLDED, C, Expression, Folded, Folds, Power, Sum, Z, degree, has_folds

ESCAPE_RADIUS = 64


@dataclass(frozen=True)
class Escape:
    """An orbit ends when |z| passes the radius. So far out, each step raises it to the power `degree`."""

    degree: int
    radius: int = ESCAPE_RADIUS

    def goes_on(self, z: Any) -> Any:
        """False for NaN too, which is what a z that has overflowed becomes."""
        return z.norm <= self.radius**2

    def highest_count(self, limit: int) -> float:
        """The smooth count of an orbit that only just ends within the limit."""
        return limit - math.log(math.log(self.radius), self.degree)

    def unchecked_steps(self, largest_exponent: int) -> int:
        """The smooth count is the same a few steps past the radius, so z may run on for as long as it stays finite."""
        return max(1, min(4, int(math.log(largest_exponent / 2 / math.log2(self.radius), self.degree))))


class FoldedPower(NamedTuple):
    """A step of the form after(before(z)^power) + c. Skips, and other programs' files, know only this form."""

    power: int
    before: Folds
    after: Folds

    @property
    def folds(self) -> tuple[int, ...]:
        """All four, as plain numbers."""
        return tuple(map(int, self.before + self.after))


@dataclass(frozen=True)
class Recurrence:
    step: Expression

    @functools.cached_property
    def degree(self) -> int:
        return degree(self.step)

    @functools.cached_property
    def ending(self) -> Escape:
        return Escape(self.degree)

    @property
    def power_term(self) -> Expression:
        """The step without its c."""
        return self.step.left if isinstance(self.step, Sum) and self.step.right == C else self.step

    @functools.cached_property
    def form(self) -> FoldedPower:
        power, after = _unfolded(self.power_term)
        if self.power_term != self.step and isinstance(power, Power) and (inner := _unfolded(power.base))[0] == Z:
            return FoldedPower(power.exponent, inner[1], after)
        raise ValueError(f"{self.step} is not a folded power")

    @functools.cached_property
    def holomorphic(self) -> bool:
        return not has_folds(self.step)


def _unfolded(expression: Expression) -> tuple[Expression, Folds]:
    return (expression.inner, expression.folds) if isinstance(expression, Folded) else (expression, UNFOLDED)
