"""Colouring a raw field, on the processor that holds it."""

import cmath
import functools
import math
from dataclasses import replace

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.engine.plan import Plan
from fractalview.engine.sheet import Sheet, raster_job, run_raster
from fractalview.engine.sweep import Selection, Sweeper
from fractalview.kernels.looks import KNOT, Style
from fractalview.kernels.shading import JOB, SHADES, blending_program, shading_program
from fractalview.progress import Progress, Work, part_of
from fractalview.scene import Colouring, CountRange, Palette, Size
from fractalview.scene.colouring import TURNS_A_UNIT
from fractalview.scene.palette import parse_colour

PLASTIC = 1.324717957244746  # multiples of its inverse powers cover a square evenly, however many are taken


@functools.lru_cache(maxsize=8)
def shade_tables(palette: Palette, interior: str, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The palette and then the interior's colour: as pixels, and in linear light."""
    shades, white = SHADES[bits], 2**bits - 1
    places, colours = palette.cycle
    pixels = np.full((shades + 1, 4), white, f"u{bits // 8}")
    for index, channel in enumerate(np.transpose(colours)[::-1] * (white // 255)):
        pixels[:shades, index] = np.interp(np.arange(shades) / shades, places, channel) + 0.5
    pixels[shades, :3] = np.array(parse_colour(interior)[::-1]) * (white // 255)
    return pixels.ravel(), _linear_light(bits).take(pixels.ravel())


@functools.cache
def _linear_light(bits: int) -> np.ndarray:
    coded = np.linspace(0, 1, 2**bits)
    return np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4).astype(np.float32)


@functools.lru_cache(maxsize=1)
def knot_table(counts: CountRange) -> np.ndarray:
    """Padded to a power of two with knots that no count reaches."""
    places, values = np.array([*counts.approach, (counts.low, 0)]).T
    knots = np.zeros(2 ** (len(counts.approach) - 1).bit_length(), KNOT)
    knots["count"] = np.inf
    knots[: len(counts.approach)] = [*zip(places, values, np.diff(values) / np.diff(places), strict=False)]
    return knots


class Painter:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._pixels = [backend.buffer(), backend.buffer()]  # one is on show while the other is painted
        self._shades, self._lights, self._knots, self._edges = (backend.buffer() for _ in range(4))
        self._means, self._sample = [backend.buffer() for _ in range(3)], Sheet(backend)

    def paint(self, plan: Plan, sheet: Sheet, colouring: Colouring, bits: int = 8) -> Work[int]:
        """One sample a pixel. The colouring's range must be resolved. Returns the pixels' address."""
        style, job = self._job(plan, sheet, colouring, bits)
        yield from run_raster(self._backend, shading_program(style), job, "colour")
        return int(job["pixels"][0])

    def smooth(
        self, sweeper: Sweeper, plan: Plan, sheet: Sheet, colouring: Colouring, samples: range, bits: int = 8
    ) -> Work[int]:
        """Average these samples into the pixels on edges. Sample 0 is the sheet's own, and must come first."""
        style, job = self._job(plan, sheet, colouring, bits)
        job["edges"] = edges = self._edges.reserve(4 * plan.size.pixels)
        job["means"] = [buffer.reserve(4 * plan.size.pixels) for buffer in self._means]
        pixels = int(job["pixels"][0])
        for sample in samples:
            if sample:
                right, down = ((0.5 + sample / PLASTIC**power) % 1 - 0.5 for power in (1, 2))
                moved = replace(plan, lattice=plan.lattice.moved(right, down))
                sweep = sweeper.fill(moved, self._sample, Selection(wanted=edges))
                yield from part_of(sweep, sample / samples.stop, 1 / samples.stop)
                job["planes"] = self._sample.reserve(plan.size, plan.layers)
            job["share"], job["pixels"] = 1 / (1 + sample), pixels if sample == samples[-1] else 0
            yield from run_raster(self._backend, blending_program(style), job, "colour")
        return pixels

    def finished(self, size: Size, bits: int = 8) -> Work[np.ndarray]:
        """What was last painted. It stays whole until the picture after next is."""
        self._backend.wait()
        yield Progress("copy", 1.0)
        self._pixels.reverse()
        return self._pixels[0].read(f"u{bits // 8}", 4 * size.pixels).reshape(size.height, size.width, 4)

    def _job(self, plan: Plan, sheet: Sheet, colouring: Colouring, bits: int) -> tuple[Style, np.ndarray]:
        counts, job = colouring.counts, raster_job(JOB, plan.size)
        assert counts
        job["low"], job["per_spread"] = counts.low, 1 / counts.spread
        job["turns"], job["offset"] = TURNS_A_UNIT * colouring.density * counts.gain, colouring.offset % 1
        if counts.approach:
            knots = knot_table(counts)
            job["knots"], job["halvings"] = self._knots.write(knots), knots.size.bit_length() - 1
        job["height"], job["log_power"] = plan.lattice.size.height, math.log(plan.formula.power)
        job["light"] = cmath.rect(colouring.relief, -math.radians(colouring.light))
        job["distance"], job["stripes"] = colouring.distance, colouring.stripes
        shades, lights = shade_tables(colouring.palette, colouring.interior, bits)
        job["shades"], job["lights"] = self._shades.write(shades), self._lights.write(lights)
        job["planes"] = sheet.reserve(plan.size, colouring.layers)
        job["pixels"] = self._pixels[1].reserve(bits // 2 * plan.size.pixels)
        return Style(colouring.curve, bool(counts.approach), colouring.layers, bits), job
