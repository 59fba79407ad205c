"""From smooth counts to finished pixels."""

from typing import Any

import numpy as np

from fractalview.kernels.exponents import log2
from fractalview.lanes import Lanes, Program, Table, maximum, when, where

SHADES = 4096  # entries in a palette's table; the interior's colour follows them

JOB = np.dtype(
    [
        ("low", "f8"),
        ("per_spread", "f4"),
        ("turns", "f4"),  # of the palette, for each doubling of the count past `low`
        ("offset", "f4"),
        ("count", "i4"),
        ("field", "i8"),
        ("shades", "i8"),
        ("pixels", "i8"),
    ]
)


def shade(_: None, job: Any, first: Lanes) -> None:
    with when(first < job.count):
        above = (Table(job.field, np.float64).read_run(first) - job.low).astype(np.float32) * job.per_spread
        # Counts below the range carry on in a straight line.
        doublings = where(above > 0, log2(1 + above), maximum(above, -1e3) * (1 / np.log(2)))
        index = ((doublings * job.turns + job.offset) * SHADES).astype(np.int32) & SHADES - 1
        colour = Table(job.shades, np.int32)[where(above < np.inf, index, SHADES)]
        Table(job.pixels, np.int32).write_run(first, colour)


SHADING = Program(shade, None, JOB, np.float32)
