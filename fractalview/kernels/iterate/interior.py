"""Proving a pixel interior before it is iterated. docs/interior.md derives the tests."""

import enum
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fractalview.lanes import Lanes, where
from fractalview.lanes.complexes import Complex

TERMS = 8


class Form(enum.IntEnum):
    """What a view's two polynomials stand for."""

    NONE = 0
    CYCLES = 1  # each is the logarithm of a cycle's multiplier
    CUSP = 2  # they are A and B, and the logarithms are A + sqrt(B) and A - sqrt(B)


def interior_args(real: type[np.floating]) -> dict[str, Any]:
    complex_ = np.result_type(real, np.complex64)
    return {
        "polynomials": (complex_, (2 * TERMS,)),  # each with its lowest term first
        # Their variable, u, is a pixel's offset with this for its `shift`, times `per_radius`.
        "middle_shift": complex_,
        "per_radius": real,
        "cusp_reach": real,
        "form": "i4",
    }


def has_attracting_cycle(args: Any, u: Complex) -> Lanes:
    first, second = _polynomial(args.polynomials[:TERMS], u), _polynomial(args.polynomials[TERMS:], u)
    # Whether |Re sqrt(B)| > |Re A|, in a form that has no cancellation along the cusp's axis.
    squared, height = first.re * first.re, abs(second.im) + args.cusp_reach
    either = height * height > 4 * squared * (squared - second.re)
    return (first.re < 0) | where(args.form == Form.CUSP, either, second.re < 0)


def in_largest_bulbs(c: Complex, share: float = 1.0) -> Lanes:
    """Whether c is in the main cardioid or the disc of period 2, each shrunk to `share` of its size."""
    from_cusp = Complex(c.re - share / 4, c.im)
    q = from_cusp.norm
    in_cardioid = q * (q + from_cusp.re * share) < c.im * c.im * (share**2 / 4)
    return in_cardioid | (Complex(c.re + 1, c.im).norm < (share / 4) ** 2)


def _polynomial(terms: Sequence[Complex], u: Complex) -> Complex:
    return functools.reduce(lambda total, term: total.times_plus(u, term), reversed(terms))
