"""The algebra of skips: two that meet at a point of the orbit make one longer one.

A skip takes w, the result of its exact first step, and d. With v = w + kappa(d) + h d^2 it gives
delta = a v (1 + f v + g(d)), conjugated if `mirrored`. It holds while the third-order terms that it leaves out,
chiefly `cubic` v^2 beside that 1, stay below the tolerance. With folds h is no complex number, and is left out too.

These functions are traced into routines, on one skip or on a vector of them.
"""

import functools
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from fractalview.deep.points import (
    FLOAT,
    Mirrored,
    crease_gaps,
    exponent_of,
    inverse,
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
from fractalview.lanes import Lanes, constant, maximum, minimum, record, where
from fractalview.lanes.complexes import Complex
from fractalview.lanes.routines import Item, subroutine, whole

NO_LIMIT = 2**20  # a level that no delta reaches
MOST_GAIN = 2.0**50  # keeps kappa(d) inside float32


@dataclass(frozen=True)
class Skip:
    a: Complex  # times 2^exponent
    kappa: Complex
    kappa_bar: Complex
    # Where these multiply v or d, as do `radius` and `drift`, that is in units of 2^level.
    f: Complex
    cubic: Complex
    g: Complex
    g_bar: Complex
    h: Complex
    radius: Lanes  # the largest |v|; 0 for a skip that never holds
    gain: Lanes  # the largest |kappa| on the way
    drift: Lanes  # the sum of the sizes of the terms that make up h
    exponent: Lanes
    level: Lanes
    mirrored: Lanes
    size: Lanes  # the largest exponent of w and d for which it holds
    start: Lanes
    end: Lanes
    length: Lanes  # in steps, which is more than end - start where there are jumps

    @classmethod
    def of(cls, item: Any) -> "Skip":
        return cls(*(getattr(item, field.name) for field in fields(cls)))


TERMS = record(**dict(zip((field.name for field in fields(Skip)), ["c16"] * 8 + ["f8"] * 3 + ["i8"] * 7, strict=True)))


def single_step(adds_d: Lanes, start: Lanes) -> Skip:
    """The skip that adds nothing to its exact first step."""
    zero, one, no_limit = constant(0, FLOAT), constant(1, FLOAT), whole(NO_LIMIT)
    terms: dict[str, Any] = dict.fromkeys(("kappa_bar", "f", "cubic", "g", "g_bar", "h"), Complex(zero, zero))
    terms |= {"a": Complex(one, zero), "kappa": Complex(adds_d, zero), "radius": one, "gain": adds_d, "drift": zero}
    terms |= {"exponent": whole(0), "level": no_limit, "mirrored": whole(0), "size": no_limit}
    return Skip(**terms, start=start, end=start + 1, length=whole(1))


@dataclass(frozen=True)
class SkipRule:
    form: FoldedPower
    adds_d: Lanes  # 1, or 0 in a Julia set
    most_share: Lanes  # of Z that delta may be, give or take a factor: the square root of the tolerance
    largest_d: Lanes  # as a power of two

    def clearance(self, point: Any) -> tuple[Lanes, Lanes]:
        """The largest delta that may skip over this point, as a mantissa and an exponent."""
        room, level = (
            modulus(point.z) * (self.most_share * (4 / (self.form.power - 1))),
            point.exponent.astype(np.int64),
        )
        for gap, gap_level in crease_gaps(self.form, point):  # no skip may cross a fold
            room, level = where(gap * power_of_two(gap_level - 1 - level) < room, (gap, gap_level - 1), (room, level))
        return room, level

    def merged(self, first: Skip, point: Any, second: Skip) -> Skip:
        """`first`, then the step at `point`, then the rest of `second`. Its `a` is right even if it never holds."""
        power, folded, most_share = self.form.power, any(self.form.folds), self.most_share
        (slope, slope_exponent), mirrored = through_step(self.form, point, first.a, self._mirrored(first))
        slope_exponent += first.exponent
        steepness, to_start = modulus(slope), inverse(slope)

        room, room_level = self.clearance(point)
        room_level, z_level = room_level - first.exponent, point.exponent.astype(np.int64) - first.exponent
        second_level = second.level - slope_exponent
        level = functools.reduce(minimum, (first.level, room_level, second_level, z_level))
        shrink, onward = power_of_two(level - first.level), slope * power_of_two(level - second_level)
        relative = first.a * inverse(mirror(point.z, self._mirrored(first))) * power_of_two(level - z_level)
        f, second_f = first.f * shrink, mirror(second.f, mirrored) * onward
        cubic = first.cubic * (shrink * shrink) + relative * (f + relative * ((power - 2) / 6)) * float(power - 1)
        f += relative * ((power - 1) / 2)
        cubic += f * second_f * 2.0 + mirror(second.cubic, mirrored) * (onward * onward)
        bounds = (
            first.radius * power_of_two(first.level - level),
            room * power_of_two(room_level - level) / modulus(first.a),
            second.radius * power_of_two(second_level - level) / steepness,
            0.92 * most_share * rough_exp2(-0.25 * rough_log2(cubic.norm)),  # at most that over the root of |cubic|
        )
        radius = functools.reduce(minimum, bounds)

        # The d that `second` adds, moved back to the start.
        back, lift = power_of_two(-slope_exponent), power_of_two(level - second.level)
        added, added_bar = (each * to_start for each in mirror_map(second.kappa, second.kappa_bar, mirrored))
        moved, cross, first_g = self._size(added, added_bar), f * back, first.g * shrink
        g, g_bar = mirror_map(second.g, second.g_bar, mirrored)
        g = g * lift + first_g - cross * added * 2.0
        g_bar = g_bar * lift + first.g_bar * shrink - cross * added_bar * 2.0
        h = first.h * shrink + (added * (added * cross - first_g) + second.h * to_start * lift) * back
        g_size, kappa = self._size(g, g_bar), first.kappa + added * back
        drift = first.drift * shrink + back * (
            moved * (moved * modulus(f) * back + g_size) + second.drift * lift / steepness
        )
        gain = maximum(first.gain, self._size(first.kappa, first.kappa_bar) + second.gain * back / steepness)
        most_drift = most_share * (most_share if folded else maximum(modulus(kappa), 1))
        d = power_of_two(self.largest_d - level)
        holds = (first.radius > 0) & (second.radius > 0) & (room > 0) & (radius > 0)
        holds &= (g_size * d < most_share) & (drift * d < most_drift) & (gain < MOST_GAIN)

        a, exponent = normalised(mirror(second.a, mirrored) * slope, slope_exponent + second.exponent)
        excess = exponent_of(radius)
        unit, radius, level = power_of_two(excess), where(holds, radius * power_of_two(-excess), 0), level + excess
        # |v| is at most |w| + gain |d|, where d may be as large as w or as the view allows. Mantissas are about 2.
        largest_w = maximum(radius * 0.5 / (1 + gain), radius * 0.5 - gain * power_of_two(self.largest_d - level))
        return Skip(
            a,
            kappa,
            first.kappa_bar + added_bar * back if folded else first.kappa_bar,
            (f + second_f) * unit,
            cubic * (unit * unit),
            g * unit,
            g_bar * unit if folded else first.g_bar,
            first.h if folded else h * unit,
            radius,
            gain,
            drift * unit,
            exponent,
            level,
            where(mirrored, 1 - second.mirrored, second.mirrored) if folded else first.mirrored,
            level + exponent_of(largest_w) - 1,
            first.start,
            second.end,
            first.length + second.length,
        )

    def jump(self, retraced: Skip, point: Any, start: Lanes) -> Skip:
        """The skip from a point near 0, given that from Z_0 over the same steps: its series, expanded about this w."""
        (slope, exponent), mirrored = through_step(self.form, point, point.z, False)
        w = mirror(slope, mirrored) * (power_of_two(exponent + point.exponent.astype(np.int64) - retraced.level))
        w = w * (1 / self.form.power)
        bend = retraced.cubic * w * 3.0
        change = (retraced.f * 2.0 + bend) * w
        factor = Complex(change.re + 1, change.im)
        unit, share = inverse(factor), w * inverse(factor)
        moved = replace(
            retraced,
            a=retraced.a * factor,
            f=(retraced.f + bend) * unit,
            kappa=retraced.kappa + retraced.g * share,
            kappa_bar=retraced.kappa_bar + retraced.g_bar * share,
        )
        return replace(where(retraced.radius > 0, moved, retraced), start=start, end=start + 1)

    def _mirrored(self, skip: Skip) -> Mirrored:
        return any(self.form.folds) and skip.mirrored != 0

    def _size(self, factor: Complex, bar: Complex) -> Lanes:
        """The most that the map from x to factor x + bar conj(x) multiplies by."""
        return modulus(factor) + modulus(bar) if any(self.form.folds) else modulus(factor)


def merge_into(rule: SkipRule, *items: Item) -> None:
    """`SkipRule.merged` on three items, into a fourth. It is compiled once, however often it is used."""

    @subroutine
    def merge(numbers: tuple[Lanes, ...], first: Item, point: Item, second: Item, result: Item) -> None:
        result.write(SkipRule(rule.form, *numbers).merged(Skip.of(first), point, Skip.of(second)))

    merge((rule.adds_d, rule.most_share, rule.largest_d), *items)
