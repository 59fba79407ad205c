"""In every emitter's branches and loops, a lane computes what plain Python does."""

import math

import numpy as np
import pytest

from fractalview.lanes import Scratch, Variables, constant, leader, loop, repeat, some, when, where
from fractalview.lanes.complexes import Complex

NUMBERS = np.random.default_rng(0).integers(1, 200, 301, np.int32)


def steps_to_one(n):
    return 0 if n == 1 else 1 + steps_to_one(3 * n + 1 if n % 2 else n // 2)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_loops_of_unequal_length_with_branches_in_them(target, dtype):
    def collatz(start):
        state = Variables(n=start, steps=constant(0, np.int32))
        with loop(lambda: state.n != 1):
            n = state.n
            state.n, state.steps = n >> 1, state.steps + 1
            with when(n & 1 == 1):
                state.n = 3 * n + 1
        return [state.steps]

    (steps,) = target.map(collatz, [np.int32], NUMBERS.astype(dtype))
    assert steps.tolist() == [*map(steps_to_one, NUMBERS.tolist())]


def test_nested_branches_spare_the_lanes_that_do_not_take_them(target):
    def classify(n):
        found = Variables(kind=constant(0, np.int32), flag=constant(False, bool), z=Complex(*[n.astype(float)] * 2))
        with when(n & 1 == 0):
            inner = Variables(kind=constant(1, np.int32))
            with when(n > 100), when(constant(True, bool)):
                inner.kind, found.flag = 2, True
            found.kind, found.z = inner.kind, found.z * found.z
        with when(n > 1000):
            found.kind = -1
        with when(constant(False, bool)):
            found.kind = -2
        return found.kind, found.flag, found.z.im

    results = target.map(classify, [np.int32, bool, np.float64], NUMBERS)
    true = [(0, 0, n) if n % 2 else (1 + (n > 100), n > 100, 2 * n * n) for n in NUMBERS.tolist()]
    assert np.array_equal(np.transpose(results), true)


def test_a_variable_made_in_a_loop_starts_afresh_at_each_turn(target):
    def count_bits_below(n):
        outer = Variables(n=n, total=constant(0, np.int32))
        with loop(lambda: outer.n > 50):
            inner = Scratch(rest=outer.n)
            with loop(lambda: inner.rest != 0):
                outer.total, inner.rest = outer.total + (inner.rest & 1), inner.rest >> 1
            outer.n -= 1
        return [outer.total]

    (totals,) = target.map(count_bits_below, [np.int32], NUMBERS)
    assert totals.tolist() == [sum(each.bit_count() for each in range(51, n + 1)) for n in NUMBERS.tolist()]


def test_a_value_that_has_been_read_does_not_follow_its_variable(target):
    def euclid(n):
        pair = Variables(a=n, b=constant(120, np.int32))
        with loop(lambda: pair.b != 0):
            pair.a, pair.b = pair.b, pair.a - pair.a // where(pair.b == 0, 1, pair.b) * pair.b
        return [pair.a]

    assert target.map(euclid, [np.int32], NUMBERS)[0].tolist() == [math.gcd(n, 120) for n in NUMBERS.tolist()]


def test_repeat_makes_so_many_turns_and_numbers_them(target):
    """WGSL writes out those that are short and constant."""
    counts = [0, 1, 5, 16, 17, 40]

    def item(args, index):
        for place, times in enumerate([*(constant(count, np.int32) for count in counts), args.times]):
            state = Variables(total=index)
            with when(index & 3 != 0), repeat(times) as outer, repeat(constant(2, np.int32)) as inner:
                state.total = (state.total * 3 + outer.number + inner.number) & 0xFFFF
            args.totals[index * 7 + place] = state.total

    def true(total, times):
        for outer in range(times if total & 3 else 0):
            total = ((total * 3 + outer) * 3 + outer + 1) & 0xFFFF
        return total

    totals = target.run(item, 70, times=np.int32(9), totals=np.zeros(70 * 7, np.int32))["totals"]
    assert totals.tolist() == [true(index, times) for index in range(70) for times in (*counts, 9)]


@pytest.mark.parametrize("times", [8, 100])
def test_a_repeat_stops_when_no_lane_needs_it(target, times):
    def halvings(n):
        state = Variables(n=n, turns=constant(0, np.int32))
        with repeat(constant(times, np.int32)) as turn:
            turn.stop_if(~some(state.n > 3))
            state.turns += 1
            with when(state.n > 3):
                state.n >>= 1
        return state.n, state.turns

    numbers = NUMBERS[:256]
    left, turns = target.map(halvings, [np.int32] * 2, numbers)
    needed = np.array([max(0, n.bit_length() - 2) for n in numbers.tolist()])
    assert np.array_equal(left, numbers >> needed)
    assert np.array_equal(turns, needed.reshape(-1, target.width).max(axis=1).repeat(target.width))


def test_some_heeds_only_active_lanes(target):
    def any_large(n):
        found = Variables(large=constant(False, bool))
        with when(n & 1 == 1):
            found.large = some(n > 195)
        return [found.large]

    packets = NUMBERS[:256].reshape(-1, target.width)
    odd = packets % 2 == 1
    (large,) = target.map(any_large, [bool], packets.ravel())
    assert np.array_equal(large, (odd & (odd & (packets > 195)).any(axis=1, keepdims=True)).ravel())


def test_a_loop_over_leaders_serves_each_lane_once_with_its_own_number(target):
    def function(number):
        lane = Variables(waiting=number > 0, served=number * 0)
        with loop(lambda: lane.waiting):
            shared = leader(number)
            with when(number == shared):
                lane.served, lane.waiting = lane.served + shared, False
        return (lane.served,)

    numbers = (np.arange(200, dtype=np.int32) * 7) % 5
    assert (target.map(function, [np.int32], numbers)[0] == numbers).all()
