"""From smooth counts to finished pixels."""

import math
from typing import Any

import numpy as np

from fractalview.kernels.exponents import log2
from fractalview.kernels.raster import RASTER, neighbour, place_of
from fractalview.lanes import Lanes, Program, Table, Variables, maximum, when, where

SHADES = 4096  # entries in a palette's table; the interior's colour follows them
LEVELS = 2**14  # entries in the table from linear light to sRGB
EDGE_TURNS = 1 / 24  # neighbours further apart in the palette than this make a pixel worth more samples

JOB = np.dtype(
    [
        *RASTER,
        ("low", "f8"),
        ("per_spread", "f4"),
        ("turns", "f4"),  # of the palette, for each doubling of the count past `low`
        ("offset", "f4"),
        ("share", "f4"),  # of this sample in its pixel's mean
        ("counts", "i8"),
        ("shades", "i8"),
        ("pixels", "i8"),
        ("edges", "i8"),
        ("means", "i8", (3,)),
        ("lights", "i8"),  # the shades in linear light
        ("levels", "i8"),
    ]
)


def shade(_: None, job: Any, first: Lanes) -> None:
    with when(first < job.count):
        turns = _turns(job, Table(job.counts, np.float64).read_run(first))
        Table(job.pixels, np.int32).write_run(first, Table(job.shades, np.int32)[_shade_number(turns)])


def blend(_: None, job: Any, first: Lanes) -> None:
    """Average one more sample into the pixels on edges. The first sample, their centres, decides which those are."""
    with when(first < job.count):
        counts, edges = Table(job.counts, np.float64), Table(job.edges, np.int32)
        turns = _turns(job, counts.read_run(first))
        pixel = Variables(on_edge=edges.read_run(first) != 0)
        with when(job.share == 1):
            column, row = place_of(job, first)
            pixel.on_edge = turns != turns
            for right, down in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                beside = _turns(job, counts[neighbour(job.size, column + right, row + down)])
                pixel.on_edge |= abs(beside - turns) > EDGE_TURNS
            edges.write_run(first, where(pixel.on_edge, job.count, 0))
        light = Table(job.lights, (np.float32, (4,)))[_shade_number(turns)]
        colour: Any = -(2**24)  # opaque
        for channel, address in enumerate(job.means):
            means = Table(address, np.float32)
            mean = means.read_run(first)
            mean = where(pixel.on_edge, mean + (light[channel] - mean) * job.share, mean)
            mean = where(job.share == 1, light[channel], mean)
            means.write_run(first, mean)
            level = (mean * (LEVELS - 1) + 0.5).astype(np.int32) & LEVELS - 1
            colour = Table(job.levels, np.int32)[level] << 8 * channel | colour
        Table(job.pixels, np.int32).write_run(first, colour)


def _turns(job: Any, count: Lanes) -> Lanes:
    """How far round the palette a count lies; infinity for the interior."""
    above = (count - job.low).astype(np.float32) * job.per_spread
    # Counts below the range carry on in a straight line.
    doublings = where(above > 0, log2(1 + above), maximum(above, -256) * (1 / math.log(2)))
    return where(above < math.inf, doublings * job.turns + job.offset, math.inf)


def _shade_number(turns: Lanes) -> Lanes:
    return where(turns < math.inf, (turns * SHADES).astype(np.int32) & SHADES - 1, SHADES)


SHADING, BLENDING = (Program(function, None, JOB, np.float32) for function in (shade, blend))
