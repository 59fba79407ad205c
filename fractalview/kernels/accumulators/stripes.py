"""Stripes: a fading sum over the directions that an orbit took, so that its last few dozen steps count most."""

from typing import Any

import numpy as np

from fractalview.kernels.accumulators.protocol import Accumulator, Exit, State
from fractalview.kernels.exponents import exp2
from fractalview.lanes import Array, Lanes
from fractalview.lanes.complexes import Complex

HALF_LIFE = 6  # in steps
FADE = 2 ** (-1 / HALF_LIFE)
REMEMBERED = 128  # steps, after which a term has faded to a millionth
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

    def along_reference(self, orbit: np.ndarray, jumps: np.ndarray) -> np.ndarray:
        """For each point: the sum with it included, and the sum just before the next. They differ at a jump."""
        parts = np.array_split(orbit, orbit.size // 2**20 + 1)
        terms = np.concatenate([stripe_of(Complex(part.real, part.imag)).astype(orbit.real.dtype) for part in parts])
        fades, added = np.full_like(terms, FADE), terms.copy()
        fades[jumps["start"]] = FADE ** jumps["steps"]
        for approach in np.unique(jumps["approach"]):  # each depends only on jumps to earlier ones
            recent = slice(max(approach - REMEMBERED, 0), approach)
            added[jumps["start"][jumps["approach"] == approach]] = _fading_sums(fades[recent], added[recent])[-1]
        onward = _fading_sums(fades, added)
        terms[1:] += FADE * onward[:-1]
        return np.column_stack([terms, onward]).ravel()

    def skip(self, state: State, along_reference: Array, first: Lanes, last: Lanes, steps: Lanes) -> State:
        return (_faded(state[0] - along_reference[2 * first], steps) + along_reference[2 * last + 1],)

    def finish(self, state: State, exit_: Exit) -> tuple[Lanes, ...]:
        return (_faded(state[0].astype(np.float32), -exit_.overrun),)


def _fading_sums(fades: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Each sum is the one before, times its fade, plus its term."""
    fades, sums = fades.copy(), terms.copy()
    for reach in (2**doubling for doubling in range((REMEMBERED - 1).bit_length())):
        sums[reach:] += fades[reach:] * sums[:-reach]
        fades[reach:] *= fades[:-reach]
    return sums


def _faded(total: Lanes, steps: Lanes) -> Lanes:
    return total * exp2(steps.astype(total.dtype) * (-1 / HALF_LIFE))
