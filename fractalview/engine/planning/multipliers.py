"""How the cycles beside a view vary across it. What is analytic in c is sampled on a circle round the view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpc, mpfr

from fractalview.engine.planning.cycles import (
    MOST_PERIOD,
    Map,
    Number,
    Pair,
    early_weights,
    find_pair,
    find_pair_in_floats,
    with_bits,
)
from fractalview.engine.planning.grid import PixelGrid
from fractalview.kernels.iterate.interior import TERMS
from fractalview.progress import Work
from fractalview.scene import Scene

SLOW_AMPLIFICATION = 1e3  # of an orbit that has crept along for 30 periods at a cusp, or 100 at a neck
FEW_SAMPLES, MANY_SAMPLES = 4, 2 * TERMS  # the first are enough for a view that is tiny beside its component
GUARD_BITS = 64  # multipliers are found to this far below the view's radius
NEGLIGIBLE = 1e-9  # a share of a series' linear term that more samples need not improve on
BRANCHED = 0.1  # the error in a logarithm's series that shows a cusp to be in the view, or just beside it
TURN = 0.3  # of the circle's samples, so that none falls on a root that a user would type


class Series(NamedTuple):
    """constant + unit * (the polynomial in u with these coefficients, lowest first), to within unit * error.

    Here u is c less the view's centre, over its radius. `unit` is real, and makes the linear term's size 1.
    """

    constant: Number
    unit: Any
    coefficients: np.ndarray  # the first is 0
    error: float

    @property
    def least_slope(self) -> float:
        """Of the polynomial, anywhere in the view."""
        return 2 - float(np.arange(self.coefficients.size) @ np.abs(self.coefficients))


@dataclass(frozen=True)
class Samples:
    """The cycles at points spaced evenly round the circle |u| = 1. Work on them needs `bits` of precision."""

    bits: int
    middle: Map
    radius: Any
    steps: list[Map]
    pairs: list[Pair]

    @property
    def has_satellite(self) -> bool:
        return all(pair.satellite for pair in self.pairs)

    @property
    def logarithms(self) -> list[list[Number]]:
        """Of the parent's multiplier, less its whole turns, and of any satellite's."""
        first = self.pairs[0]
        if not self.has_satellite:
            return [[gmpy2.log(pair.parent.multiplier / _direction(first.parent.multiplier)) for pair in self.pairs]]
        turn = _root_of_unity(-first.turns, first.petals)
        return [
            [gmpy2.log(pair.parent.multiplier * turn) for pair in self.pairs],
            [gmpy2.log(pair.satellite.multiplier) for pair in self.pairs if pair.satellite],
        ]

    @property
    def cusp_functions(self) -> list[list[Number]] | None:
        """A and B, where the two logarithms are A + sqrt(B) and A - sqrt(B). They are smooth even at a cusp."""
        if not (self.has_satellite and self.pairs[0].petals == 1):
            return None
        both = list(zip(*self.logarithms, strict=True))
        return [[(a + b) / 2 for a, b in both], [(a - b) * (a - b) / 4 for a, b in both]]


def sample_shallow_cycles(scene: Scene, grid: PixelGrid) -> Work[Samples | None]:
    """A search in floats costs next to nothing, but misses minibrots below about 1e-8. `grid` is centred."""
    # All deep views of one place are the same to a float, and so share one search.
    pair = find_pair_in_floats(scene.formula.degree, _rough_centre(scene), 2 ** max(grid.log_radius, -53))
    return pair and (yield from with_bits(_sample(scene, grid, pair), _bits(grid)))


def sample_deep_cycles(scene: Scene, grid: PixelGrid) -> Work[Samples | None]:
    """The same search in big numbers."""
    return with_bits(_sample(scene, grid, None), _bits(grid))


def has_deep_passage(scene: Scene, amplification: float) -> bool:
    """Whether the reference orbit's amplification shows a slow passage that a search in floats cannot see."""
    share = amplification / SLOW_AMPLIFICATION
    return share > 1 and share > early_weights(scene.formula.degree, _rough_centre(scene))


def expand(values: Sequence[Number]) -> Series:
    """From a function's values at the samples. The upper half of the terms is left out, and bounds the rest."""
    constant = sum(values) / len(values)
    scale = max(abs(value - constant) for value in values) or mpfr(1)
    terms = coefficients_of(np.array([complex((value - constant) / scale) for value in values]))
    linear, kept = abs(terms[1]) or 1.0, len(values) // 2
    terms[0] = 0
    return Series(constant, scale * linear, terms[:kept] / linear, 2 * float(np.abs(terms[kept:]).sum()) / linear)


def coefficients_of(values: np.ndarray) -> np.ndarray:
    """The power series in u, along the last axis, of what has these values at the samples."""
    count = values.shape[-1]
    return np.fft.fft(values) / count * np.exp(-1j * TURN * np.arange(count))


def sample_circle(middle: Map, radius: Any, pair: Pair, count: int) -> Work[Samples | None]:
    """Starting from a pair that is right somewhere near."""
    steps, pairs = [], [pair]
    for angle in TURN + np.arange(count) * math.tau / count:
        steps.append(middle._replace(c=middle.c + radius * mpc(np.exp(1j * angle))))
        if not (following := (yield from steps[-1].pair_near(pairs[-1]))):
            return None
        pairs.append(following)
    return Samples(gmpy2.get_context().precision, middle, radius, steps, pairs[1:])


def _sample(scene: Scene, grid: PixelGrid, pair: Pair | None) -> Work[Samples | None]:
    centre = mpc(mpfr(str(scene.view.re)), mpfr(str(scene.view.im)))
    radius = mpfr(grid.radius) * mpfr(2) ** grid.scale
    middle = Map(scene.formula.degree, centre, radius / 2**GUARD_BITS)
    if not (pair := pair or (yield from find_pair(middle, radius, MOST_PERIOD))):
        return None
    pair = pair._replace(parent=pair.parent._replace(z=mpc(pair.parent.z)))
    if not (few := (yield from sample_circle(middle, radius, pair, FEW_SAMPLES))):
        return None
    error = max(expand(values).error for values in few.logarithms)
    if error > BRANCHED and few.cusp_functions:
        error = max(expand(values).error for values in few.cusp_functions)
    if error < NEGLIGIBLE:
        return few
    return (yield from sample_circle(middle, radius, few.pairs[0], MANY_SAMPLES))


def _rough_centre(scene: Scene) -> complex:
    return complex(float(scene.view.re), float(scene.view.im))


def _bits(grid: PixelGrid) -> int:
    """Where cycles nearly meet, a rounding moves them by its square root. A small component magnifies it too."""
    return 3 * math.ceil(max(-grid.log_radius, 0)) + 4 * GUARD_BITS


def _root_of_unity(turns: int, parts: int) -> Number:
    return gmpy2.root_of_unity(parts, turns % parts)


def _direction(z: Number) -> Number:
    return z / abs(z)
