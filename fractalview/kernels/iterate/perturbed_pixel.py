"""A pixel as a small difference, delta, from a reference orbit Z: z = Z_m + delta and c = C + d."""

from typing import Any

import numpy as np

from fractalview.formula.expression import Expression, Z
from fractalview.kernels.exponents import Wide, power_of_two
from fractalview.kernels.iterate.records import Phase, Variant
from fractalview.kernels.iterate.table_layout import crease_record, point_record
from fractalview.lanes import Array, Lanes, Variables, constant, maximum, minimum, when, where
from fractalview.lanes.complexes import Complex

TURN_COST = 16  # a turn is a skip or a few plain steps; this is its share of a round's budget of direct steps
LEAST_TURNS = 32  # packets are at their most alike before they are first regrouped
TURNS_A_CYCLE_TEST = 8
FLOOR = -48  # plain floats hold a delta down to 2^FLOOR


class PerturbedPixel:
    """What every way of advancing it needs, during one round."""

    def __init__(self, variant: Variant, args: Any, pixel: Variables, d: Wide) -> None:
        self.variant, self.args, self.pixel, self.d = variant, args, pixel, d
        self.degree = variant.recurrence.degree
        self.share = d.in_units(args.log_radius)
        self.points = Array(args.table.points, point_record(variant.complex))
        self.most_turns = maximum(args.budget // TURN_COST, LEAST_TURNS)
        zero = constant(0, np.int32)
        self.state = Variables(
            turns=zero,
            checkpoint=Wide(pixel.z.plain, zero),
            checkpoint_m=zero - 1,
            tests_from=zero,
            minibrot=zero,  # the one that the pixel has just landed in, if it is to be renormalised there
            renormalises_from=zero,  # the turn before which that is not tried
        )

    def may_go_on(self) -> Lanes:
        """The last step allowed is one past the limit, to see whether that one escaped."""
        return (self.state.turns < self.most_turns) & (self.pixel.n <= self.args.limit)

    def must_rebase(self, z: Complex, delta: Complex, m: Lanes) -> Lanes:
        """At an orbit's end, or where z^p would be smaller than its difference from Z^p, and so more precise."""
        critical, other = self.args.last_m
        ended = (m == critical) | (m == other) if self.variant.julia else m == critical
        return ended | (z.norm < delta.norm * (self.degree**2 / 2))

    def last_in_reach(self, m: Lanes, next_jump: Lanes) -> Lanes:
        """The furthest point that single steps lead to from this one."""
        critical, other = self.args.last_m
        return minimum(next_jump, where(m <= critical, critical, other))

    def end_turn(self, delta: Wide, m: Lanes, interval: int = TURNS_A_CYCLE_TEST) -> None:
        """Look for a cycle. Z + delta has lost the detail, so it must be the same delta at the same m.

        That must be at least `interval` turns later, since a slow passage moves little in fewer.
        """
        state = self.state
        turns = state.turns = state.turns + 1
        renews = (turns & turns - 1 == 0) & (turns >= interval)  # Brent's method
        returned = (m == state.checkpoint_m) & (turns >= state.tests_from)
        with when(renews | returned):
            delta = Wide(delta.mantissa.plain, delta.exponent).normalised()
            now = delta.mantissa
            then = Wide(state.checkpoint.mantissa, minimum(state.checkpoint.exponent, delta.exponent + 100))
            gap = (then.in_units(delta.exponent) - now).norm
            with when(returned & (gap <= self.args.return_gap * now.norm)):
                self.pixel.phase = Phase.INTERIOR
            with when(renews):
                state.checkpoint, state.checkpoint_m, state.tests_from = delta, m, turns + interval

    def crease(self, m: Lanes, inner: Expression, unit: Lanes) -> Complex:
        """The reference's value of what is being folded, in units of 2^unit."""
        real, first = np.dtype(self.variant.real), 0 if inner == Z else 2
        crease = Array(self.args.table.creases, crease_record(real.type))[m]
        # A fold this far off is not crossed, however much further it really is.
        re, im = (power_of_two(minimum(exponent - unit, 60), real) for exponent in crease.exponents[first:][:2])
        return Complex(crease.parts[first] * re, crease.parts[first + 1] * im)
