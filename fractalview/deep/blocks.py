"""Cutting an orbit into short runs of points, and making the skips of those a vector at a time."""

import math

import numpy as np

from fractalview.deep.merging import TERMS, Skip, SkipRule, merge_into, single_step
from fractalview.deep.points import FLOAT, has_creases, log_size
from fractalview.lanes import (
    Array,
    Lanes,
    Scratch,
    Variables,
    constant,
    lane_numbers,
    loop,
    minimum,
    record,
    some,
    when,
    where,
)
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import Item, indices, whole

NEAR_RETURN = -4  # log2 of a step's derivative, below which a pixel that stops there could skip far again
# A pixel loses half a block where it leaves a skip, so short orbits have short ones.
LONGEST_BLOCK, LEAST_BLOCKS = 32, 128

BLOCKS_STATE = record(
    blocks=(TERMS, (WIDTH,)),
    retraced=TERMS,  # from Z_0 to here, for as long as an approach ahead needs that
    starts=("i8", (WIDTH + 1,)),  # of the blocks in hand, and the end of the last
    m="i8",  # where the next block starts
    approach="i8",  # the first that has not been passed
)


class Blocks:
    def __init__(
        self, rule: SkipRule, state: Item, points: Array, last: Lanes, approaches: Array, count: Lanes
    ) -> None:
        self._rule, self._state, self._points, self._last = rule, state, points, last
        self._approaches, self._count = approaches, count

    def cut(self) -> None:
        """The next vector's worth. Each ends at a point that pixels must be able to start from, or else near 0."""
        starts, ahead = self._state.array_of("starts"), Variables(approach=self._state.approach)
        longest = minimum(1 + self._last // LEAST_BLOCKS, LONGEST_BLOCK)
        starts[whole(0)] = self._state.m
        for lane in indices(0, WIDTH):
            start = starts[lane]
            length = minimum(longest, 2 + (start >> 3))  # every pixel that rebases passes the first points
            with loop(lambda: self._approach_m(ahead.approach) <= start):  # noqa: B023
                ahead.approach += 1
            furthest = minimum(minimum(start + length, self._last), self._approach_m(ahead.approach))
            starts[lane + 1] = self._end(
                start, where(self._points[start].jump != 0, minimum(start + 1, furthest), furthest), length
            )

    def merge(self) -> None:
        rule, starts = self._rule, self._state.array_of("starts")
        start, end = starts.read_run(whole(0)), starts.read_run(whole(1))
        so_far, next_point = Scratch(skip=single_step(rule.adds_d, start)), Variables(m=start + 1)
        with loop(lambda: some(next_point.m < end)):
            m = next_point.m
            longer = rule.merged(so_far.skip, self._points[minimum(m, end)], single_step(rule.adds_d, m))
            so_far.skip, next_point.m = where(m < end, longer, so_far.skip), m + 1
        self._state.array_of("blocks")[lane_numbers()] = so_far.skip

    def follow_jumps(self, block: Item, retraced: Array) -> None:
        """Keep the skip from Z_0 to each approach, and make a jump's from that."""
        state, point = self._state, Item(self._points, block.start)
        with loop(lambda: self._approach_m(state.approach) <= block.start):
            Item(retraced, state.approach).write(state.retraced)
            state.approach += 1
        with when(point.jump != 0):
            block.write(self._rule.jump(Skip.of(Item(retraced, point.jump)), point, block.start))
        with when(block.start == 0):
            state.retraced = block
        with when((block.start > 0) & (state.approach < self._count)):
            merge_into(self._rule, state.retraced, point, block, state.retraced)

    def _approach_m(self, index: Lanes) -> Lanes:
        return where(index < self._count, self._approaches[minimum(index, self._count - 1)], self._last + 1)

    def _end(self, start: Lanes, furthest: Lanes, length: Lanes) -> Lanes:
        """The first point before `furthest` that needs to start a block. If none does, the smallest of the last few."""
        form, search = self._rule.form, Variables(m=start + 1, least=constant(math.inf, FLOAT), best=furthest)

        def is_ordinary() -> Lanes:
            point = Item(self._points, minimum(search.m, furthest))
            ordinary = (search.m < furthest) & (point.jump == 0) & (point.exponent * (form.power - 1) >= NEAR_RETURN)
            return (
                ordinary & (self._rule.clearance(point)[1] >= point.exponent.astype(np.int64))
                if has_creases(form)
                else ordinary
            )

        with loop(is_ordinary):
            search.m += 1
        with when((search.m == start + length) & (search.m <= furthest)):
            for m in indices(search.m - (length >> 2), search.m + 1):
                size = log_size(Item(self._points, m).z, Item(self._points, m).exponent)
                search.best, search.least = where(size < search.least, (m, size), (search.best, search.least))
        return minimum(search.m, search.best)
