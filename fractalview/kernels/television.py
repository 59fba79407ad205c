"""From pixels to what a video encoder takes: BT.709 luma and chroma, in the limited range, with chroma at half size."""

from typing import Any

import numpy as np

from fractalview.kernels.raster import RASTER, place_of
from fractalview.kernels.resampling import levels_of
from fractalview.lanes import Lanes, Program, Table, minimum, when

BLUE, GREEN, RED = 0.0722, 0.7152, 0.2126

JOB = np.dtype([*RASTER, ("pixels", "i8"), ("planes", "i8", (3,))])


def luma(_: None, job: Any, first: Lanes) -> None:
    with when(first < job.count):
        levels = levels_of(Table(job.pixels, np.int32).read_run(first))
        _write(job.planes[0], first, 16 + _luma_of(*levels) * (219 / 255))


def chroma(_: None, job: Any, first: Lanes) -> None:
    """The job's size is that of the chroma planes."""
    with when(first < job.count):
        (column, row), (width, height) = place_of(job, first), job.size
        pairs, top = Table(job.pixels, (np.int32, (2,))), 2 * minimum(row, height - 1) * width + column
        square = map(levels_of, (*pairs[top], *pairs[top + width]))
        blue, green, red = (a + b + (c + d) for a, b, c, d in zip(*square, strict=True))
        grey = _luma_of(blue, green, red)
        for plane, level, share in (job.planes[1], blue, BLUE), (job.planes[2], red, RED):
            _write(plane, first, 128 + (level - grey) * (112 / 255 / (1 - share) / 4))


def _luma_of(blue: Lanes, green: Lanes, red: Lanes) -> Lanes:
    return blue * BLUE + green * GREEN + red * RED


def _write(plane: Lanes, first: Lanes, level: Lanes) -> None:
    Table(plane, np.int8).write_run(first, (level + 0.5).astype(np.int32).astype(np.int8))


LUMA, CHROMA = (Program(function, None, JOB, np.float32) for function in (luma, chroma))
