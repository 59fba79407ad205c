"""Standing in for pixels that have not been computed yet.

Beside its count each pixel has a *blur*: 0 if the count is its own, else about how many
half-pixels away the count was taken.
"""

import functools
from typing import Any

import numpy as np

from fractalview.kernels.planes import ADDRESSES, Planes
from fractalview.kernels.raster import RASTER, neighbour, place_of
from fractalview.lanes import Lanes, Program, Table, maximum, minimum, when, where
from fractalview.scene import Layers

UNKNOWN = 2**20

JOB = np.dtype(
    [
        *RASTER,
        ("planes", *ADDRESSES),
        ("blur", "i8"),
        ("old_planes", *ADDRESSES),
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


def carry_over(layers: Layers, job: Any, first: Lanes) -> None:
    """Start a view from what the one before it showed."""
    with when(first < job.count):
        column, row = (number.astype(np.float32) for number in place_of(job, first))
        old = job.across * column + (job.down * row + job.corner)
        width, height = (number.astype(np.float32) for number in job.old_size)
        seen = (old.re > -0.5) & (old.re < width - 0.5) & (old.im > -0.5) & (old.im < height - 0.5)
        index = neighbour(job.old_size, (old.re + 0.5).astype(np.int32), (old.im + 0.5).astype(np.int32))
        sample, blur = Planes(job.old_planes, layers)[index], Table(job.old_blur, np.int32)[index]
        blur = ((blur + job.least_blur).astype(np.float32) * job.magnified + 0.5).astype(np.int32)
        doubtful = (sample["count"] >= job.doubtful_from) & (sample["count"] <= job.doubtful_to)
        blur = maximum(blur, where(doubtful, 1, job.least_blur))
        if layers.gradients:
            slopes = [sample["across"] * step.re + sample["down"] * step.im for step in (job.across, job.down)]
            sample["across"], sample["down"] = slopes
        Planes(job.planes, layers).write_run(first, sample)
        Table(job.blur, np.int32).write_run(first, where(seen, minimum(blur, UNKNOWN), UNKNOWN))


def fill_in(layers: Layers, job: Any, first: Lanes) -> None:
    """Give each pixel the count of the nearest on the lattice of every `stride`, where that is the better guess."""
    with when(first < job.count):
        planes, blurs = Planes(job.planes, layers), Table(job.blur, np.int32)
        places = zip(place_of(job, first), job.size, strict=True)
        column, row = (minimum(place + (job.stride >> 1), end - 1) & -job.stride for place, end in places)
        anchor, blur = neighbour(job.size, column, row), blurs.read_run(first)
        better = (blur > job.stride) & (blurs[anchor] == 0)
        with when(better):
            for table in planes.tables.values():
                table.write_run(first, where(better, table[anchor], table.read_run(first)))
            blurs.write_run(first, where(better, job.stride, blur))


@functools.cache
def carrying_program(layers: Layers) -> Program:
    return Program(carry_over, layers, JOB, np.float64)


@functools.cache
def filling_program(layers: Layers) -> Program:
    return Program(fill_in, layers, JOB, np.float64)
