"""Plain iteration of z: all of a shallow pixel, and the end of a deep one."""

import math
from typing import Any

import numpy as np

from fractalview.kernels.records import ESCAPE_RADIUS, Stage, Variant
from fractalview.kernels.steps import step
from fractalview.kernels.stripes import extended
from fractalview.lanes import Lanes, Variables, constant, minimum, repeat, some, when
from fractalview.lanes.complexes import Complex


def iterate_directly(variant: Variant, job: Any, pixel: Variables, c: Complex) -> None:
    """Tests come only between bursts of steps. A burst that escapes overflows, so it is made again with care."""
    burst = 16 if variant.power < 4 else 8
    left = minimum(job.limit - pixel.n, job.budget.astype(np.int64)).astype(np.int32)
    running, escaping = constant(True, bool), constant(False, bool)
    state = Variables(z=pixel.z, trail=pixel.trail, landmark=pixel.z.plain, running=running, escaping=escaping)
    with repeat(job.budget // burst) as turn:
        before, steps = (state.z, state.trail), turn.number * burst
        z, state.trail = _steps(variant, *before, c, burst)
        state.z = z
        bounded = z.norm <= ESCAPE_RADIUS**2
        moving = (z.plain - state.landmark).norm > job.cycle_gap
        with when(state.running & ~(bounded & moving & (steps <= left))):
            (pixel.z, pixel.trail), pixel.n = before, pixel.n + steps.astype(np.int64)
            state.running, state.escaping = False, ~bounded
            with when(bounded & ~moving):
                pixel.stage = Stage.INTERIOR
        turn.stop_if(~some(state.running))
        with when(turn.number & (turn.number + 1) == 0):  # Brent's method: the landmark moves at doubling intervals
            state.landmark = z.plain
    with when(state.running):
        pixel.z, pixel.trail, pixel.n = state.z, state.trail, pixel.n + job.budget.astype(np.int64)
    with when(state.escaping):
        _escape(variant, pixel, c, burst)


def unchecked_steps(variant: Variant) -> int:
    """The smooth count is the same a few steps past the radius, so z may run on for as long as it stays finite."""
    room = np.finfo(variant.real).maxexp / 2 / math.log2(ESCAPE_RADIUS)
    return max(1, min(4, int(math.log(room, variant.power))))


def _escape(variant: Variant, pixel: Variables, c: Complex, burst: int) -> None:
    stride = unchecked_steps(variant)
    with repeat(constant(burst // stride + 2, np.int32)) as turn:
        inside = pixel.z.norm <= ESCAPE_RADIUS**2
        turn.stop_if(~some(inside))
        with when(inside):
            pixel.z, pixel.trail = _steps(variant, pixel.z, pixel.trail, c, stride)
            pixel.n += stride
    with when(~(pixel.z.norm <= ESCAPE_RADIUS**2)):
        pixel.stage = Stage.ESCAPED


def _steps(variant: Variant, z: Complex, trail: Any, c: Complex, count: int) -> tuple[Complex, Any]:
    state = Variables(z=z, trail=trail)
    with repeat(constant(count, np.int32)):
        if variant.layers.stripes:
            state.trail = extended(state.trail, state.z)
        state.z = step(variant.family, variant.power, state.z, c)
    return state.z, state.trail


def in_largest_bulbs(c: Complex, share: float = 1.0) -> Lanes:
    """Whether c is in the main cardioid or the disc of period 2, each shrunk to `share` of its size."""
    from_cusp = Complex(c.re - share / 4, c.im)
    q = from_cusp.norm
    in_cardioid = q * (q + from_cusp.re * share) < c.im * c.im * (share**2 / 4)
    return in_cardioid | (Complex(c.re + 1, c.im).norm < (share / 4) ** 2)
