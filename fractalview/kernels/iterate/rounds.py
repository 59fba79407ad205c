"""Taking tiles of pixels through round after round, each with twice the budget, until none is left waiting.

A CPU thread runs these functions in a loop with its kernel, so that it seldom needs the GIL. For a GPU, Python calls
them between launches.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fractalview.lanes import HANDLE, Array, Handle, Lanes, maximum, minimum, when, where
from fractalview.lanes.addresses import claim, handle_at
from fractalview.lanes.routines import Item, routine

BLOCK = 8  # a tile is numbered in squares of this side, so that a packet's pixels are neighbours
LEAST_STEPS = 16  # what starting and finishing a pixel cost

# The first of an iteration's arguments.
ROUND_ARGS: dict[str, Any] = {
    "pool": (HANDLE, (2,)),  # the pixels that this round takes, and those that it leaves
    "survivor_count": HANDLE,  # an int32 that counts the latter
    "queue": "i8",  # the host's address of a QUEUE
    "tile_address": "i8",  # and of the argument that names the tile in hand
    "steps": "i8",  # that launches may still take, before Python has its turn
    "survived": "i4",  # that count: the CPU counts right here, and a GPU copies its counter back
    "resumes": "i4",  # whether the items are waiting pixels, or places in a tile
    "count": "i4",
    "first": "i4",  # of the items that are still to be launched
    "stop": "i4",  # of those in the next launch
    "budget": "i4",  # in direct steps; a round with none only packs scattered pixels together
    "first_budget": "i4",
    "most_budget": "i4",
    "most_steps": "i4",  # that the limit lets a pixel take
    "pauses": "i4",  # whether to return after each round
}
ROUNDS = np.dtype(list(ROUND_ARGS.items()), align=True)
TILE = np.dtype(("i4", (4,)))  # left, top, right and bottom
# The tiles follow this heading, which is as long as one of them.
QUEUE = np.dtype([("claimed", "i4"), ("count", "i4"), ("scattered", "i4"), ("unused", "i4")])


def plan_launch(rounds: Item) -> None:
    """Set where the next launch must stop, if it is to take no more than the steps that are left."""
    block_steps = maximum(minimum(rounds.budget, rounds.most_steps), LEAST_STEPS).astype(np.int64) * BLOCK**2
    affordable = maximum(rounds.steps // block_steps, 1)
    blocks = minimum(affordable, _whole_parts(rounds.count - rounds.first, BLOCK**2).astype(np.int64))
    rounds.stop = minimum(rounds.first + blocks.astype(np.int32) * BLOCK**2, rounds.count)
    rounds.steps -= blocks * block_steps


def end_launch(rounds: Item) -> None:
    """Move on to the next launch, round or tile. The count is 0 once the queue is empty."""
    rounds.first = rounds.stop
    with when(rounds.stop >= rounds.count):
        rounds.count, rounds.survived, rounds.first, rounds.resumes = rounds.survived, 0, 0, 1
        rounds.pool = rounds.pool[::-1]
        rounds.budget = minimum(maximum(2 * rounds.budget, rounds.first_budget), rounds.most_budget)
        rounds.steps = where(rounds.pauses != 0, 0, rounds.steps)
        with when(rounds.count == 0):
            _claim_tile(rounds)


def _claim_tile(rounds: Item) -> None:
    queue = handle_at(rounds.queue)
    heading, number = Item(Array(queue, QUEUE)), claim(queue)
    with when(number < heading.count):
        left, top, right, bottom = tile = Array(queue, TILE)[number + 1]
        Item(Array(handle_at(rounds.tile_address), TILE)).write(tile)
        rounds.count = _whole_parts(right - left, BLOCK) * _whole_parts(bottom - top, BLOCK) * BLOCK**2
        rounds.resumes, rounds.budget = 0, where(heading.scattered != 0, 0, rounds.first_budget)


def _whole_parts(total: Lanes, part: int) -> Lanes:
    return (total + (part - 1)) // part


@routine(np.ndarray)
def _run(step: str, args: Handle) -> None:
    {"plan_launch": plan_launch, "end_launch": end_launch}[step](Item(Array(args, ROUNDS)))


def on_host(step: Callable[[Item], None], args: np.ndarray) -> None:
    """Call one of the functions above from Python."""
    _run(step.__name__, args)
