"""A skip table as the iteration kernel reads it."""

from typing import Any

import numpy as np

from fractalview.lanes import record

TABLE_ARRAYS = ("orbit", "points", "creases", "choices", "skips")
NO_JUMP = 2**31 - 1


def table_args(real: type[np.floating]) -> dict[str, Any]:
    """Those of the kernel's arguments that a table supplies."""
    return {
        # The first plus the second times d / 2^log_radius is c in the minibrot's own plane.
        "minibrot": (np.result_type(real, np.complex64), (2,)),
        "safe_norm": real,  # |delta|^2 from which z alone is accurate enough, whatever lies ahead
        "log_radius": "i4",  # the skips' unit of d, as a power of two
        "first_m": "i4",
        "last_m": ("i4", (2,)),  # the ends of the orbits
        "orbit_size": "i4",  # with all its copies
        "first_jump": "i4",  # the `next_jump` of point 0
    }


def point_record(complex_: np.dtype) -> np.dtype:
    """Z_m = z * 2^exponent. From |delta|^2 = `direct_from`, a pixel there may go on alone.

    `choices` is (top, first, last): a pixel takes the skip named by choice `top - size`, kept from first to last.
    `next_jump` is the first point, from this one on, that is followed by a jump and not by a single step.
    """
    return record(z=complex_, exponent="i4", choices=("i4", (3,)), direct_from="f4", next_jump="i4")


def crease_record(real: type[np.floating]) -> np.dtype:
    """The parts of Z_m before its first fold and before its second. One can be far smaller than another."""
    return record(parts=(real, (4,)), exponents=("i4", (4,)))


def skip_record(complex_: np.dtype) -> np.dtype:
    """`length` steps at once, to point `end`: delta becomes v (a + f v / 2^level + g u) 2^exponent.

    Here u = d / 2^log_radius and v = w + (kappa + h u) d. A formula with folds has no h, but has terms in the
    conjugates of d and u, and `mirrored` conjugates its result.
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
        mirrored="i4",
        length="i8",
        kappa_bar=complex_,
        g_bar=complex_,
    )
