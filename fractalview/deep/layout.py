"""Writing an orbit's points and skips in the form that the iteration kernel reads."""

import math
from typing import NamedTuple

import numpy as np

from fractalview.deep.merging import TERMS, Skip, single_step
from fractalview.deep.points import FLOAT, has_creases, point_type, power_of_two
from fractalview.formula.recurrence import FoldedPower
from fractalview.kernels.iterate.table_layout import crease_record, point_record, skip_record
from fractalview.lanes import Array, Handle, Lanes, Variables, maximum, minimum, when, where
from fractalview.lanes.complexes import Complex
from fractalview.lanes.routines import Item, indices, routine, whole

LOST_BITS = 2**29 - 1  # of a float64, on becoming a float32
DITHERS = 405_271_861, 305_930_677  # odd, and near LOST_BITS times irrationals, so that their multiples spread evenly


class Layout(NamedTuple):
    form: FoldedPower
    real: type[np.floating]

    @property
    def complex(self) -> np.dtype:
        return np.result_type(self.real, np.complex64)


@routine(*[np.ndarray] * 4, *[int] * 5, float, float)
def write_points(
    layout: Layout,
    orbit: Handle,
    points: Handle,
    plain: Handle,
    creases: Handle,
    first: Lanes,
    count: Lanes,
    total: Lanes,
    copies: Lanes,
    next_jump: Lanes,
    safe: Lanes,
    least: Lanes,
) -> None:
    """`count` points, which go at `first` among the table's `total`. `safe` and `least` are squared deltas.

    Backwards, since the delta that is enough at one point follows from what is enough at the next.
    """
    power, ahead = layout.form.power, Variables(enough=safe, jump=next_jump)
    spread = whole(LOST_BITS + 1) // copies
    for index in indices(count - 1, -1, -1):
        source, m = Array(orbit, point_type(layout.form))[index], first + index
        unit, point = power_of_two(source.exponent), Item(Array(points, point_record(layout.complex)), m)
        for copy in indices(copies - 1, -1, -1):
            z = source.z
            if layout.real is np.float32:
                z = Complex(
                    *(_dithered(x, m * step + copy * spread) for x, step in zip((z.re, z.im), DITHERS, strict=True))
                )
            Item(Array(plain, layout.complex), copy * total + m).write(z * unit)
            point.z = z
        norm = (source.z * unit).norm
        before = ahead.enough * (1 / math.prod([norm] * (power - 1), start=power**2))
        unknown = (norm <= safe) | (source.jump != 0) | (index == count - 1)
        ahead.enough = where(unknown, safe, minimum(safe, maximum(before, least)))
        ahead.jump = where(source.jump != 0, m, ahead.jump)
        point.exponent, point.choices, point.direct_from, point.next_jump = (
            source.exponent,
            (0, 0, 0),
            ahead.enough,
            ahead.jump,
        )
        if has_creases(layout.form):
            Item(Array(creases, crease_record(layout.real)), m).write((source.parts, source.exponents))


def _dithered(part: Lanes, dither: Lanes) -> Lanes:
    """As a float32, rounded up or down in due proportion. On a cycle, rounding to nearest would err always one way."""
    return ((part.view(np.int64) + (dither & LOST_BITS)) & ~LOST_BITS).view(FLOAT)


@routine(*[np.ndarray] * 5, int, float, int)
def write_skips(
    layout: Layout,
    found: Handle,
    order: Handle,
    points: Handle,
    skips: Handle,
    choices: Handle,
    count: Lanes,
    adds_d: Lanes,
    largest_d: Lanes,
) -> None:
    """Give each anchor a choice for every size of delta, naming the longest skip that holds for it.

    Every anchor's first choice is skip 0, the single step. Other points share a list of only that.
    """
    terms, places, listed = Array(found, TERMS), Array(order, np.int64), Array(choices, np.int32)
    written = Variables(choices=whole(1), anchor=whole(-1))

    laid_out = Array(skips, skip_record(layout.complex))
    _write_skip(Item(laid_out), single_step(adds_d, whole(0)), largest_d)

    def choose(index: Lanes) -> None:
        listed[written.choices] = index.astype(np.int32)
        written.choices += 1

    for index in indices(0, count):
        skip, following = (Item(terms, places[minimum(index + ahead, count - 1)]) for ahead in (0, 1))
        _write_skip(Item(laid_out, index + 1), Skip.of(skip), largest_d)
        point = Item(Array(points, point_record(layout.complex)), skip.start)
        with when(skip.start != written.anchor):
            point.choices, written.anchor = (written.choices + 1 + skip.size, written.choices, 0), skip.start
            choose(whole(0))
        is_longest = (index == count - 1) | (following.start != skip.start)
        for _ in indices(0, where(is_longest, 1, skip.size - following.size)):
            choose(index + 1)
        point.choices = (*point.choices[:2], written.choices - 1)


def _write_skip(laid_out: Item, skip: Skip, largest_d: Lanes) -> None:
    """The kernel takes f and g already multiplied by a, and d in units of the largest."""
    d = power_of_two(largest_d - skip.level)
    for name in "a", "kappa", "kappa_bar", "exponent", "level", "end", "mirrored", "length":
        setattr(laid_out, name, getattr(skip, name))
    laid_out.minibrot, laid_out.entry = 0, (0, 0)
    laid_out.f, laid_out.h = skip.f * skip.a, skip.h * d
    laid_out.g, laid_out.g_bar = skip.g * skip.a * d, skip.g_bar * skip.a * d
