"""Who draws the bands of an export."""

from collections.abc import Generator, Iterable
from typing import NamedTuple, Protocol

from fractalview.engine import Band, Renderer
from fractalview.progress import Progress, Work
from fractalview.scene import Scene, Size

LEAST_BAND_PIXELS = 2**21


class Order(NamedTuple):
    """For some rows of a picture, whose scene is resolved."""

    scene: Scene
    size: Size
    rows: range
    samples: int
    bits: int

    def fill(self, renderer: Renderer, backend: str) -> Work[Band]:
        return renderer.band(self.scene, self.size, self.rows, backend, self.samples, self.bits)


class Crew(Protocol):
    def band_pixels(self, size: Size) -> int:
        """About how many of a picture's pixels to order at once."""

    def bands(self, orders: Iterable[Order]) -> Generator[Progress | Band, None, None]:
        """In order, with the progress of each on the way. A band's pixels last until the next step is asked for."""


class LocalCrew:
    def __init__(self, renderer: Renderer, backend: str) -> None:
        self._renderer, self._backend = renderer, backend

    def band_pixels(self, size: Size) -> int:
        return max(LEAST_BAND_PIXELS, 2 * self._renderer.processors.choose(self._backend).patch_pixels)

    def bands(self, orders: Iterable[Order]) -> Generator[Progress | Band, None, None]:
        for order in orders:
            yield (yield from order.fill(self._renderer, self._backend))


def band_rows(crew: Crew, size: Size, multiple: int) -> list[range]:
    height = max(1, crew.band_pixels(size) // size.width // multiple) * multiple
    return [range(top, min(top + height, size.height)) for top in range(0, size.height, height)]


def next_band(bands: Generator[Progress | Band, None, None]) -> Work[Band]:
    while isinstance(step := next(bands), Progress):
        yield step
    return step
