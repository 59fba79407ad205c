"""Jumping over the stretches where the orbit of 0 repeats its own beginning.

An *approach* is a point that is nearer to 0 than all before it. When the orbit is later so near 0 that w, its step
without c, is far smaller than the inverse of an approach's tension, it goes on as it did after Z_0, as far as that
approach. The point where it lands is a power series in w. The *margin* is log2 of how much smaller w is, and each term
of the series adds so many bits. A single step is the approach numbered 0, whose series is c + w.
"""

import numpy as np

from fractalview.deep.bignum.arithmetic import Arithmetic
from fractalview.deep.points import FLOAT, exponent_of
from fractalview.deep.sensitivity import SUMS
from fractalview.lanes import Array, Lanes, Variables, loop, maximum, record, when, where
from fractalview.lanes.routines import Item, either, indices, whole

SHORTEST = 32  # steps
# A pixel that cannot skip a jump is rebased there, which rounds w. So w must be well below what a skip can take, and
# further still for pixels that a fold or a skewed view has pressed together.
LEAST_MARGIN, LEAST_SHEARED_MARGIN = 16, 40
MOST_WEIGHTS = 2.0**20  # of an approach: one that magnifies c more might have no skip
SPARE_MARGIN = 6  # later returns may be a little further from 0 than the one that had a series built
TERM_CLASSES = 6  # of series: up to 2 terms, up to 4, and so on to 64

APPROACH = record(
    sums=SUMS,
    m="i8",
    shift="i8",  # the series is in t, the w of z 2^shift, which allows for the tension
    tension="f8",  # log2 (t / w)
    bits="f8",  # how small a power of t is still worth a term
    nanoseconds="f8",  # that the orbit had taken
    first_term="i8",  # among the coefficients
    terms="i8",  # 0 until it has a series
    bend="c16",  # the series' derivative is its first times 1 + bend t
    wanted_terms="i8",
    # For each class of series: what one would have saved since the last was built, and the terms that it needed.
    savings=("f8", TERM_CLASSES),
    needed_terms=("i8", TERM_CLASSES),
)


def terms_for(bits: Lanes, margin: Lanes) -> Lanes:
    return maximum((bits / margin).astype(np.int64) + 1, 2)


def jump_nanoseconds(terms: Lanes, square: Lanes) -> Lanes:
    return 3 * square + terms.astype(FLOAT) * (20 + 0.7 * square)


def _building_nanoseconds(terms: Lanes, retrace: Lanes, arithmetic: Arithmetic) -> Lanes:
    """Each term takes a retrace, work in Python, and a row of a Fourier transform in gmpy2."""
    count = terms.astype(FLOAT)
    return count * (
        retrace + 60e3 + 800 * arithmetic.length.astype(FLOAT) + count * (1000 + 10 * arithmetic.nanoseconds)
    )


class Return:
    """A pass near 0, inside a routine. `growth` is what its later errors may be larger by, as a power of two."""

    def __init__(self, least_margin: Lanes, approaches: Array, count: Lanes, log_w: Lanes, growth: Lanes) -> None:
        self._least_margin, self._approaches, self._count = least_margin, approaches, count
        self._log_w, self._growth = log_w, growth

    def margin(self, approach: Item) -> Lanes:
        return -self._log_w - approach.tension

    def terms(self, approach: Item) -> Lanes:
        return terms_for(approach.bits - self._growth, self.margin(approach))

    def longest_jump(self, most_steps: Lanes) -> Lanes:
        """The furthest approach whose series is good enough."""
        search = Variables(index=self._count - 1)

        def unfit() -> Lanes:
            approach = Item(self._approaches, search.index)
            fits = (self.margin(approach) >= self._least_margin) & (approach.sums.steps <= most_steps)
            return (search.index > 0) & ~(fits & (self.terms(approach) <= approach.terms))

        with loop(unfit):
            search.index -= 1
        return search.index

    def credit_longer_jumps(self, taken: Lanes, arithmetic: Arithmetic, caution: Lanes) -> Lanes:
        """With what they would have saved here. Returns one that has now saved `caution` times its cost, or 0."""
        square, base, earned = arithmetic.nanoseconds, Item(self._approaches, taken), Variables(index=whole(0))
        lead = where(taken > 0, jump_nanoseconds(self.terms(base), square), 0) - base.nanoseconds
        for index in indices(self._count - 1, taken, -1):
            approach = Item(self._approaches, index)
            margin, retrace = self.margin(approach), lead + approach.nanoseconds
            terms = terms_for(approach.bits, maximum(margin - SPARE_MARGIN, 1))
            savings, needed = approach.array_of("savings"), approach.array_of("needed_terms")
            saving = maximum(retrace - jump_nanoseconds(self.terms(approach), square), 0)
            with when((margin >= self._least_margin) & (terms > approach.terms)):
                for size in indices(exponent_of((terms - 1).astype(FLOAT)) - 1, TERM_CLASSES):
                    savings[size], needed[size] = savings[size] + saving, maximum(needed[size], terms)
                    with when(savings[size] > caution * _building_nanoseconds(needed[size], retrace, arithmetic)):
                        approach.wanted_terms, earned.index = needed[size], index
        return earned.index

    def land(self, arithmetic: Arithmetic, bits: Lanes, approach: Item, series: Array, z: Array, t: Array) -> None:
        """Horner's rule. Each power of t spares its coefficient a margin's worth of bits."""
        last = self.terms(approach) - 1
        for order in indices(last - 1, -1, -1):
            coefficient = arithmetic.number(series, approach.first_term + order)
            so_far = either(order == last - 1, arithmetic.number(coefficient, 1), z)
            arithmetic.to_bits(bits - order.astype(FLOAT) * self.margin(approach)).multiply_add(
                z, so_far, t, coefficient
            )
