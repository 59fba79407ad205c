"""The minibrots that an orbit lingers in, each with the map that one of its periods makes.

A skip from 0 to a near return takes z to about Z + a z^p. In the minibrot's own plane, u = a^(1/(p-1)) z, that is
u^p + c'. Here it is a series in x = u^p and t = d / 2^log_radius, with a bound on its error.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fractalview.kernels.iterate.table_layout import PERIODS_A_TOLERANCE, T_ORDERS, minibrot_record
from fractalview.lanes import Array, Handle, Lanes, Variables
from fractalview.lanes.routines import indices, routine, whole

FARTHEST = 8  # the |c'| beyond which no pixel lingers
MOST_SPREAD = 2.0**12  # of c' over the view; the minibrot is then smaller than a pixel
MOST_SEPARATION = 1 / 4  # a series that needs more is of no use
NEGLIGIBLE_SEPARATION = 2.0**-20  # few pixels have less, so it is worth giving up for a simpler map
# In the minibrot's plane, pixels come in with a delta between these. After a short skip, it may be smaller.
ENTRY_EXPONENTS = -10, 6
SHORT_SKIP, LONG_SKIP = 4, 64  # in periods. A pixel that can take a long one does better to leave.
LONGEST_EXPANDED = 2048  # steps


class Rule(NamedTuple):
    power: int
    real: type[np.floating]
    tolerance: float
    log_radius: int


def renormalise(rule: Rule, terms: np.ndarray, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """A table's minibrots, from number 1 on. Each skip that lands in one is marked with the smallest such."""
    points, skips, power = arrays["points"], arrays["skips"][1:], rule.power
    from_zero = terms[terms["start"] == 0]
    log_c = points["exponent"][from_zero["end"]] + from_zero["exponent"] / (power - 1)
    log_convergence = from_zero["level"] + from_zero["exponent"] * (power / (power - 1)) - math.log2(rule.tolerance) / 2
    near = from_zero[(log_c <= math.log2(FARTHEST) + 2) & (log_convergence >= 4)]
    minibrots, count = np.zeros(1 + near.size, minibrot_record(rule.real)), 1
    for values in near.tolist():
        skip = dict(zip(near.dtype.names or (), values, strict=True))
        minibrot, period = _Minibrot(rule, skip, points, minibrots.dtype), skip["length"]
        if period > LONGEST_EXPANDED and rule.real is np.float64:
            for end in terms["end"][(terms["start"] == skip["end"]) & (terms["length"] == period)]:
                minibrot.calibrate(points[end])
        if fields := minibrot.fields(arrays["orbit"][0]):
            exponent, longer = fields["exponent"], from_zero["size"][from_zero["length"] >= LONG_SKIP * period]
            fields["inner"] = _power_of_two(2 * (longer[0] / power + exponent), 60) if longer.size else 0
            minibrots[count] = tuple(fields[name] for name in minibrots.dtype.names or ())
            inside = np.flatnonzero(points["exponent"][skips["end"]] <= math.log2(FARTHEST) - exponent)
            least, (usual, most) = math.floor(math.log2(fields["least_delta"])), ENTRY_EXPONENTS
            first = np.where(skips["length"][inside] <= SHORT_SKIP * period, least, max(least, usual))
            skips["minibrot"][inside] = count
            skips["entry"][inside, 0], skips["entry"][inside, 1] = first - exponent, most - exponent
            count += 1
    return minibrots[:count]


class _Minibrot:
    def __init__(self, rule: Rule, skip: dict[str, Any], points: np.ndarray, record: np.dtype) -> None:
        self._rule, self._skip, self._end, power = rule, skip, points[skip["end"]], rule.power
        self._terms = record["series"].shape[0]
        self._exponent = round(skip["exponent"] / (power - 1))
        self._scale = (skip["a"] * 2.0 ** (skip["exponent"] - self._exponent * (power - 1))) ** (1 / (power - 1))
        self._scale_error = skip["length"] * 2.0**-55  # where Z repeats, so do the errors in `a`
        # The largest d, and the skip's unit of v, as changes in x.
        self._d, self._unit = (
            self._scale**power * _power_of_two(power * self._exponent + level)
            for level in (rule.log_radius, skip["level"])
        )
        self._share = _power_of_two(rule.log_radius - skip["level"])  # that d, in that unit

    def calibrate(self, point: np.void) -> None:
        """Where the reference is after a second period tells the scale better than a long product does."""
        (power, real, *_), skip = self._rule, self._skip
        first, second = self._in_plane(self._end), self._in_plane(point)
        if abs(first) < FARTHEST and abs(x := first**power) < abs(self._unit) * skip["radius"]:
            v, rounding = x / self._unit, 2 * float(np.finfo(real).eps) * (abs(first) + abs(second))
            if rounding < self._scale_error * abs(x):
                self._scale *= ((second - first) / (x * (1 + v * (skip["f"] + v * skip["cubic"])))) ** (1 / (power - 1))
                self._scale_error = rounding / abs(x)

    def fields(self, orbit: np.ndarray) -> dict[str, Any] | None:
        """Of its record, and the least delta that it suits, unless the series is of no use."""
        (power, real, tolerance, _), skip, centre = self._rule, self._skip, abs(self._in_plane(self._end))
        slope, largest_x = abs(self._d * skip["kappa"]), 2 ** (power / (power - 1))  # of an orbit that stays
        if centre > FARTHEST or slope > MOST_SPREAD:
            return None
        # Each order in x is smaller than the last by |x| / convergence, and each order in t by `bend`.
        convergence = abs(self._unit) * skip["radius"] / math.sqrt(tolerance) / 2
        reach = min(1, 2 * FARTHEST / max(slope, 1))
        spread, ratio = abs(self._d) * skip["gain"] * reach, largest_x / convergence
        bend = max(
            spread / convergence, self._share * reach * max(abs(skip["g"]), skip["drift"] / max(1, skip["gain"]))
        )
        allowed = tolerance / PERIODS_A_TOLERANCE
        # Errors are relative to the largest x. Those that are dropped let u^p + c' serve up to `straight`.
        rounding = float(np.finfo(real).eps) / 2 + self._scale_error * max(centre, 1) / largest_x
        curvature = (
            abs(skip["f"] / self._unit) + math.sqrt(max(rounding, allowed * NEGLIGIBLE_SEPARATION)) / convergence
        )
        dropped = max(rounding, min(max(2 * bend, 2**10 * curvature), allowed * NEGLIGIBLE_SEPARATION))

        error = ratio**3 + bend * (2 * ratio + bend) * (1 + spread / largest_x)
        outer = min(allowed ** (1 / 3), allowed / max(2 * bend, allowed)) * convergence
        stored = skip["end"] == skip["length"] <= LONGEST_EXPANDED and power * self._exponent < 900
        if expands := stored and real is np.float64 and error > dropped:
            error, outer = (ratio + bend) ** 5 + bend**2 * (bend + spread / largest_x), allowed ** (1 / 5) * convergence
        separation = (error + dropped) * largest_x / allowed
        resolved = slope * PERIODS_A_TOLERANCE > separation
        if outer < largest_x or (separation > MOST_SEPARATION and not resolved):
            return None

        outer = min(outer, 2.0 ** (np.finfo(real).maxexp // 8))
        straight = min(dropped / curvature, outer) if bend < dropped else 0
        series = self._expanded(orbit) if expands else self._from_skip()
        return {
            # Terms that never matter might be subnormal, and so slow.
            "series": [term * (abs(term) * outer ** (at // T_ORDERS) > 2.0**-60) for at, term in enumerate(series)],
            "scale": self._scale,
            "inverse": 1 / self._scale,
            "period": skip["length"],
            "reach": reach**2,
            "outer": outer ** (2 / power),
            "straight": straight ** (2 / power) if straight > 2 * max(2, centre + slope * reach) else 0,
            "least_separation": separation**2,
            "exponent": self._exponent,
            "least_delta": min(separation, 1) * (2.0**-10 if resolved else 1),
        }

    def _in_plane(self, point: np.void) -> complex:
        return self._scale * complex(point["z"]) * _power_of_two(int(point["exponent"]) + self._exponent)

    def _from_skip(self) -> list[complex]:
        skip, unit = self._skip, self._unit
        slope, f, g = self._d * skip["kappa"], skip["f"] / unit, skip["g"] * self._share
        second = self._d * skip["h"] * self._share + (g + f * slope) * slope
        series = [
            self._in_plane(self._end),
            slope,
            second,
            1,
            g + 2 * f * slope,
            0,
            f,
            0,
            0,
            skip["cubic"] / unit / unit,
        ]
        return series + [0] * (self._terms - len(series))

    def _expanded(self, orbit: np.ndarray) -> list[complex]:
        """To higher orders than a skip has, step by step."""
        power, scale, series = self._rule.power, self._scale * 2.0**self._exponent, np.zeros(self._terms, complex)
        series[1], series[T_ORDERS] = bool(self._skip["gain"]) * 2.0**self._rule.log_radius, (1 / scale) ** power
        expand(power, orbit, series, np.empty_like(series), series.size, self._skip["end"])
        return [self._in_plane(self._end), *(series[1:] * scale).tolist()]


def _power_of_two(exponent: float, most: int = 300) -> float:
    return 2.0 ** min(exponent, most)


@routine(np.ndarray, np.ndarray, np.ndarray, int, int)
def expand(power: int, orbit: Handle, series: Handle, room: Handle, terms: Lanes, end: Lanes) -> None:
    """Take delta, as a series, from point 1 to `end`. It starts as d plus a multiple of x."""
    delta, w = Array(series, complex), Array(room, complex)
    d = delta[whole(1)]
    for m in indices(1, end):
        z = Array(orbit, complex)[m]
        raised = Variables(z=z)
        for term in indices(0, terms):
            w[term] = delta[term]
        for _ in indices(1, power):  # w is (z + delta)^n - z^n, for each n in turn
            for x_order in indices(terms - T_ORDERS, -1, -T_ORDERS):
                row = [w[x_order + k].times_plus(z, delta[x_order + k] * raised.z) for k in range(T_ORDERS)]
                total = Variables(row=tuple(row))
                for part in indices(0, x_order + 1, T_ORDERS):
                    total.row = tuple(
                        sum((delta[part + i] * w[x_order - part + (k - i)] for i in range(k + 1)), so_far)
                        for k, so_far in enumerate(total.row)
                    )
                for k, value in enumerate(total.row):
                    w[x_order + k] = value
            raised.z *= z
        for term in indices(0, terms):
            delta[term] = w[term]
        delta[whole(1)] += d
