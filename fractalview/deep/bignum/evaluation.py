"""An expression tree as sums and products of big numbers."""

from collections.abc import Callable
from dataclasses import dataclass

from fractalview.deep.bignum.arithmetic import FLOAT, Arithmetic
from fractalview.formula.expression import C, Expression, Fold, Folded, Number, Power, Product, Sum, Z
from fractalview.lanes import Array, Lanes, constant, where
from fractalview.lanes.complexes import Complex
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import whole

ZERO_REGISTER, C_REGISTER, Z_REGISTER, FIRST_SPARE = range(4)


def spares_needed(expression: Expression) -> int:
    parts = (part for part in vars(expression).values() if isinstance(part, Expression))
    return max((2 + spares_needed(part) for part in parts), default=0)


@dataclass(frozen=True)
class Evaluation:
    arithmetic: Arithmetic
    registers: Array
    # Is told what is being folded, which part, and that part as a float and a power of two.
    on_crease: Callable[[Expression, int, Lanes, Lanes], None]

    def register(self, index: int) -> Array:
        return self.arithmetic.number(self.registers, index)

    def store(self, result: Array, node: Expression, addend: Array | None = None, spare: int = FIRST_SPARE) -> None:
        """The expression plus any addend. Only the last operation writes the result, so that may be z itself."""
        arithmetic, one = self.arithmetic, constant(1, FLOAT)
        given, addend = addend, addend or self.register(ZERO_REGISTER)
        match node:
            case Sum(left, right):
                self.store(result, left, self._operand(right, spare, given), spare + 1)
            case Product(left, right):
                arithmetic.multiply_add(result, self._operand(left, spare), self._operand(right, spare + 1), addend)
            case Power(base, exponent):
                so_far = first = self._operand(base, spare)
                *earlier, last = [op for bit in f"{exponent:b}"[1:] for op in ("square", "multiply")[: 1 + int(bit)]]
                for operation in earlier:
                    factor, partial = so_far if operation == "square" else first, self.register(spare + 1)
                    arithmetic.multiply_add(partial, so_far, factor, self.register(ZERO_REGISTER))
                    so_far = partial
                arithmetic.multiply_add(result, so_far, so_far if last == "square" else first, addend)
            case Folded(inner, folds):
                number = self._operand(inner, spare)
                signs = (self._sign(inner, number, part, fold) for part, fold in enumerate(folds))
                arithmetic.scale_add(result, number, Complex(*signs), addend)
            case Number(value):
                arithmetic.scale_add(result, self.register(ZERO_REGISTER), Complex(one, one), addend)
                result[whole(WIDTH)] += value
            case _:
                arithmetic.scale_add(result, self._operand(node, spare), Complex(one, one), addend)

    def _operand(self, node: Expression, spare: int, addend: Array | None = None) -> Array:
        if node in (Z, C) and not addend:
            return self.register(Z_REGISTER if node == Z else C_REGISTER)
        self.store(self.register(spare), node, addend, spare + 1)
        return self.register(spare)

    def _sign(self, inner: Expression, number: Array, part: int, fold: Fold) -> Lanes:
        sign = constant(-1 if Fold.NEGATE in fold else 1, FLOAT)
        if Fold.ABS not in fold:
            return sign
        (value,), exponent = self.arithmetic.leading(number, part)
        self.on_crease(inner, part, value, exponent)
        return where(value < 0, -sign, sign)
