"""Polynomials that prove pixels interior, from the multipliers of a view's cycles. docs/interior.md derives them."""

import math
from dataclasses import dataclass

import gmpy2
import numpy as np

from fractalview.engine.planning.accuracy import ROUNDING
from fractalview.engine.planning.grid import PixelGrid
from fractalview.engine.planning.multipliers import Samples, Series, expand
from fractalview.kernels.iterate.interior import TERMS, Form

REACH = 0.008  # in pixels: a pixel this near the interior counts as interior
ROUNDINGS = 6 * ROUNDING[np.float32]  # of a polynomial in the kernel, as a share of the sum of its terms' sizes
MOST_ERROR = 1e-3  # a series that is further out than this may not converge at all
FAR = 1000.0  # a constant term that no pixel's other terms can outweigh


@dataclass(frozen=True, eq=False)
class InteriorTest:
    """Two polynomials in u, with their errors allowed for in their constant terms."""

    form: Form
    polynomials: np.ndarray
    reach: float = 0.0  # at a cusp, how far B may be moved

    @property
    def holds_everywhere(self) -> bool:
        first, second = self.polynomials
        if self.form == Form.CUSP:
            return _most_real(first) < self.reach / (2 * math.sqrt(np.abs(second).sum() + self.reach))
        # At a neck the two slope opposite ways, and their sum shows whether any room is left between them.
        return min(map(_most_real, (first, second, first + second))) < 0


EVERYWHERE = InteriorTest(Form.CYCLES, np.tile(np.eye(1, TERMS) * -FAR, (2, 1)))


def interior_test(samples: Samples, grid: PixelGrid) -> InteriorTest | None:
    """None if it would prove nothing. `grid` is centred on the view."""
    reach = REACH * 2 ** (grid.log_gap - grid.log_radius)
    with gmpy2.context(precision=samples.bits):
        each = [expand(values) for values in samples.logarithms]
        test, functions = None, samples.cusp_functions
        if functions and max(series.error for series in each) > reach / 4:
            mean, square = map(expand, functions)
            test = _cusp_test(mean, square, reach)
        if not test:
            polynomials = [_cycle_polynomial(series, reach) for series in each if series.error < MOST_ERROR]
            if not (polynomials := [terms for terms in polynomials if _most_real(-terms) > 0]):
                return None
            test = InteriorTest(Form.CYCLES, np.array([polynomials[0], polynomials[-1]]))
    return EVERYWHERE if test.holds_everywhere else test


def _cycle_polynomial(logarithm: Series, reach: float) -> np.ndarray:
    """Its real part is negative only within reach of where the cycle attracts."""
    terms = _padded(logarithm.coefficients)
    terms[0] = float(min(max(logarithm.constant.real / logarithm.unit, -FAR), FAR))
    terms[0] += logarithm.error + ROUNDINGS * np.abs(terms).sum() - reach * max(logarithm.least_slope, 0)
    return terms


def _cusp_test(mean: Series, square: Series, reach: float) -> InteriorTest | None:
    if abs(square.constant) > FAR * square.unit or mean.error > MOST_ERROR:
        return None
    first, second, root = _padded(mean.coefficients), _padded(square.coefficients), gmpy2.sqrt(square.unit)
    share = float(mean.unit / root)
    first *= share
    first[0], second[0] = float(mean.constant.real / root), complex(square.constant / square.unit)
    first[0] += share * (mean.error + reach * (2 - mean.least_slope)) + ROUNDINGS * np.abs(first).sum()
    left = reach * square.least_slope - square.error - ROUNDINGS * np.abs(second).sum()
    return InteriorTest(Form.CUSP, np.array([first, second]), float(left)) if left > 0 else None


def _padded(coefficients: np.ndarray) -> np.ndarray:
    return np.pad(coefficients, (0, TERMS - coefficients.size))


def _most_real(terms: np.ndarray) -> float:
    """A bound on the polynomial's real part where |u| <= 1."""
    return float(terms[0].real + np.abs(terms[1:]).sum())
