"""A skip table as the iteration kernel reads it."""

import functools
from typing import Any

import numpy as np

from fractalview.lanes import record

TABLE_ARRAYS = ("orbit", "points", "creases", "choices", "skips", "minibrots")
NO_JUMP = 2**31 - 1
# A pixel makes many periods of a minibrot, and their errors add up. Where they act as one error in c', they do not.
PERIODS_A_TOLERANCE = 16
T_ORDERS = 3  # of a minibrot's series


def table_args(real: type[np.floating]) -> dict[str, Any]:
    """Those of the kernel's arguments that a table supplies."""
    return {
        # The first plus the second times d / 2^log_radius is c in the minibrot's own plane.
        "minibrot": (np.result_type(real, np.complex64), (2,)),
        "safe_norm": real,  # |delta|^2 from which z alone is accurate enough, whatever lies ahead
        "least_norm": real,  # and from which it is enough for now
        "log_radius": "i4",  # the skips' unit of d, as a power of two
        "first_m": "i4",
        "last_m": ("i4", (2,)),  # the ends of the orbits
        "orbit_size": "i4",  # with all its copies
        "first_jump": "i4",  # the `next_jump` of point 0
    }


@functools.cache
def point_record(complex_: np.dtype) -> np.dtype:
    """Z_m = z * 2^exponent. From |delta|^2 = `direct_from`, a pixel there may go on alone.

    `choices` is (top, first, last): a pixel takes the skip named by choice `top - size`, kept from first to last.
    `next_jump` is the first point, from this one on, that is followed by a jump and not by a single step.
    """
    return record(z=complex_, exponent="i4", choices=("i4", (3,)), direct_from="f4", next_jump="i4")


def crease_record(real: type[np.floating]) -> np.dtype:
    """The parts of Z_m before its first fold and before its second. One can be far smaller than another."""
    return record(parts=(real, (4,)), exponents=("i4", (4,)))


@functools.cache
def skip_record(complex_: np.dtype) -> np.dtype:
    """`length` steps at once, to point `end`: delta becomes v (a + f v / 2^level + g u) 2^exponent.

    Here u = d / 2^log_radius and v = w + (kappa + h u) d. A formula with folds has no h, but has terms in the
    conjugates of d and u, and `mirrored` conjugates its result.

    Unless `minibrot` is 0, it lands in that one. A pixel is renormalised there if delta's exponent is from the first of
    `entry` to the second.
    """
    return record(
        a=complex_,
        f=complex_,
        kappa=complex_,
        g=complex_,
        h=complex_,
        exponent="i4",
        level="i4",
        end="i4",
        minibrot="i4",
        length="i8",
        entry=("i4", (2,)),
        kappa_bar=complex_,
        g_bar=complex_,
        mirrored="i4",
    )


def minibrot_record(real: type[np.floating]) -> np.dtype:
    """In the plane u = z scale 2^exponent, `period` steps take u to the sum of series[3 j + k] u^(p j) t^k.

    Here t = d / 2^log_radius. The bounds are all on squares.
    """
    complex_ = np.result_type(real, np.complex64)
    return record(
        series=(complex_, (T_ORDERS * (6 if real == np.float64 else 4),)),
        scale=complex_,
        inverse=complex_,  # of `scale`
        period="i8",
        reach=real,  # the largest t for which the series holds
        outer=real,  # and the largest u
        straight=real,  # the u up to which it is just u^p + c', if that takes in every orbit that stays; else 0
        inner=real,  # the u below which a long skip is quicker
        least_separation=real,  # at which its error is within the tolerance
        exponent="i4",
    )
