"""Finding and keeping the series of an orbit's approaches. `jumps.py` says what they are."""

import functools
import math
from collections.abc import Callable

import gmpy2
import numpy as np

from fractalview.deep.bignum.digits import Format
from fractalview.progress import Progress, Work

# Given Z at one approach, this steps on to another.
Retrace = Callable[[gmpy2.mpc, np.void, np.void], Work[gmpy2.mpc]]


class SeriesStore:
    def __init__(self, format_: Format, c: gmpy2.mpc) -> None:
        self._format = format_
        self._coefficients = {0: [c, gmpy2.mpc(1)]}  # by approach
        self.digits = format_.zeros(0)  # of the same, in a row, for the routine that jumps

    def build(self, approaches: np.ndarray, index: int, retrace: Retrace, progress: Progress) -> Work[None]:
        """The coefficients are the Fourier transform of where the orbit lands, for each of a ring of w."""
        approach, context = approaches[index], self._format.context()
        terms = int(approach["wanted_terms"])
        margin, turn = math.ceil(approach["bits"] / terms), context.root_of_unity(terms, 1)
        log_w, ring, landings = -margin - int(approach["tension"]), [gmpy2.mpc(1)], []
        for _ in range(terms - 1):
            ring.append(context.mul(ring[-1], turn))
        earlier = max(each for each in self._coefficients if each < index and _serves(approaches[each], log_w))
        for k in range(terms):
            w = context.div_2exp(ring[-k if approach["sums"]["mirrored"] else k], -log_w)
            start = self._landing(approaches[earlier], self._coefficients[earlier], w)
            landings.append((yield from retrace(start, approaches[earlier], approach)))

        coefficients = []
        for order in range(terms):
            products = (context.mul(value, ring[-k * order % terms]) for k, value in enumerate(landings))
            total = functools.reduce(context.add, products)
            coefficients.append(context.mul_2exp(context.div(total, terms), margin * order))
            yield progress
        self._coefficients[index] = coefficients
        approach["first_term"], approach["terms"] = self._appended(coefficients), terms
        approach["bend"] = 2 * coefficients[2] / coefficients[1] if terms > 2 else 0

    def _landing(self, approach: np.void, coefficients: list[gmpy2.mpc], w: gmpy2.mpc) -> gmpy2.mpc:
        context = self._format.context()
        t = context.mul_2exp(w, int(approach["tension"]))
        if approach["sums"]["mirrored"]:
            t = gmpy2.mpc(t.real, context.minus(t.imag), self._format.precision)
        return functools.reduce(lambda total, term: context.add(context.mul(total, t), term), coefficients[::-1])

    def _appended(self, coefficients: list[gmpy2.mpc]) -> int:
        """Returns the place of the first."""
        first, digits = len(self.digits), self._format.zeros(len(self.digits) + len(coefficients))
        digits[:first] = self.digits
        for number, coefficient in zip(digits[first:], coefficients, strict=True):
            self._format.write(number, coefficient)
        self.digits = digits
        return first


def _serves(approach: np.void, log_w: int) -> bool:
    """Whether its series is good enough for such a w. The single step's needs no bits, so it always is."""
    return bool(approach["terms"] * (-log_w - approach["tension"]) >= approach["bits"])
