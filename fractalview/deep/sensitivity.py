"""How an orbit magnifies small changes, and so how far rounding errors along it can move a pixel.

docs/method.md explains each measure. An error made at point m acts as one `weight` times as large made at the start,
where weight = 1 / |dZ_m / dZ_first|.
"""

from typing import Any, NamedTuple

import numpy as np

from fractalview.deep.points import (
    FLOAT,
    crease_gaps,
    inverse,
    log_size,
    mirror,
    mirror_map,
    modulus,
    normalised,
    power_of_two,
    rough_exp2,
    rough_log2,
    through_step,
)
from fractalview.formula.recurrence import FoldedPower
from fractalview.lanes import Lanes, constant, maximum, minimum, record, sqrt, when, where
from fractalview.lanes.complexes import Complex
from fractalview.lanes.routines import Item

LEAST_GROWTH, MOST_GROWTH = -400, 20.0  # the first keeps a weight's square finite; past the second it is negligible
MOST_SHEAR = 2.0**30  # on a line of symmetry it can be infinite
CUSP_FACTOR = 30  # a passage of n steps past a cusp, the worst kind, amplifies errors by n^3 over this
UNSKIPPED_BITS = 10  # about log2 of how much delta grows between its last skip and z's own size

SUMS = record(
    slope="c16",  # times 2^exponent, this is dZ_m / dZ_first, as `through_step` holds it
    exponent="i8",
    mirrored="i8",
    log_growth="f8",  # roughly log2 of its size
    steps="i8",
    gain=("c16", 2),  # the sum of its inverses, plain and mirrored, which is dZ_m / dC over dZ_m / dZ_first
    most_gain="f8",
    log_gain="f8",  # log2 of the least that `gain` multiplies by, where pixels differ in c; else 0
    weights="f8",
    squared_weights="f8",
    most_weight="f8",
    most_weight_at="i8",
    tightest="f8",  # the highest so far of log2 (|dZ_m / dZ_first| / |Z_m|)
    tightness_sum="f8",  # the sum of those quotients, over the highest
    tightest_crease="f8",  # the same as `tightest`, for the distance to a crease in place of |Z_m|
    tight_points="f8",  # how many recent points came within UNSKIPPED_BITS of the tightest
    tight_creases="f8",  # and the same for creases, which no skip crosses
    roundings="f8",
    amplification="f8",
    shear="f8",
)
FIRST_SUMS = np.zeros((), SUMS)  # at Z_1 of a critical orbit
FIRST_SUMS["slope"] = FIRST_SUMS["gain"][0] = FIRST_SUMS["most_gain"] = FIRST_SUMS["steps"] = 1


class Sensitivity(NamedTuple):
    """Each measure is 1 at the least."""

    amplification: float = 1.0  # of errors, by the orbit's slow passages
    shear: float = 1.0  # how much smaller folds have made dZ / dC in one direction than in another
    settling: float = 1.0  # if it ends on a cycle, the steps that take it e times nearer
    roundings: float = 1.0  # the most steps and skips that a pixel makes while its delta is still small

    @classmethod
    def of(cls, sums: np.void) -> "Sensitivity":
        settles = int(sums["most_weight_at"]) > 0.75 * int(sums["steps"])
        settling = sums["weights"] / sums["most_weight"] if settles else 1
        measures = sums["amplification"], min(sums["shear"], MOST_SHEAR), settling, sums["roundings"]
        return cls(*(max(1.0, float(measure)) for measure in measures))


def log_tension(form: FoldedPower, sums: Item) -> Lanes:
    """A change in Z_first that is much smaller than the tension's inverse has stayed linear, and crossed no crease."""
    return maximum(sums.tightest + rough_log2(sums.tightness_sum * (form.power - 1)), sums.tightest_crease + 2)


def note_move(form: FoldedPower, sums: Item, point: Item, approach: Item, onward: Complex, differs_in_c: Lanes) -> None:
    """Take in the step from a point, and then the rest of an approach's steps, given its sums and their slope here."""
    _note_tightness(sums, sums.log_growth - log_size(point.z, point.exponent))
    for gap, exponent in crease_gaps(form, point):
        _note_crease(sums, sums.log_growth - exponent.astype(FLOAT) - rough_log2(gap))

    folded = any(form.folds)
    (slope, exponent), mirrored = through_step(form, point, sums.slope, folded and sums.mirrored != 0)
    exponent += sums.exponent
    sums.slope, sums.exponent = normalised(slope * mirror(onward, mirrored), exponent + approach.exponent)
    sums.log_growth = log_size(sums.slope, sums.exponent)
    if folded:
        sums.mirrored = where(mirrored, 1 - approach.mirrored, approach.mirrored)
    with when(log_size(slope, exponent) < MOST_GROWTH):
        back = inverse(slope) * power_of_two(minimum(-exponent, -LEAST_GROWTH))
        gains = zip(sums.gain, mirror_map(approach.gain[0], approach.gain[1], mirrored), strict=True)
        sums.gain = tuple(added.times_plus(back, gain) for gain, added in gains)
        _note_weight(sums, modulus(back), approach, differs_in_c)
    sums.steps += approach.steps


def amplification_of(errors: float, weight: float, passage_steps: float) -> float:
    """An orbit that is contracting may never recover. Its neighbours can, but only from a passage that is as slow."""
    return errors if weight <= 1 else min(errors, _worst_amplification(passage_steps))


def _worst_amplification(passage_steps: Any) -> Any:
    return passage_steps * passage_steps * passage_steps * (1 / CUSP_FACTOR)


def _note_tightness(sums: Item, tightness: Lanes) -> None:
    rise = tightness - sums.tightest
    gained, share = maximum(rise, 0), rough_exp2(-abs(rise))
    sums.tightness_sum = where(rise > 0, sums.tightness_sum * share + 1, sums.tightness_sum + share)
    more = sums.tight_points * (UNSKIPPED_BITS / (UNSKIPPED_BITS + gained)) + 1
    sums.tight_points = where(rise > -UNSKIPPED_BITS, more, sums.tight_points)
    sums.roundings = maximum(sums.roundings, sums.tight_points)
    sums.tightest += gained


def _note_crease(sums: Item, tightness: Lanes) -> None:
    rise = tightness - sums.tightest_crease
    more = sums.tight_creases * (UNSKIPPED_BITS / (UNSKIPPED_BITS + maximum(rise, 0))) + 1
    sums.tight_creases = where(rise > -UNSKIPPED_BITS, more, sums.tight_creases)
    sums.roundings = maximum(sums.roundings, sums.tight_creases)
    sums.tightest_crease = maximum(sums.tightest_crease, tightness)


def _note_weight(sums: Item, weight: Lanes, approach: Item, differs_in_c: Lanes) -> None:
    sums.weights += weight * (1 + approach.weights)
    sums.squared_weights += weight * weight * (1 + approach.squared_weights)
    most = weight * maximum(approach.most_weight, 1)
    with when(most > sums.most_weight):
        sums.most_weight, sums.most_weight_at = most, sums.steps
    plain, mirrored = map(modulus, sums.gain)
    sums.most_gain = maximum(sums.most_gain, plain + mirrored)
    with when(differs_in_c):
        sums.log_gain = rough_log2(abs(plain - mirrored))
        sums.shear = where(sums.log_growth > 4, sums.most_gain / abs(plain - mirrored), sums.shear)
    errors = plain + mirrored + 2 * sqrt(sums.squared_weights)
    bound = where(sums.log_growth >= 0, constant(np.inf, FLOAT), _worst_amplification(sums.weights / sums.most_weight))
    sums.amplification = maximum(sums.amplification, minimum(errors, bound))
