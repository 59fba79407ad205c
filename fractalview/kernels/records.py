"""What the host and the iteration kernel agree on: its variants, and the layout of all that it reads."""

import enum
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from fractalview.kernels import rounds
from fractalview.kernels.planes import ADDRESSES
from fractalview.scene import FAMILIES, Family, Layers

ESCAPE_RADIUS = 64
TALLY = np.dtype([("steps", "i8"), ("skipped", "i8")])


class Stage(enum.IntEnum):
    """Where a pixel stands. In the first two it holds delta; afterwards it holds z."""

    SKIPPING = 0
    PERTURBING = 1
    DIRECT = 2
    ESCAPED = 3
    INTERIOR = 4


def _record(**fields: Any) -> np.dtype:
    """Padded to a multiple of 16 bytes, the widest load of a GPU."""
    packed = np.dtype(list(fields.items()), align=True)
    layout: Any = {"names": list(fields), "formats": list(fields.values()), "itemsize": -(-packed.itemsize // 16) * 16}
    return np.dtype(layout, align=True)


@dataclass(frozen=True)
class Variant:
    """The choices that are compiled into a kernel."""

    name: str
    power: int
    julia: bool
    real: type[np.floating]
    perturbed: bool  # whether pixels follow a reference orbit before they iterate directly
    layers: Layers

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def directions(self) -> int:
        """How many derivatives z carries. One determines the other where the formula is holomorphic."""
        return 0 if not self.layers.gradients else 1 if self.family.holomorphic else 2

    @property
    def complex(self) -> np.dtype:
        return np.result_type(self.real, np.complex64)

    @functools.cached_property
    def pixel(self) -> np.dtype:
        """A pixel that waits for its next slice."""
        z = (self.real, (2 + 2 * self.directions,))
        trail = {"trail": self.real} if self.layers.stripes else {}
        return _record(z=z, **trail, n="i8", column="i4", row="i4", exponent="i4", m="i4", stage="i4")

    @property
    def job(self) -> np.dtype:
        """The arguments of a launch. Fields of type i8, but for `limit`, are addresses."""
        real, complex_ = self.real, self.complex
        return _record(
            **rounds.FIELDS,
            # A pixel lies at (column - middle.re) * across + (row - middle.im) * down + shift, times 2^scale.
            middle=complex_,
            across=complex_,
            down=complex_,
            shift=complex_,
            origin=complex_,  # the point of the plane that this is measured from
            seed=complex_,
            minibrot=(complex_, (2,)),  # the first plus the second times d / 2^radius is c in the minibrot's own plane
            cycle_gap=real,  # the squared distance at which z has come back to itself
            return_gap=real,  # the same at a rebase, as a share of |z|^2
            direct_from=real,  # |delta|^2 from which z alone is accurate enough
            scale="i4",
            radius="i4",  # the skips' unit of d, as a power of two
            first_m="i4",
            last_m=("i4", (2,)),  # the ends of the orbits
            patch=("i4", (4,)),  # left, top, right and bottom
            stride="i4",  # a patch counts in these many pixels
            width="i4",
            sharpens="i4",  # whether a finished pixel is no longer wanted
            highest="f8",  # the smooth count of a pixel that only just escapes within the limit
            undecided="f8",  # what the field holds for a pixel that reaches the limit
            limit="i8",
            planes=ADDRESSES,
            wanted="i8",  # if not 0, an int32 for each pixel that is 0 where it is to be left alone
            tallies="i8",  # if not 0, a TALLY for each pixel
            orbit="i8",
            points="i8",
            creases="i8",
            rungs="i8",
            skips="i8",
            trails="i8",
        )


def point_record(complex_: np.dtype) -> np.dtype:
    """Z_m = z * 2^exponent. From |delta|^2 = `direct_from`, a pixel there may go on alone.

    `ladder` is (top, first, last): a pixel takes the skip named by rung `top - size`, kept from first to last.
    """
    return _record(z=complex_, exponent="i4", ladder=("i4", (3,)), direct_from="f4")


def crease_record(real: type[np.floating]) -> np.dtype:
    """The parts of Z_m before its first fold and before its second. One can be far smaller than another."""
    return _record(parts=(real, (4,)), exponents=("i4", (4,)))


def skip_record(complex_: np.dtype) -> np.dtype:
    """`length` steps at once: delta becomes v (a + f v / 2^level + g u) 2^exponent.

    Here u = d / 2^radius and v = w + (kappa + h u) d. A formula with folds has no h, but has terms in the
    conjugates of d and u, and `mirrored` conjugates its result.
    """
    return _record(
        a=complex_,
        f=complex_,
        kappa=complex_,
        g=complex_,
        h=complex_,
        exponent="i4",
        level="i4",
        length="i4",
        mirrored="i4",
        kappa_bar=complex_,
        g_bar=complex_,
    )
