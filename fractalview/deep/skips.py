"""Finding the skips that pixels will want along an orbit.

The orbit is cut into short *blocks*, whose skips are made a vector at a time. A pixel must stop wherever its delta is
not small beside Z. Call the starts of blocks where any pixel might have to *anchors*. From an anchor it never needs to
stop short of the next point that is tighter than all since, and never skips past one that is tighter than the anchor
itself. So the useful skips are the intervals of a Cartesian tree on the anchors, and one pass with a stack finds them.
"""

import math

import numpy as np

from fractalview.deep.merging import TERMS, Skip, SkipRule, single_step
from fractalview.deep.points import FLOAT, exponent_of, has_creases, log_size, point_type, power_of_two, rough_log2
from fractalview.formula.recurrence import FoldedPower
from fractalview.lanes import (
    Array,
    Handle,
    Lanes,
    Scratch,
    Variables,
    constant,
    lane_numbers,
    loop,
    maximum,
    minimum,
    record,
    some,
    when,
    where,
)
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import Item, indices, routine, subroutine, whole
from fractalview.progress import Progress, Stage, Work

SHORTEST = 12  # fewer steps are cheaper made one by one
LONGEST_BLOCK, LEAST_BLOCKS = (
    32,
    128,
)  # a pixel loses half a block where it leaves a skip, so short orbits have short ones
NEAR_RETURN = -4  # log2 of a step's derivative, below which a pixel that stops there could skip far again
SLICE_POINTS = 2**17

OPEN_SKIP = record(
    skip=TERMS,
    slack="f8",  # log2 of the largest w, at the orbit's start, that could skip over this one's first point
    growth="f8",  # log2 |dZ / dw| just after that point
)
STATE = record(
    blocks=(TERMS, (WIDTH,)),
    trial=TERMS,
    retraced=TERMS,  # from Z_0 to here, for as long as an approach ahead needs that
    starts=("i8", (WIDTH + 1,)),  # of the blocks in hand, and the end of the last
    m="i8",
    depth="i8",
    found="i8",
    approach="i8",  # the first that has not been passed
    slope_norm="f8",  # |dZ_m / dZ_1|^2, over 2^slope_exponent
    slope_exponent="i8",
    largest_w="f8",
)


def find_skips(
    form: FoldedPower, points: np.ndarray, approaches: np.ndarray, julia: bool, tolerance: float, largest_d: int
) -> Work[np.ndarray]:
    """Along one orbit, whose approaches are at these points. Skips with the same start come shortest first."""
    state, found, last = np.zeros(1, STATE), [], points.size - 1
    stack, retraced = np.empty(128, OPEN_SKIP), np.empty(approaches.size, TERMS)
    block = min(LONGEST_BLOCK, 1 + last // LEAST_BLOCKS)
    while (m := int(state["m"][0])) < last:
        depth, state["found"] = int(state["depth"][0]), 0
        if 2 * depth > stack.size:
            stack = np.resize(stack, 4 * stack.size)
        room = np.empty(stack.size + min(last, 2048), TERMS)
        arrays = state, points, approaches, retraced, stack, room
        sizes = last, approaches.size, stack.size, room.size, m + SLICE_POINTS, block
        scan(form, *arrays, *sizes, float(not julia), math.sqrt(tolerance), largest_d)
        found.append(room[: state["found"][0]])
        yield Progress(Stage.TABLE, m / last)
    return joined(found)


def joined(parts: list[np.ndarray]) -> np.ndarray:
    """As bytes, which numpy copies far sooner than records."""
    if len(parts) == 1:
        return parts[0]
    return np.concatenate([np.empty(0, np.uint8), *(part.view(np.uint8) for part in parts)]).view(TERMS)


@routine(*[np.ndarray] * 6, *[int] * 6, float, float, int)
def scan(
    form: FoldedPower,
    states: Handle,
    points: Handle,
    approaches: Handle,
    retraced: Handle,
    stack: Handle,
    found: Handle,
    last: Lanes,
    approach_count: Lanes,
    stack_size: Lanes,
    found_size: Lanes,
    stop: Lanes,
    block_length: Lanes,
    *rule: Lanes,
) -> None:
    """Take in points until the slice is done or an array is full."""
    state, skip_rule = Item(Array(states, STATE)), SkipRule(form, *rule)
    blocks = _Blocks(
        skip_rule, state, Array(points, point_type(form)), last, Array(approaches, np.int64), approach_count
    )
    tree = _Tree(skip_rule, state, blocks.points, Array(stack, OPEN_SKIP), Array(found, TERMS))

    def has_room() -> Lanes:
        return (state.depth + WIDTH < stack_size) & (state.found + 2 * state.depth + 3 * WIDTH < found_size)

    with loop(lambda: (state.m < minimum(last, stop)) & has_room()):
        blocks.cut(block_length)
        blocks.merge()
        for lane in indices(0, WIDTH):
            with when(state.m < last):
                block = Item(state.array_of("blocks"), lane)
                blocks.follow_jumps(block, Array(retraced, TERMS))
                tree.take(block)
                state.m = block.end
        with when(state.m == last):
            tree.finish()


def _merge(rule: SkipRule, *items: Item) -> None:
    @subroutine
    def merge(numbers: tuple[Lanes, ...], first: Item, point: Item, second: Item, result: Item) -> None:
        result.write(SkipRule(rule.form, *numbers).merged(Skip.of(first), point, Skip.of(second)))

    merge((rule.adds_d, rule.most_share, rule.largest_d), *items)


class _Blocks:
    def __init__(
        self, rule: SkipRule, state: Item, points: Array, last: Lanes, approaches: Array, count: Lanes
    ) -> None:
        self._rule, self._state, self.points, self._last = rule, state, points, last
        self._approaches, self._count = approaches, count

    def cut(self, longest: Lanes) -> None:
        """The next vector's worth. Each ends at a point that pixels must be able to start from, or else near 0."""
        starts, ahead = self._state.array_of("starts"), Variables(approach=self._state.approach)
        starts[whole(0)] = self._state.m
        for lane in indices(0, WIDTH):
            start = starts[lane]
            length = minimum(longest, 2 + (start >> 3))  # every pixel that rebases passes the first points
            with loop(lambda: self._approach_m(ahead.approach) <= start):  # noqa: B023
                ahead.approach += 1
            furthest = minimum(minimum(start + length, self._last), self._approach_m(ahead.approach))
            starts[lane + 1] = self._end(
                start, where(self.points[start].jump != 0, minimum(start + 1, furthest), furthest), length
            )

    def merge(self) -> None:
        rule, starts = self._rule, self._state.array_of("starts")
        start, end = starts.read_run(whole(0)), starts.read_run(whole(1))
        so_far, next_point = Scratch(skip=single_step(rule.adds_d, start)), Variables(m=start + 1)
        with loop(lambda: some(next_point.m < end)):
            m = next_point.m
            longer = rule.merged(so_far.skip, self.points[minimum(m, end)], single_step(rule.adds_d, m))
            so_far.skip, next_point.m = where(m < end, longer, so_far.skip), m + 1
        self._state.array_of("blocks")[lane_numbers()] = so_far.skip

    def follow_jumps(self, block: Item, retraced: Array) -> None:
        """Keep the skip from Z_0 to each approach, and make a jump's from that."""
        state, point = self._state, Item(self.points, block.start)
        with loop(lambda: self._approach_m(state.approach) <= block.start):
            Item(retraced, state.approach).write(state.retraced)
            state.approach += 1
        with when(point.jump != 0):
            block.write(self._rule.jump(Skip.of(Item(retraced, point.jump)), point, block.start))
        with when(block.start == 0):
            state.retraced = block
        with when((block.start > 0) & (state.approach < self._count)):
            _merge(self._rule, state.retraced, point, block, state.retraced)

    def _approach_m(self, index: Lanes) -> Lanes:
        return where(index < self._count, self._approaches[minimum(index, self._count - 1)], self._last + 1)

    def _end(self, start: Lanes, furthest: Lanes, length: Lanes) -> Lanes:
        """The first point before `furthest` that needs to start a block. If none does, the smallest of the last few."""
        form, search = self._rule.form, Variables(m=start + 1, least=constant(math.inf, FLOAT), best=furthest)

        def is_ordinary() -> Lanes:
            point = Item(self.points, minimum(search.m, furthest))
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
                size = log_size(Item(self.points, m).z, Item(self.points, m).exponent)
                search.best, search.least = where(size < search.least, (m, size), (search.best, search.least))
        return minimum(search.m, search.best)


class _Tree:
    """Each skip on the stack ends where the next starts."""

    def __init__(self, rule: SkipRule, state: Item, points: Array, stack: Array, found: Array) -> None:
        self._rule, self._state, self._points, self._stack, self._found = rule, state, points, stack, found

    def take(self, block: Item) -> None:
        state, power, point = self._state, self._rule.form.power, Item(self._points, block.start)
        growth, size = self._growth(), log_size(point.z, point.exponent)
        with when(block.start == 0):
            state.slope_norm, state.largest_w = 1, math.inf
            self._open(block, constant(-math.inf, FLOAT))
        with when(block.start > 0):
            self._grow(
                math.prod([maximum(point.z.norm, 0.25)] * (power - 1), start=constant(power**2, FLOAT)),
                point.exponent.astype(np.int64) * (power - 1),
            )
            with when(point.jump != 0):  # a pixel there has no single step to fall back on
                self._keep(block)
            top, trial = Item(self._stack, state.depth - 1), state.trial
            _merge(self._rule, top.skip, point, block, trial)
            passed = (trial.radius > 0) & (trial.size.astype(FLOAT) - top.growth > state.largest_w)
            with when(passed):
                top.skip = trial
            with when(~passed):
                # A pixel whose w is larger than this has been rebased by now.
                state.largest_w = minimum(state.largest_w, size - growth + 2)
                room, level = self._rule.clearance(point)
                slack = level.astype(FLOAT) + rough_log2(room) - growth
                self._close(slack)
                self._open(block, slack)
        self._grow(maximum(block.a.norm, 0.25), block.exponent)

    def finish(self) -> None:
        self._close(constant(-math.inf, FLOAT))
        self._keep(Item(self._stack).skip)

    def _growth(self) -> Lanes:
        return 0.5 * (self._state.slope_exponent.astype(FLOAT) + rough_log2(self._state.slope_norm))

    def _grow(self, norm: Lanes, exponent: Lanes) -> None:
        state = self._state
        excess = exponent_of(norm := state.slope_norm * norm)
        state.slope_norm, state.slope_exponent = (
            norm * power_of_two(-excess),
            state.slope_exponent + excess + 2 * exponent,
        )

    def _open(self, block: Item, slack: Lanes) -> None:
        opened = Item(self._stack, self._state.depth)
        opened.skip, opened.slack, opened.growth = block, slack, self._growth()
        self._state.depth += 1

    def _close(self, slack: Lanes) -> None:
        """End the skips that start at points with more slack than this, and lengthen the one below them."""
        state = self._state
        with loop(lambda: (state.depth > 1) & (Item(self._stack, state.depth - 1).slack >= slack)):
            below, ended = (Item(self._stack, state.depth - down).skip for down in (2, 1))
            self._keep(ended)
            _merge(self._rule, below, Item(self._points, ended.start), ended, longer := state.trial)
            with when((longer.radius == 0) | (longer.size < below.size)):
                self._keep(below)
            below.write(longer)
            state.depth -= 1

    def _keep(self, skip: Item) -> None:
        with when((skip.radius > 0) & (skip.length >= SHORTEST)):
            Item(self._found, self._state.found).write(skip)
            self._state.found += 1
