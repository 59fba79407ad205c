"""The crossing that takes a view's pixels through the slow passage of a neck or a cusp. docs/interior.md derives it."""

import cmath
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import gmpy2
import numpy as np

from fractalview.engine.planning.accuracy import CYCLE_PIXELS, ROUNDING
from fractalview.engine.planning.cycles import SLOW_ROOT, Map, Number, with_bits
from fractalview.engine.planning.fatou import FatouCoordinate, ReturnMap, circle
from fractalview.engine.planning.grid import PixelGrid
from fractalview.engine.planning.multipliers import MANY_SAMPLES, Samples, coefficients_of, sample_circle
from fractalview.kernels.iterate.passage_layout import EXIT_TERMS, GATE
from fractalview.progress import Progress, Stage, Work
from fractalview.scene import MOST_ITERATIONS

# In the satellite's periods: how long an orbit takes to reach the gate's edge. With many petals it must go further in.
GATE_TIMES = 64, 256, 1024
EXIT_SHARE, FIT_SHARE = 3 / 4, 5 / 8  # of that time: where the exit lies, and the circle that H is fitted on
MOST_DELAY = 8  # times that, in which the orbit of 0 must get there
MOST_PETALS = 12  # with more, no polynomial H serves in a gate that is quick to reach
LEAST_GAIN = 16  # a passage must take this many times as long as the way in
CLEARANCE = 5  # an orbit that passes so far above the Julia set is changed by e^(-2 pi CLEARANCE)
SERIES_ERROR, COORDINATE_ERROR = 0.001, 0.005  # in pixels
MOST_TWIST = 0.4 * math.tau  # of a petal, in its own angle: at half a turn it would be taken for its neighbour


@dataclass(frozen=True, eq=False)
class Passage:
    gate: np.ndarray  # one GATE
    rows: np.ndarray


class _Cycles(NamedTuple):
    """In floats. Arrays have a row for each sample."""

    parent: np.ndarray  # its points, from alpha on
    satellite: np.ndarray  # its points beside alpha, less alpha
    b: np.ndarray
    kappa: np.ndarray
    period: np.ndarray  # T, less `whole_period`
    whole_period: int
    spin: int
    turns: int
    step: Map  # of the first sample

    @property
    def petals(self) -> int:
        return self.satellite.shape[1]

    @property
    def first_sample(self) -> "_Cycles":
        return self._replace(parent=self.parent[:1], satellite=self.satellite[:1], b=self.b[:1], kappa=self.kappa[:1])


class _Gate(NamedTuple):
    """The disc |w| < 1, where w = (z - alpha) / unit, and the Fatou coordinate that holds in it."""

    time: int  # that an orbit takes to reach its edge
    step: ReturnMap
    phi: FatouCoordinate
    entry_height: float  # Im Phi of the orbit of 0
    error: float  # in Phi, with that of plain iteration on the way in and out


def find_passage(samples: Samples, grid: PixelGrid) -> Work[Passage | None]:
    """None unless there is one that is slow, and that plain iteration in float64 is right with. `grid` is centred."""
    is_slow = all(pair.satellite and abs(pair.satellite.multiplier - 1) < SLOW_ROOT for pair in samples.pairs)
    if not (is_slow and samples.pairs[0].petals <= MOST_PETALS):
        return None
    if not (cycles := (yield from with_bits(_in_floats(samples), samples.bits))):
        return None
    # T changes by `gap` from one pixel to the next. A row needs the terms that it takes to give T.
    sizes = np.abs(coefficients_of(cycles.period.T)[0])
    gap = (sizes[1] - np.arange(2, sizes.size) @ sizes[2:]) * 2 ** (grid.log_gap - grid.log_radius)
    enough = (terms for terms in range(2, sizes.size * 3 // 4) if 2 * sizes[terms:].sum() < SERIES_ERROR * gap)
    if not (terms := next(enough, 0)):
        return None
    for time in (time for time in GATE_TIMES if time * LEAST_GAIN < cycles.whole_period):
        yield Progress(Stage.TABLE)
        with np.errstate(all="ignore"):  # a coordinate that has gone astray fails its checks
            trial = _gate(cycles.first_sample, time)
            gate = _gate(cycles, time) if trial and trial.error < COORDINATE_ERROR * gap else None
            if gate and (passage := _passage(cycles, gate, terms, gap)):
                return passage
    return None


def _in_floats(samples: Samples) -> Work[_Cycles | None]:
    dense: Samples | None = samples
    if len(samples.pairs) < MANY_SAMPLES:
        dense = yield from sample_circle(samples.middle, samples.radius, samples.pairs[0], MANY_SAMPLES)
    if not (dense and dense.has_satellite):
        return None
    (_, _, petals, turns), parents, satellites = dense.pairs[0], [], []
    for step, (parent, satellite, _, _) in zip(dense.steps, dense.pairs, strict=True):
        assert satellite
        yield Progress(Stage.TABLE)
        parents.append(_orbit(step, parent.z, parent.period))
        satellites.append([z - parent.z for z in _orbit(step, satellite.z, satellite.period)[:: parent.period]])
    logarithms, b = dense.logarithms[0], [1 / logarithm for logarithm in dense.logarithms[1]]
    kappa = [1 / (petals * logarithm) + petals * each for logarithm, each in zip(logarithms, b, strict=True)]
    spin = 1 if b[0].imag < 0 else -1
    periods = [gmpy2.mpc(0, 2 * spin) * gmpy2.const_pi() * each for each in b]
    if (whole := int(periods[0].real)) * petals * len(parents[0]) > MOST_ITERATIONS:
        return None
    rest, first = [period - whole for period in periods], dense.steps[0]._replace(c=complex(dense.steps[0].c))
    return _Cycles(_rows(parents), _rows(satellites), _rows(b), _rows(kappa), _rows(rest), whole, spin, turns, first)


def _rows(values: list[Any]) -> np.ndarray:
    return np.array(values, complex).reshape(len(values), -1)


def _orbit(step: Map, z: Number, length: int) -> list[Number]:
    points = [z]
    while len(points) < length:
        points.append(step.advanced(points[-1]))
    return points


def _gate(cycles: _Cycles, time: int) -> _Gate | None:
    """None if plain iteration does not find it, or if its petals cannot be told apart."""
    petals, spin, offsets = cycles.petals, cycles.spin, cycles.satellite[0]
    radius = np.exp((np.log(np.abs(offsets)).sum() + math.log(abs(cycles.b[0, 0]) / time)) / petals)
    if not (entry := _entry(cycles, radius, MOST_DELAY * time * petals)):
        return None
    (z, weights), unit = entry, radius * offsets[0] / abs(offsets[0])
    step = ReturnMap(cycles.step.power, cycles.parent, unit, cmath.rect(1, math.tau * cycles.turns / petals))
    factors = np.array([np.poly(points / unit)[:0:-1] for points in cycles.satellite], complex)
    phi = FatouCoordinate(cycles.b, cycles.kappa, factors, np.zeros_like(cycles.b))
    phi = phi.fitted(step, FIT_SHARE ** (-1 / petals))
    edge = circle(31 * petals) * np.full_like(cycles.b, EXIT_SHARE ** (-1 / petals))
    if not np.abs(phi.twist(edge, spin)).max() < MOST_TWIST:
        return None
    step_error = np.abs(phi.shortfall(step, edge)).max() + 2 * ROUNDING[np.float64] * weights / radius
    w = np.full_like(cycles.b, (z - cycles.parent[0, 0]) / unit)
    angle = (phi.twist(w, spin) + spin * math.pi / 2) / petals + (phi.bend * w).imag
    height = (phi.single_valued(w) + cycles.kappa * (np.log(np.abs(w)) + 1j * angle))[0, 0].imag
    return _Gate(time, step, phi, height, step_error * time * petals)


def _entry(cycles: _Cycles, radius: float, most_periods: int) -> tuple[complex, float] | None:
    """Where the orbit of 0 comes into the gate, and how far that would move if each step were out by 1."""
    step, alpha = cycles.step, complex(cycles.parent[0, 0])
    z, weights = step.c, 1.0
    for _ in range(most_periods * cycles.parent.shape[1]):
        if not radius < abs(z - alpha) < 4:
            break
        z, weights = step.advanced(z), weights * step.power * abs(z) ** (step.power - 1) + 1
    return (z, weights) if abs(z - alpha) <= radius else None


def _passage(cycles: _Cycles, gate: _Gate, terms: int, gap: float) -> Passage | None:
    petals, spin, phi, alpha = cycles.petals, cycles.spin, gate.phi, cycles.parent[:, :1]
    # The Julia set lies between two heights at the exit, and the orbit of 0 came in at one of them.
    shift = -1j * math.tau * spin * cycles.kappa / petals
    exit_time = complex(-EXIT_SHARE * gate.time, gate.entry_height + shift[0, 0].imag / 2)
    height = abs(shift[0, 0].imag) / 2 + CLEARANCE
    exit_radius = height + 1
    times = exit_time + exit_radius * circle(2 * EXIT_TERMS)
    log_w = phi.inverse(times, complex(-math.log(EXIT_SHARE), -spin * math.pi / 2) / petals)
    exits = np.fft.fft(np.exp(log_w) * gate.step.unit) / times.size
    left_out = np.abs(exits[:, EXIT_TERMS:]).sum(axis=1) / np.abs(exits[:, 1]) * exit_radius
    # Where the petals are uneven, the exit may lie outside the circle that Phi was fitted on.
    drift = np.abs(phi.shortfall(gate.step, np.exp(log_w))).max() * gate.time * petals
    if not gate.error + drift + left_out.max() + np.abs(phi(log_w) - times).max() < COORDINATE_ERROR * gap:
        return None
    exits[:, :1] += alpha

    rows = alpha, phi.b, phi.kappa, cycles.period, shift, exits[:, EXIT_TERMS - 1 :: -1], phi.satellite, phi.smooth
    fields = {
        "centre": alpha.mean(),
        "per_radius": 1 / gate.step.unit,
        "bend": phi.bend,
        "exit_time": exit_time,
        "norm": abs(gate.step.unit) ** 2,
        "height": height,
        "per_exit_radius": 1 / exit_radius,
        "whole_period": cycles.whole_period,
        "parent_period": cycles.parent.shape[1],
        "spin": spin,
        "turning": pow(-cycles.turns, -1, petals),
        "return_gap": (min(gap, 1) * CYCLE_PIXELS) ** 2,
        "leaving_steps": gate.time // 2 * petals * cycles.parent.shape[1],
        "petals": petals,
        "terms": terms,
        "smooth_terms": phi.smooth.shape[1],
    }
    record = np.array(tuple(fields[name] for name in GATE.names or ()), GATE)
    return Passage(record, np.ascontiguousarray(coefficients_of(np.hstack(rows).T)[:, terms - 1 :: -1]))
