"""From the raw field to finished pixels: blue, green, red and an opaque alpha, of 8 or 16 bits each."""

import functools
import math
from typing import Any

import numpy as np

from fractalview.kernels import looks
from fractalview.kernels.exponents import exp2, log2
from fractalview.kernels.looks import Look, Style, lit, look_of
from fractalview.kernels.planes import ADDRESSES, Planes
from fractalview.kernels.raster import RASTER, neighbour, place_of
from fractalview.lanes import Lanes, Program, Table, Variables, constant, minimum, some, when, where

SHADES = {8: 2**12, 16: 2**18}  # entries in a palette's table, by bits; the interior's colour follows them
EDGE = Look(turns=1 / 24, tone=1 / 6, ink=1 / 10)  # type: ignore[arg-type]  # neighbours that differ by more make an edge

JOB = np.dtype(
    [
        *RASTER,
        *looks.FIELDS,
        ("planes", *ADDRESSES),
        ("shades", "i8"),  # the palette as pixels
        ("lights", "i8"),  # and in linear light
        ("pixels", "i8"),  # a blend leaves this 0 until its last sample
        ("edges", "i8"),
        ("means", "i8", (3,)),
    ]
)


@functools.cache
def shading_program(style: Style) -> Program:
    return Program(shade, style, JOB, np.float32)


@functools.cache
def blending_program(style: Style) -> Program:
    return Program(blend, style, JOB, np.float32)


def shade(style: Style, job: Any, first: Lanes) -> None:
    with when(first < job.count):
        look = look_of(style, job, Planes(job.planes, style.layers).read_run(first))
        if any(style.layers):
            _write(style, job, first, _light(style, job, look))
        else:
            pixel = f"i{style.bits // 2}"
            Table(job.pixels, pixel).write_run(first, Table(job.shades, pixel)[_shade_number(style, look)])


def blend(style: Style, job: Any, first: Lanes) -> None:
    """Average one more sample into the pixels on edges. The first sample, their centres, decides which those are."""
    with when(first < job.count):
        planes, edges = Planes(job.planes, style.layers), Table(job.edges, np.int32)
        look, pixel = look_of(style, job, planes.read_run(first)), Variables(on_edge=edges.read_run(first) != 0)
        with when(job.share == 1):
            column, row = place_of(job, first)
            pixel.on_edge = False
            for right, down in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                beside = look_of(style, job, planes[neighbour(job.size, column + right, row + down)])
                for there, here, most in zip(beside, look, EDGE, strict=True):
                    pixel.on_edge |= abs(there - here) > most
            edges.write_run(first, where(pixel.on_edge, job.count, 0))
        means = [Table(address, np.float32) for address in job.means]
        with when((job.share == 1) | some(pixel.on_edge)):
            for table, light in zip(means, _light(style, job, look), strict=True):
                mean = table.read_run(first)
                mean = where(pixel.on_edge, mean + (light - mean) * job.share, mean)
                table.write_run(first, where(job.share == 1, light, mean))
        with when(job.pixels != 0):
            _write(style, job, first, [table.read_run(first) for table in means])


def _light(style: Style, job: Any, look: Look) -> list[Lanes]:
    lights = Table(job.lights, (np.float32, (4,)))
    light, interior = lights[_shade_number(style, look)][:3], lights[constant(SHADES[style.bits], np.int32)]
    return [lit(look, *pair) for pair in zip(light, interior, strict=False)] if any(style.layers) else light


def _shade_number(style: Style, look: Look) -> Lanes:
    shades, whole = SHADES[style.bits], f"i{look.turns.dtype.itemsize}"
    return where(look.turns < math.inf, (look.turns * shades).astype(whole).astype(np.int32) & shades - 1, shades)


def _write(style: Style, job: Any, first: Lanes, light: list[Lanes]) -> None:
    pixel = np.dtype(f"i{style.bits // 2}")
    colour: Any = -(2 ** (3 * style.bits))  # opaque
    for index, channel in enumerate(light):
        level = (minimum(_srgb(channel), 1) * (2**style.bits - 1) + 0.5).astype(np.int32)
        colour = level.astype(pixel) << style.bits * index | colour
    Table(job.pixels, pixel).write_run(first, colour)


def _srgb(light: Lanes) -> Lanes:
    return where(light > 0.0031308, 1.055 * exp2(log2(light) * (1 / 2.4)) - 0.055, 12.92 * light)
