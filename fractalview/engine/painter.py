"""Colouring a raw field, on the processor that holds it."""

import functools
from dataclasses import replace

import numpy as np

from fractalview.backends.interface import Backend, Buffer
from fractalview.engine.plan import Plan
from fractalview.engine.sheet import Sheet, raster_job, run_raster
from fractalview.engine.sweep import Selection, Sweeper
from fractalview.kernels.shading import BLENDING, LEVELS, SHADES, SHADING
from fractalview.lanes import Program
from fractalview.progress import Work
from fractalview.scene import Colouring, Palette, Size
from fractalview.scene.palette import parse_colour

TURNS_A_DOUBLING = 0.36  # at density 1
PLASTIC = 1.324717957244746  # multiples of its inverse powers cover a square evenly, however many are taken


@functools.lru_cache(maxsize=8)
def shade_table(palette: Palette, interior: str) -> np.ndarray:
    """Pixels of blue, green, red and 255."""
    positions, colours = zip(*palette.stops, strict=True)
    channels = np.array([parse_colour(colour) for colour in colours]).T
    table = np.full((SHADES + 1, 4), 255, np.uint8)
    for index, channel in enumerate(channels[::-1]):
        table[:SHADES, index] = np.interp(np.arange(SHADES) / SHADES, positions, channel, period=1).round()
    table[SHADES, :3] = parse_colour(interior)[::-1]
    return table.ravel()


@functools.cache
def _srgb() -> tuple[np.ndarray, np.ndarray]:
    """The linear light of each byte, and the nearest byte to each level of light."""
    coded = np.arange(256) / 255
    light = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    levels = np.interp(np.linspace(0, 1, LEVELS), light, np.arange(256)).round()
    return light.astype(np.float32), levels.astype(np.int32)


class Painter:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._pixels = [backend.buffer(), backend.buffer()]  # one is on show while the other is painted
        self._shades, self._lights, self._levels, self._edges = (backend.buffer() for _ in range(4))
        self._means, self._sample = [backend.buffer() for _ in range(3)], Sheet(backend)

    def paint(self, sheet: Sheet, size: Size, colouring: Colouring) -> Work[np.ndarray]:
        """One sample a pixel. The colouring's range must be resolved."""
        yield from self._run(SHADING, self._job(size, colouring), sheet.counts)
        return self.finished(size)

    def smooth(self, sweeper: Sweeper, plan: Plan, sheet: Sheet, colouring: Colouring, samples: range) -> Work[None]:
        """Average these samples into the pixels on edges. Sample 0 is the sheet's own, and must come first."""
        size = plan.lattice.size
        job, (light, levels) = self._job(size, colouring), _srgb()
        job["lights"] = self._lights.write(light[shade_table(colouring.palette, colouring.interior)])
        job["levels"], job["edges"] = self._levels.write(levels), self._edges.reserve(4 * size.pixels)
        job["means"] = [buffer.reserve(4 * size.pixels) for buffer in self._means]
        for sample in samples:
            if sample:
                right, down = ((0.5 + sample / PLASTIC**power) % 1 - 0.5 for power in (1, 2))
                moved = replace(plan, lattice=plan.lattice.moved(right, down))
                yield from sweeper.fill(moved, self._sample, Selection(wanted=self._edges.reserve(0)))
            job["share"] = 1 / (1 + sample)
            yield from self._run(BLENDING, job, self._sample.counts if sample else sheet.counts)

    def finished(self, size: Size) -> np.ndarray:
        """What was last painted. It stays whole until the picture after next is."""
        self._pixels.reverse()
        return self._pixels[0].read(np.uint8, 4 * size.pixels).reshape(size.height, size.width, 4)

    def _job(self, size: Size, colouring: Colouring) -> np.ndarray:
        assert colouring.counts
        job = raster_job(SHADING, size)
        job["low"], job["per_spread"] = colouring.counts.low, 1 / colouring.counts.spread
        job["turns"], job["offset"] = TURNS_A_DOUBLING * colouring.density, colouring.offset % 1
        job["shades"] = self._shades.write(shade_table(colouring.palette, colouring.interior))
        job["pixels"] = self._pixels[1].reserve(4 * size.pixels)
        return job

    def _run(self, program: Program, job: np.ndarray, counts: Buffer) -> Work[None]:
        job["counts"] = counts.reserve(0)
        return run_raster(self._backend, program, job, "colour")
