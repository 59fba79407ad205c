"""A reference orbit: one point iterated in big numbers, and recorded in small ones.

Lengths can pass a float's range, so they are base-2 logarithms: `log_gap` is that of the distance between neighbouring
pixels, and `log_radius` that of the distance to the farthest.
"""

import math
from decimal import Decimal

import gmpy2
import numpy as np
import psutil

from fractalview.deep.bignum.arithmetic import workspace_for
from fractalview.deep.bignum.digits import Format
from fractalview.deep.bignum.evaluation import C_REGISTER, FIRST_SPARE, Z_REGISTER, spares_needed
from fractalview.deep.jumps import APPROACH, LEAST_MARGIN
from fractalview.deep.points import has_creases, point_type
from fractalview.deep.sensitivity import FIRST_SUMS, Sensitivity
from fractalview.deep.series import SeriesStore
from fractalview.deep.stepping import ATTRACTED, STATE, StepVariant, advance
from fractalview.errors import TooLargeError
from fractalview.formula.recurrence import Recurrence
from fractalview.kernels.exponents import ZERO_EXPONENT
from fractalview.progress import Progress, Stage, Work

Point = tuple[Decimal, Decimal]

GUARD_BITS = 40  # rounding stays this far below the gap between neighbouring pixels
SPARE_BITS = 48  # and this much further, so that the view can zoom in on the same orbit
CAUTION = 1.5  # a series is built once it would have saved this many times its cost
BYTES_A_POINT = 200  # at most, with its share of the skip table
FIRST_POINTS, FIRST_APPROACHES = 4096, 16
FEW_POINTS = 2**18  # these fit anywhere
SLICE_NANOSECONDS = 5e6


class Orbit:
    """Z_0 ... Z_M, accurate for pixels that start 2^log_gap apart. With no `start` it is the critical orbit, from 0.

    A critical orbit jumps over its repeats unless `least_margin` is infinite, so its steps may outnumber its points.
    One that does not keep its points stops at exactly the step that it is told to.
    """

    def __init__(
        self,
        recurrence: Recurrence,
        c: Point | gmpy2.mpc,
        log_gap: float,
        start: Point | None = None,
        *,
        differs_in_c: bool = True,
        least_margin: float = LEAST_MARGIN,
        keeps_points: bool = True,
    ) -> None:
        self._log_gap, self._degree = log_gap - SPARE_BITS, recurrence.degree
        # Passing by the critical point raises a gap to the formula's degree.
        attracted = ATTRACTED + (recurrence.degree * min(log_gap, 0) if start else 0)
        differs_in_c = differs_in_c and not start
        least_growth = 0 if differs_in_c else attracted  # each step adds c afresh, so its gap never shrinks far
        bits = GUARD_BITS - min(self._log_gap, 0)
        self._format = format_ = Format.holding(math.ceil(bits - least_growth))
        self._variant = StepVariant(recurrence, format_.transforms)
        self.c = format_.parse(c) if isinstance(c, tuple) else c
        self._workspace, self._series = workspace_for(format_), SeriesStore(format_, self.c)
        self._registers = format_.zeros(FIRST_SPARE + 1 + spares_needed(recurrence.step))
        format_.write(self._registers[C_REGISTER], self.c)

        self._approaches = np.zeros(FIRST_APPROACHES, APPROACH)
        self._approaches["sums"][0] = FIRST_SUMS
        self._points = np.zeros(FIRST_POINTS if keeps_points else 1, point_type(recurrence.form))
        self._states = np.zeros(1, STATE)
        self._state = state = self._states[0]
        state["sums"], state["approaches"], state["least_margin"] = FIRST_SUMS, 1, least_margin
        state["caution"] = CAUTION
        state["cycle_log_size"] = state["least_log_distance"] = math.inf
        state["digit_bits"], state["most_length"], state["length"] = format_.digit_bits, format_.length, format_.length
        state["bits"], state["least_growth"], state["attracted_log_growth"] = bits, least_growth, attracted
        state["differs_in_c"], state["keeps_points"] = differs_in_c, keeps_points
        state["learns"] = not start and least_margin < math.inf
        if start:
            format_.write(self._registers[Z_REGISTER], format_.parse(start))
            state["sums"]["steps"] = 0
        else:
            self._registers[Z_REGISTER], state["last"] = self._registers[C_REGISTER], 1
            for name in ("exponent", "exponents") if has_creases(recurrence.form) else ("exponent",):
                self._points[name][0] = ZERO_EXPONENT

    def resolves(self, log_gap: float, least_margin: float = 0) -> bool:
        return log_gap >= self._log_gap and least_margin <= self._state["least_margin"]

    @property
    def last(self) -> int:
        """The index of the newest point."""
        return int(self._state["last"])

    @property
    def steps(self) -> int:
        return int(self._state["sums"]["steps"])

    @property
    def points(self) -> np.ndarray:
        """Those so far. They stay as they are when the orbit grows, but for the last one's `jump` and creases."""
        return self._points[: self.last + 1]

    @property
    def approaches(self) -> np.ndarray:
        return self._approaches[: self._state["approaches"]]

    @property
    def z(self) -> gmpy2.mpc:
        """Unless it has escaped."""
        return self._format.read(self._registers[Z_REGISTER])

    @property
    def derivatives(self) -> tuple[gmpy2.mpc, gmpy2.mpc]:
        """Of the newest point by Z_1 and by c, to some five digits, if the formula is holomorphic."""
        sums, context = self._state["sums"], gmpy2.context()
        slope = context.mul(gmpy2.mpc(complex(sums["slope"])), context.exp2(int(sums["exponent"])))
        return slope, context.mul(slope, complex(sums["gain"][0]))

    @property
    def log_distance(self) -> float:
        """From c to a nucleus whose period is `steps`, to first order."""
        return float(self._state["log_distance"])

    @property
    def least_log_distance(self) -> float:
        """Of the points before."""
        return float(self._state["least_log_distance"])

    @property
    def least_log_size(self) -> float:
        """log2 of its closest approach to 0, or 0 if that is further."""
        return float(min(self._state["least_log_size"], self._state["log_size"]))

    @property
    def sensitivity(self) -> Sensitivity:
        return Sensitivity.of(self._state["sums"])

    @property
    def nanoseconds(self) -> float:
        """Roughly how long it took. It is the same on every machine."""
        return float(self._state["nanoseconds"])

    @property
    def escaped(self) -> bool:
        return bool(self._state["log_size"] > math.log2(self._variant.recurrence.ending.radius))

    @property
    def attracted(self) -> bool:
        return bool(self._state["settled"]) and not self.escaped

    def ended(self, log_radius: float) -> bool:
        """Whether pixels up to 2^log_radius away need no more of it, whatever their limit.

        Once they surround 0 a nucleus is among them, and rebasing can take them on for ever.
        """
        return bool(self._state["settled"] or self._state["log_distance"] < log_radius)

    def minibrot_log_size(self, log_radius: float) -> float:
        """Roughly log2 of the size of the minibrot whose nucleus ended it, or -inf if none did."""
        log_size = -self._state["sums"]["log_growth"] * self._degree / (self._degree - 1)
        return float(log_size) if self.last and self._state["log_distance"] < log_radius else -math.inf

    def extend(self, log_radius: float, steps: int) -> Work[None]:
        """Call this before reading anything of it."""
        yield from advance.load(self._variant)
        while True:
            yield (progress := self._progress(log_radius, steps))
            self._make_room()
            if self._state["earned"]:
                yield from self._build_series(progress)
            self._advance(self._states, self._points, self._registers, steps, log_radius)
            if self.steps >= steps or self.ended(log_radius):
                return

    def _progress(self, log_radius: float, steps: int) -> Progress:
        grown = self._state["sums"]["tightest"] / -min(log_radius, -1)
        return Progress(Stage.ORBIT, min(1.0, max(self.steps / steps, grown)))

    def _advance(
        self, states: np.ndarray, points: np.ndarray, registers: np.ndarray, steps: int, radius: float
    ) -> None:
        arrays = states, points, registers, *self._workspace, self._approaches, self._series.digits
        rooms, until = (max(points.size - 1, 1), self._approaches.size), states["nanoseconds"][0] + SLICE_NANOSECONDS
        advance(self._variant, *arrays, *rooms, steps, until, radius)

    def _make_room(self) -> None:
        if self._state["approaches"] == self._approaches.size:
            self._approaches = _enlarged(self._approaches, 4)
        if self._state["keeps_points"] and self.last + 1 == self._points.size:
            factor = 8 if self.last < FEW_POINTS else 2
            if factor == 2 and self.last * BYTES_A_POINT > psutil.virtual_memory().available:
                raise TooLargeError(
                    f"This view needs a reference orbit of more than {self.last:,} points, which would not fit in"
                    " the free memory. Set a lower iteration limit, or move the centre."
                )
            self._points = _enlarged(self._points, factor)

    def _build_series(self, progress: Progress) -> Work[None]:
        def retrace(z: gmpy2.mpc, start: np.void, goal: np.void) -> Work[gmpy2.mpc]:
            states, point = self._states.copy(), self._points[:1].copy()
            states["sums"], states["length"] = start["sums"], self._format.length
            states["learns"] = states["keeps_points"] = states["earned"] = 0
            states["attracted_log_growth"] = -math.inf
            registers = self._format.zeros(len(self._registers))
            registers[C_REGISTER] = self._registers[C_REGISTER]
            self._format.write(registers[Z_REGISTER], z)
            while (steps := states["sums"]["steps"][0]) < goal["sums"]["steps"]:
                self._advance(states, point, registers, int(goal["sums"]["steps"]), -math.inf)
                assert states["sums"]["steps"][0] > steps
                yield progress
            return self._format.read(registers[Z_REGISTER])

        yield from self._series.build(self._approaches, int(self._state["earned"]), retrace, progress)
        # Each series must be paid for afresh, since this one has changed what the others would save.
        self._approaches["savings"] = self._approaches["needed_terms"] = self._state["earned"] = 0


def _enlarged(array: np.ndarray, factor: int) -> np.ndarray:
    """A copy, since a table may still be reading the old one."""
    larger = np.zeros(factor * array.size, array.dtype)
    larger.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return larger
