"""Stripes: a fading sum over the directions that an orbit took, so that its last few dozen steps count most."""

import math
from typing import Any

import numpy as np

from fractalview.kernels.accumulators.protocol import Accumulator, Exit, State
from fractalview.kernels.exponents import exp2
from fractalview.lanes import Array, Lanes
from fractalview.lanes.complexes import Complex

HALF_LIFE = 6  # in steps
FADE = 2 ** (-1 / HALF_LIFE)
NEAR, FAR = 0.01, 8.0


def stripe_of(z: Complex) -> Any:
    """sin(4 arg z), dying away near 0 and far out. It works on a kernel's numbers and on arrays.

    Far out, so that the sum is the same wherever iteration stops. Near 0, so that the reference's own terms
    serve for the steps of a skip.
    """
    turned = z * z * (1 / ((z.norm + NEAR**2) * (z.norm * FAR**-2 + 1)))
    return (turned.re + turned.re) * turned.im


class Stripes(Accumulator):
    planes = ("stripes",)
    numbers = 1

    def step(self, state: State, z: Complex) -> State:
        return (state[0] * FADE + stripe_of(z.plain),)

    def along_reference(self, orbit: np.ndarray) -> np.ndarray:
        """The sum at each point, that point included."""
        parts = np.array_split(orbit, orbit.size // 2**20 + 1)
        sums = np.concatenate([stripe_of(Complex(part.real, part.imag)).astype(orbit.real.dtype) for part in parts])
        for doubling in range(math.ceil(math.log2(20 * HALF_LIFE))):
            sums[2**doubling :] += FADE**2**doubling * sums[: -(2**doubling)]
        return sums

    def skip(self, state: State, along_reference: Array, first: Lanes, last: Lanes, steps: Lanes) -> State:
        return (_faded(state[0] - along_reference[first], steps) + along_reference[last],)

    def finish(self, state: State, exit_: Exit) -> tuple[Lanes, ...]:
        return (_faded(state[0].astype(np.float32), -exit_.overrun),)


def _faded(total: Lanes, steps: Lanes) -> Lanes:
    return total * exp2(steps.astype(total.dtype) * (-1 / HALF_LIFE))
