"""Standing in for pixels that have not been computed yet.

Beside its count each pixel has a *blur*: 0 if the count is its own, else about how many
half-pixels away the count was taken.
"""

from typing import Any

import numpy as np

from fractalview.kernels.raster import RASTER, neighbour, place_of
from fractalview.lanes import Lanes, Program, Table, maximum, minimum, when, where

UNKNOWN = 2**20

JOB = np.dtype(
    [
        *RASTER,
        ("counts", "i8"),
        ("blur", "i8"),
        ("old_counts", "i8"),
        ("old_blur", "i8"),
        ("old_size", "i4", (2,)),
        ("corner", "c8"),  # pixel (column, row) was at corner + column * across + row * down, as column + i row
        ("across", "c8"),
        ("down", "c8"),
        ("magnified", "f4"),
        ("least_blur", "i4"),  # 0 where the new pixels fall on the old
        ("doubtful_from", "f8"),  # counts that a change of limit may have changed
        ("doubtful_to", "f8"),
    ]
)


def carry_over(_: None, job: Any, first: Lanes) -> None:
    """Start a view from what the one before it showed."""
    with when(first < job.count):
        column, row = (number.astype(np.float32) for number in place_of(job, first))
        old = job.across * column + (job.down * row + job.corner)
        width, height = (number.astype(np.float32) for number in job.old_size)
        seen = (old.re > -0.5) & (old.re < width - 0.5) & (old.im > -0.5) & (old.im < height - 0.5)
        index = neighbour(job.old_size, (old.re + 0.5).astype(np.int32), (old.im + 0.5).astype(np.int32))
        count, blur = Table(job.old_counts, np.float64)[index], Table(job.old_blur, np.int32)[index]
        blur = ((blur + job.least_blur).astype(np.float32) * job.magnified + 0.5).astype(np.int32)
        doubtful = (count >= job.doubtful_from) & (count <= job.doubtful_to)
        blur = maximum(blur, where(doubtful, 1, job.least_blur))
        Table(job.counts, np.float64).write_run(first, count)
        Table(job.blur, np.int32).write_run(first, where(seen, minimum(blur, UNKNOWN), UNKNOWN))


def fill_in(_: None, job: Any, first: Lanes) -> None:
    """Give each pixel the count of the nearest on the lattice of every `stride`, where that is the better guess."""
    with when(first < job.count):
        counts, blurs = Table(job.counts, np.float64), Table(job.blur, np.int32)
        places = zip(place_of(job, first), job.size, strict=True)
        column, row = (minimum(place + (job.stride >> 1), end - 1) & -job.stride for place, end in places)
        anchor, blur = neighbour(job.size, column, row), blurs.read_run(first)
        better = (blur > job.stride) & (blurs[anchor] == 0)
        with when(better):
            counts.write_run(first, where(better, counts[anchor], counts.read_run(first)))
            blurs.write_run(first, where(better, job.stride, blur))


CARRYING, FILLING = (Program(function, None, JOB, np.float64) for function in (carry_over, fill_in))
