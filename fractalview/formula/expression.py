"""The tree that says what the next z is. Build one with operators: `folded(Z, Fold.ABS, Fold.ABS) ** 2 + C`."""

import enum
from dataclasses import dataclass


class Fold(enum.IntFlag):
    """What happens to the real or the imaginary part. `ABS | NEGATE` gives -|x|."""

    KEEP = 0
    ABS = 1
    NEGATE = 2


Folds = tuple[Fold, Fold]
UNFOLDED: Folds = (Fold.KEEP, Fold.KEEP)


class Expression:
    def __add__(self, other: "Expression") -> "Expression":
        return Sum(self, other)

    def __mul__(self, other: "Expression") -> "Expression":
        return Product(self, other)

    def __pow__(self, exponent: int) -> "Expression":
        return self if exponent == 1 else Power(self, exponent)


@dataclass(frozen=True)
class Symbol(Expression):
    name: str


@dataclass(frozen=True)
class Number(Expression):
    value: int


@dataclass(frozen=True)
class Sum(Expression):
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Product(Expression):
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Power(Expression):
    base: Expression
    exponent: int


@dataclass(frozen=True)
class Folded(Expression):
    inner: Expression
    folds: Folds


Z, C = Symbol("z"), Symbol("c")


def folded(inner: Expression, re: Fold, im: Fold) -> Expression:
    return Folded(inner, (re, im))


def degree(expression: Expression) -> int:
    """In z."""
    match expression:
        case Sum(left, right):
            return max(degree(left), degree(right))
        case Product(left, right):
            return degree(left) + degree(right)
        case Power(base, exponent):
            return degree(base) * exponent
        case Folded(inner):
            return degree(inner)
    return int(expression == Z)


def has_folds(expression: Expression) -> bool:
    parts = (part for part in vars(expression).values() if isinstance(part, Expression))
    return isinstance(expression, Folded) or any(map(has_folds, parts))
