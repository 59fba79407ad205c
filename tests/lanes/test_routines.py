import numpy as np

from fractalview.lanes import Array, Variables, record, when
from fractalview.lanes.routines import Item, indices, routine, subroutine, whole, window

PAIR = record(z="c16", count="i4")
STATE = record(best=PAIR, total="f8")


@subroutine
def add_to(state, item, scale):
    state.total += item.z.norm * scale
    with when(item.count > state.best.count):
        state.best = item


@routine(np.ndarray, np.ndarray, int)
def survey(scale, states, pairs, count):
    for index in indices(0, count):
        add_to(Item(Array(states, STATE)), Item(Array(pairs, PAIR), index), scale)


@routine(np.ndarray)
def slide(_, numbers):
    array, seen = Array(numbers, np.float64), Variables(last=whole(0))
    for index in indices(10, 0, -3):
        seen.last = index
    array.write_run(whole(16), window(array.read_run(whole(0)), array.read_run(whole(8)), 3))
    array[whole(0)] = seen.last.astype(np.float64)


def test_items_are_read_and_written_in_place_for_each_variant():
    pairs = np.array([(3 + 4j, 2), (1j, 7), (2, 5)], PAIR)
    for scale in 1.0, 3.0:
        state = np.zeros(1, STATE)
        survey(scale, state, pairs, pairs.size)
        assert (state["best"][0], state["total"][0]) == (pairs[1], 30 * scale)


def test_a_window_spans_two_vectors_and_a_loop_can_count_down():
    numbers = np.arange(24.0)
    slide(None, numbers)
    assert numbers[[0, *range(16, 24)]].tolist() == [1, *range(3, 11)]
