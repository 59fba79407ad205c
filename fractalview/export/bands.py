"""A picture of any size as a run of bands, drawn here or on a cluster."""

import importlib.util
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import NamedTuple, Protocol

from fractalview.engine import Band, DeviceProfile, Plan, Renderer
from fractalview.errors import FractalviewError, how_to_install
from fractalview.progress import Progress, Work, part_of
from fractalview.scene import Size

LEAST_BAND_PIXELS = 2**21


class BandRequest(NamedTuple):
    plan: Plan
    rows: range
    samples: int
    bits: int


Bands = Generator[Progress | Band, None, None]
Store = Callable[[Band], Work[None] | None]


class BandSource(Protocol):
    """Close it when the export is done."""

    device: DeviceProfile  # what to plan for

    def band_pixels(self, size: Size) -> int:
        """About how many of a picture's pixels to ask for at once."""

    def draw(self, requests: Iterable[Progress | BandRequest]) -> Bands:
        """In order, with progress on the way. A band's pixels last until the next step is asked for."""

    def close(self) -> None: ...


class LocalBands:
    def __init__(self, renderer: Renderer, backend: str, device: DeviceProfile) -> None:
        self._renderer, self._backend, self.device = renderer, backend, device

    def band_pixels(self, size: Size) -> int:
        return max(LEAST_BAND_PIXELS, 2 * self._renderer.processors.choose(self._backend).tile_pixels)

    def draw(self, requests: Iterable[Progress | BandRequest]) -> Bands:
        for request in requests:
            if isinstance(request, Progress):
                yield request
            else:
                yield (yield from self._renderer.draw(request.plan, self._backend, *request[1:]))

    def close(self) -> None:
        pass


def open_band_source(renderer: Renderer, backend: str, cluster: str | None = None) -> Work[BandSource]:
    """The workers of the Dask scheduler at `cluster`, or with none, the renderer."""
    if cluster is None:
        return LocalBands(renderer, backend, (yield from renderer.profile(backend)))
    if not importlib.util.find_spec("distributed"):
        raise FractalviewError(f"A cluster needs Dask. {how_to_install('cluster')}")
    from fractalview.export.cluster.bands import connect

    return (yield from connect(cluster, backend))


def band_rows(source: BandSource, size: Size, multiple: int = 8) -> list[range]:
    """Each band but the last has a multiple of so many rows."""
    height = max(1, source.band_pixels(size) // size.width // multiple) * multiple
    return [range(top, min(top + height, size.height)) for top in range(0, size.height, height)]


def receive_picture(bands: Bands, rows: list[range], store: Store) -> Work[str]:
    """Store the next bands, which have these rows. Returns the kind of back end that drew the last."""
    height = rows[-1].stop
    for each in rows:
        band = yield from part_of(_next_band(bands), each.start / height, len(each) / height)
        yield from store(band) or ()
    return band.backend


def draw_picture(source: BandSource, plan: Plan, samples: int, bits: int, store: Store, multiple: int = 8) -> Work[str]:
    """Ask for one picture's bands, and receive them."""
    rows = band_rows(source, plan.size, multiple)
    with closing(source.draw(BandRequest(plan, each, samples, bits) for each in rows)) as bands:
        return (yield from receive_picture(bands, rows, store))


def _next_band(bands: Bands) -> Work[Band]:
    while isinstance(step := next(bands), Progress):
        yield step
    return step
