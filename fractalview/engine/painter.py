"""Colouring a raw field, on the processor that holds it."""

import functools

import numpy as np

from fractalview.backends.interface import Backend, Buffer
from fractalview.engine.sweep import load_kernel
from fractalview.kernels.shading import SHADES, SHADING
from fractalview.progress import Progress, Work
from fractalview.scene import Colouring, CountRange, Palette, Size
from fractalview.scene.palette import parse_colour

TURNS_A_DOUBLING = 0.36  # at density 1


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


class Painter:
    def __init__(self, backend: Backend) -> None:
        self._backend, self._shades = backend, backend.buffer()
        self._pixels = [backend.buffer(), backend.buffer()]  # one is on show while the other is painted

    def paint(self, field: Buffer, size: Size, colouring: Colouring, counts: CountRange) -> Work[np.ndarray]:
        backend, count = self._backend, size.width * size.height
        yield from load_kernel(backend, SHADING)
        yield Progress("colour", 0.0)
        shown, pixels = self._pixels
        job = np.zeros(1, SHADING.job)
        job["low"], job["per_spread"], job["count"] = counts.low, 1 / counts.spread, count
        job["turns"], job["offset"] = TURNS_A_DOUBLING * colouring.density, colouring.offset % 1
        job["field"], job["pixels"] = field.reserve(0), pixels.reserve(4 * count)
        job["shades"] = self._shades.write(shade_table(colouring.palette, colouring.interior))
        kernel, stride = backend.kernel(SHADING), 8 * backend.patch_pixels
        unclaimed = iter(range(0, count, stride))
        tasks = [(kernel(job, first, min(first + stride, count)) for first in unclaimed) for _ in range(backend.workers)]
        while tasks := backend.advance(tasks):  # type: ignore[assignment]
            yield Progress("colour", 0.5)
        self._pixels = [pixels, shown]
        return pixels.read(np.uint8, 4 * count).reshape(size.height, size.width, 4)
