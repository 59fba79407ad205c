"""The routine that takes an orbit on, a move at a time. A move is a single step or a jump.

Lengths can pass a float's range, so they are base-2 logarithms.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fractalview.deep import jumps
from fractalview.deep.bignum.arithmetic import Arithmetic
from fractalview.deep.bignum.evaluation import FIRST_SPARE, Z_REGISTER, ZERO_REGISTER, Evaluation
from fractalview.deep.points import (
    FLOAT,
    Scaled,
    exponent_of,
    has_creases,
    log_size,
    mirror,
    normalised,
    point_type,
    power_of_two,
)
from fractalview.deep.sensitivity import SUMS, log_tension, note_move
from fractalview.formula.expression import Expression, Z, degree
from fractalview.formula.recurrence import Recurrence
from fractalview.kernels.exponents import ZERO_EXPONENT
from fractalview.lanes import Array, Handle, Lanes, Variables, constant, loop, maximum, minimum, record, when, where
from fractalview.lanes.complexes import Complex
from fractalview.lanes.routines import Item, routine, whole

ATTRACTED = -64.0  # log2 of the derivative at which a critical orbit has settled on a cycle
MOVE_NANOSECONDS = 20  # beside its products

STATE = record(
    sums=SUMS,
    last="i8",  # the index of the newest point
    log_size="f8",  # log2 |Z| there
    log_distance="f8",  # from c to a nucleus that has this many steps as its period, to first order
    settled="i8",  # whether it has escaped, or is attracted to a cycle
    least_log_size="f8",  # before the newest point
    least_log_distance="f8",
    cycle_log_size="f8",  # the least `log_size` since the orbit was nearly attracted
    nanoseconds="f8",
    length="i8",  # the digits that Z has now
    approaches="i8",  # how many there are
    earned="i8",  # an approach that is waiting for its series, or 0
    # These do not change.
    digit_bits="i8",
    most_length="i8",
    bits="f8",  # to which Z must be right while differences have not grown
    least_growth="f8",  # below this, a contracting orbit needs no more bits
    attracted_log_growth="f8",
    differs_in_c="i8",  # from the pixels that follow it
    least_margin="f8",  # of a jump
    caution="f8",
    learns="i8",  # whether it notes approaches, and asks for their series
    keeps_points="i8",  # or writes each over the last; it then never jumps past its goal
)


class StepVariant(NamedTuple):
    recurrence: Recurrence
    transforms: bool


@routine(*[np.ndarray] * 7, int, int, int, float, float)
def advance(
    variant: StepVariant,
    states: Handle,
    points: Handle,
    registers: Handle,
    room: Handle,
    roots: Handle,
    approaches: Handle,
    series: Handle,
    most_last: Lanes,
    most_approaches: Lanes,
    steps: Lanes,
    nanoseconds: Lanes,
    log_radius: Lanes,
) -> None:
    """Until the orbit ends, has come so far, runs out of room or time, or wants a series."""
    state = Item(Array(states, STATE))
    arithmetic = Arithmetic.of(variant.transforms, state.digit_bits, state.most_length, room, roots)
    arrays = Array(registers, FLOAT), Array(approaches, jumps.APPROACH), Array(series, FLOAT)
    stepper = _Stepper(variant.recurrence, state, arithmetic, *arrays)

    def point() -> Item:
        return Item(Array(points, point_type(variant.recurrence.form)), state.last * state.keeps_points)

    def goes_on() -> Lanes:
        stepper.measure(point())
        has_room = (state.last * state.keeps_points < most_last) & (state.approaches < most_approaches)
        wanted = (state.settled == 0) & (state.log_distance >= log_radius) & (state.sums.steps < steps)
        return has_room & wanted & (state.nanoseconds < nanoseconds) & (state.earned == 0)

    with loop(goes_on):
        stepper.move(point(), where(state.keeps_points != 0, whole(2**62), steps - state.sums.steps))


class _Stepper:
    def __init__(
        self,
        recurrence: Recurrence,
        state: Item,
        arithmetic: Arithmetic,
        registers: Array,
        approaches: Array,
        series: Array,
    ) -> None:
        self._recurrence, self._form, self._state, self._arithmetic = recurrence, recurrence.form, state, arithmetic
        self._registers, self._approaches, self._series = registers, approaches, series
        self._z = arithmetic.number(registers, Z_REGISTER)

    def measure(self, point: Item) -> None:
        """Round Z into the point, and see whether the orbit ends there. Doing so twice changes nothing."""
        state, sums = self._state, self._state.sums
        z, exponent = normalised(*self._rounded(self._arithmetic.to_length(state.length)))
        point.z, point.exponent, point.jump = z, exponent, 0
        size = state.log_size = log_size(z, exponent)
        state.log_distance = size - sums.log_gain - sums.log_growth
        depth = state.attracted_log_growth - self._growth_after_step()
        with when(depth > ATTRACTED / 2):
            state.cycle_log_size = minimum(state.cycle_log_size, size)
        # Pixels rebase at the end, which rounds z. Only at a cycle's pass near 0 is z as small as a minibrot's detail.
        attracted = (depth > 0) & (size < state.cycle_log_size + 1 + depth)
        state.settled = where(attracted | ~(size <= math.log2(self._recurrence.ending.radius)), whole(1), 0)

    def move(self, point: Item, most_steps: Lanes) -> None:
        state, power = self._state, self._form.power
        # As pixels drift apart, fewer bits tell them apart.
        growth = maximum(self._growth_after_step(), state.least_growth)
        bits, chosen = state.bits - growth, Variables(index=whole(0))
        arithmetic = self._arithmetic.to_bits(bits)
        with when(state.log_size < state.least_log_size - 1):
            self._note_approach()
        state.least_log_size = minimum(state.least_log_size, state.log_size)

        return_ = jumps.Return(state.least_margin, self._approaches, state.approaches, power * state.log_size, growth)
        with when(power * state.log_size < -state.least_margin):
            chosen.index = return_.longest_jump(most_steps)
            with when(state.learns != 0):
                state.earned = return_.credit_longer_jumps(chosen.index, arithmetic, state.caution)
        with when(state.earned == 0):
            approach = Item(self._approaches, chosen.index)
            retraced = Variables(slope=approach.sums.slope)
            with when(chosen.index == 0):
                self._evaluation(arithmetic, point, whole(0)).store(self._z, self._recurrence.step)
                state.length = arithmetic.length
                state.nanoseconds += MOVE_NANOSECONDS + arithmetic.nanoseconds * (3 * math.log2(power) - 2)
            with when(chosen.index != 0):
                point.jump = chosen.index
                retraced.slope *= self._jump(point, return_, approach, bits - approach.sums.log_growth)
            note_move(self._form, state.sums, point, approach.sums, retraced.slope, state.differs_in_c != 0)
            state.least_log_distance = minimum(state.least_log_distance, state.log_distance)
            state.last += 1

    def _rounded(self, arithmetic: Arithmetic) -> Scaled:
        if not has_creases(self._form):
            parts, exponent = arithmetic.leading(self._z, 0, 1)
            return Complex(*parts), exponent
        # A part's distance from its crease matters, however small it is beside the other part.
        ((re,), re_exponent), ((im,), im_exponent) = (arithmetic.leading(self._z, part) for part in (0, 1))
        exponent = maximum(re_exponent, im_exponent)
        return Complex(re * power_of_two(re_exponent - exponent), im * power_of_two(im_exponent - exponent)), exponent

    def _growth_after_step(self) -> Lanes:
        power = self._form.power
        return self._state.sums.log_growth + math.log2(power) + (power - 1) * self._state.log_size

    def _note_approach(self) -> None:
        state, sums, power = self._state, self._state.sums, self._form.power
        tension = log_tension(self._form, sums)
        fit = (sums.steps >= jumps.SHORTEST) & (sums.weights < jumps.MOST_WEIGHTS) & (tension < state.bits)
        with when(fit & (state.learns != 0)):
            approach = Item(self._approaches, state.approaches)
            approach.sums, approach.m, approach.nanoseconds = sums, state.last, state.nanoseconds
            approach.shift = maximum(tension * (1 / power), 0).astype(np.int64) + 1
            approach.tension = approach.shift * power
            approach.bits = state.bits - state.least_growth - approach.tension
            state.approaches += 1

    def _jump(self, point: Item, return_: jumps.Return, approach: Item, bits: Lanes) -> Complex:
        """Returns how its derivative differs from the approach's own, as a factor."""
        arithmetic, one = self._arithmetic.to_bits(bits), constant(1, FLOAT)
        zero, t = (arithmetic.number(self._registers, index) for index in (ZERO_REGISTER, FIRST_SPARE))
        arithmetic.shift(t, self._z, approach.shift, zero)
        arithmetic.scale_add(self._z, t, Complex(one, one), zero)
        self._evaluation(arithmetic, point, approach.shift).store(t, self._recurrence.power_term, None, FIRST_SPARE + 1)
        if any(self._form.folds):
            arithmetic.scale_add(t, t, Complex(one, where(approach.sums.mirrored != 0, -one, one)), zero)
        parts, exponent = arithmetic.leading(t, 0, 1)
        change = approach.bend * Complex(*parts) * power_of_two(exponent)
        return_.land(arithmetic, bits, approach, self._series, self._z, t)
        self._state.length = arithmetic.length
        self._state.nanoseconds += jumps.jump_nanoseconds(return_.terms(approach), arithmetic.nanoseconds)
        return mirror(Complex(change.re + 1, change.im), approach.sums.mirrored != 0)

    def _evaluation(self, arithmetic: Arithmetic, point: Item, shift: Lanes) -> Evaluation:
        """It records the creases in the point, for a z that has been multiplied by 2^shift."""

        def on_crease(inner: Expression, part: int, value: Lanes, exponent: Lanes) -> None:
            excess, place = exponent_of(abs(value)), part if inner == Z else 2 + part
            exponent = where(value == 0, ZERO_EXPONENT, exponent + excess - shift * degree(inner))
            point.parts = _with(point.parts, place, value * power_of_two(-excess))
            point.exponents = _with(point.exponents, place, exponent)

        return Evaluation(arithmetic, self._registers, on_crease)


def _with(values: tuple[Any, ...], place: int, value: Any) -> tuple[Any, ...]:
    return (*values[:place], value, *values[place + 1 :])
