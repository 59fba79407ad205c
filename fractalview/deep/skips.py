"""Finding the skips that pixels will want along an orbit.

They are merged from the skips of short blocks. A pixel must stop wherever its delta is not small beside Z. Call the
starts of blocks where any pixel might have to *anchors*. From an anchor it never needs to stop short of the next point
that is tighter than all since, and never skips past one that is tighter than the anchor itself. So the useful skips
are the intervals of a Cartesian tree on the anchors, and one pass with a stack finds them.
"""

import math

import numpy as np

from fractalview.deep.blocks import BLOCKS_STATE, Blocks
from fractalview.deep.merging import TERMS, SkipRule, merge_into
from fractalview.deep.points import FLOAT, exponent_of, log_size, point_type, power_of_two, rough_log2
from fractalview.formula.recurrence import FoldedPower
from fractalview.lanes import (
    Array,
    Handle,
    Lanes,
    constant,
    loop,
    maximum,
    minimum,
    record,
    when,
)
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import Item, indices, routine
from fractalview.progress import Progress, Stage, Work

SHORTEST = 12  # fewer steps are cheaper made one by one
SLICE_POINTS = 2**17

OPEN_SKIP = record(
    skip=TERMS,
    slack="f8",  # log2 of the largest w, at the orbit's start, that could skip over this one's first point
    growth="f8",  # log2 |dZ / dw| just after that point
)
STATE = record(
    blocks=BLOCKS_STATE,
    trial=TERMS,
    depth="i8",
    found="i8",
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
    while (m := int(state["blocks"]["m"][0])) < last:
        depth, state["found"] = int(state["depth"][0]), 0
        if 2 * depth > stack.size:
            stack = np.resize(stack, 4 * stack.size)
        room = np.empty(stack.size + min(last, 2048), TERMS)
        arrays = state, points, approaches, retraced, stack, room
        sizes = last, approaches.size, stack.size, room.size, m + SLICE_POINTS
        scan(form, *arrays, *sizes, float(not julia), math.sqrt(tolerance), largest_d)
        found.append(room[: state["found"][0]])
        yield Progress(Stage.TABLE, m / last)
    return joined(found)


def joined(parts: list[np.ndarray]) -> np.ndarray:
    """As bytes, which numpy copies far sooner than records."""
    if len(parts) == 1:
        return parts[0]
    return np.concatenate([np.empty(0, np.uint8), *(part.view(np.uint8) for part in parts)]).view(TERMS)


@routine(*[np.ndarray] * 6, *[int] * 5, float, float, int)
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
    *rule: Lanes,
) -> None:
    """Take in points until the slice is done or an array is full."""
    state, skip_rule = Item(Array(states, STATE)), SkipRule(form, *rule)
    cursor, orbit = state.blocks, Array(points, point_type(form))
    blocks = Blocks(skip_rule, cursor, orbit, last, Array(approaches, np.int64), approach_count)
    tree = _Tree(skip_rule, state, orbit, Array(stack, OPEN_SKIP), Array(found, TERMS))

    def has_room() -> Lanes:
        return (state.depth + WIDTH < stack_size) & (state.found + 2 * state.depth + 3 * WIDTH < found_size)

    with loop(lambda: (cursor.m < minimum(last, stop)) & has_room()):
        blocks.cut()
        blocks.merge()
        for lane in indices(0, WIDTH):
            with when(cursor.m < last):
                block = Item(cursor.array_of("blocks"), lane)
                blocks.follow_jumps(block, Array(retraced, TERMS))
                tree.take(block)
                cursor.m = block.end
        with when(cursor.m == last):
            tree.finish()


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
            merge_into(self._rule, top.skip, point, block, trial)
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
            merge_into(self._rule, below, Item(self._points, ended.start), ended, longer := state.trial)
            with when((longer.radius == 0) | (longer.size < below.size)):
                self._keep(below)
            below.write(longer)
            state.depth -= 1

    def _keep(self, skip: Item) -> None:
        with when((skip.radius > 0) & (skip.length >= SHORTEST)):
            Item(self._found, self._state.found).write(skip)
            self._state.found += 1
