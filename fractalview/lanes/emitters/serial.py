"""LLVM for one thread that does one job. Its numbers are scalars, unless it asks for a vector."""

import functools
from collections.abc import Sequence

from llvmlite import ir

from fractalview.lanes.emitter import Variable
from fractalview.lanes.emitters.llvm import INDEX, LlvmEmitter, StackVariable
from fractalview.lanes.emitters.simd import SimdEmitter
from fractalview.lanes.memory import Array
from fractalview.lanes.values import Lanes

WIDTH = 8  # on every processor, so that results are the same. LLVM splits a vector that is wider than the registers.


def _is_vector(number: Lanes) -> bool:
    return isinstance(number.value.type, ir.VectorType)


class SerialEmitter(SimdEmitter):
    def __init__(self, function: ir.Function) -> None:
        builder = ir.IRBuilder(function.append_basic_block("entry"))
        super().__init__(builder, [], WIDTH)
        self._begin_block("body")

    def variable(self, first: Lanes, spares_idle_lanes: bool) -> Variable:
        """`Variables` keep the shape of their first value, and `Scratch` are vectors."""
        if spares_idle_lanes and not _is_vector(first):
            return StackVariable(self.builder, first)
        return super().variable(first, spares_idle_lanes)

    def operate(self, symbol: str, a: Lanes, b: Lanes) -> ir.Value:
        """Terms that are known to be 0 cost nothing, which lets general code serve special cases."""
        a_is_zero, b_is_zero = (getattr(number.value, "constant", None) == 0 for number in (a, b))
        if (symbol == "*" and a_is_zero) or (symbol in "+-" and b_is_zero):
            return a.value
        if (symbol == "*" and b_is_zero) or (symbol == "+" and a_is_zero):
            return b.value
        return super().operate(symbol, a, b)

    def store(self, array: Array, index: Lanes, numbers: list[Lanes]) -> None:
        (super().store if _is_vector(index) else functools.partial(LlvmEmitter.store, self))(array, index, numbers)

    def shuffle(self, a: Lanes, b: Lanes, places: Sequence[int]) -> ir.Value:
        indices = ir.VectorType(INDEX, WIDTH)([*map(INDEX, places)])
        return self.builder.shuffle_vector(self.spread(a).value, self.spread(b).value, indices)
