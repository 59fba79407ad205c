"""Plain iteration of z: all of a shallow pixel, and the end of a deep one."""

from typing import Any

import numpy as np

from fractalview.formula.steps import evaluate
from fractalview.kernels.accumulators.protocol import State
from fractalview.kernels.iterate.records import Phase, Variant
from fractalview.lanes import Variables, constant, minimum, repeat, some, when
from fractalview.lanes.complexes import Complex

Gathered = tuple[State, ...]  # by each of a variant's accumulators


def iterate_directly(variant: Variant, args: Any, pixel: Variables, c: Complex) -> None:
    """Tests come only between bursts of steps. A burst that escapes overflows, so it is made again with care."""
    burst = 16 if variant.recurrence.degree < 4 else 8
    left = minimum(args.limit - pixel.n, args.budget.astype(np.int64)).astype(np.int32)
    running, escaping = constant(True, bool), constant(False, bool)
    state = Variables(z=pixel.z, gathered=pixel.gathered, checkpoint=pixel.z.plain, running=running, escaping=escaping)
    with repeat(args.budget // burst) as turn:
        before, steps = (state.z, state.gathered), turn.number * burst
        z, state.gathered = _steps(variant, *before, c, burst)
        state.z = z
        bounded = variant.recurrence.ending.goes_on(z)
        moving = (z.plain - state.checkpoint).norm > args.cycle_gap
        with when(state.running & ~(bounded & moving & (steps <= left))):
            (pixel.z, pixel.gathered), pixel.n = before, pixel.n + steps.astype(np.int64)
            state.running, state.escaping = False, ~bounded
            with when(bounded & ~moving):
                pixel.phase = Phase.INTERIOR
        turn.stop_if(~some(state.running))
        with when(turn.number & (turn.number + 1) == 0):  # Brent's method: the checkpoint moves at doubling intervals
            state.checkpoint = z.plain
    with when(state.running):
        pixel.z, pixel.gathered, pixel.n = state.z, state.gathered, pixel.n + args.budget.astype(np.int64)
    with when(state.escaping):
        _escape(variant, pixel, c, burst)


def gather(variant: Variant, gathered: Gathered, z: Complex) -> Gathered:
    return tuple(accumulator.step(state, z) for accumulator, state in zip(variant.accumulators, gathered, strict=True))


def _escape(variant: Variant, pixel: Variables, c: Complex, burst: int) -> None:
    stride, goes_on = variant.unchecked_steps, variant.recurrence.ending.goes_on
    with repeat(constant(burst // stride + 2, np.int32)) as turn:
        inside = goes_on(pixel.z)
        turn.stop_if(~some(inside))
        with when(inside):
            pixel.z, pixel.gathered = _steps(variant, pixel.z, pixel.gathered, c, stride)
            pixel.n += stride
    with when(~goes_on(pixel.z)):
        pixel.phase = Phase.ESCAPED


def _steps(variant: Variant, z: Complex, gathered: Gathered, c: Complex, count: int) -> tuple[Complex, Gathered]:
    state = Variables(z=z, gathered=gathered)
    with repeat(constant(count, np.int32)):
        state.gathered = gather(variant, state.gathered, state.z)
        state.z = evaluate(variant.recurrence.step, state.z, c)
    return state.z, state.gathered
