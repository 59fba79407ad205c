"""A crew of Dask workers. Only a job that names a cluster imports Dask."""

import importlib.util
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from fractalview.engine import Band, Renderer, accuracy
from fractalview.engine.plan import Planner
from fractalview.engine.reference import Reference
from fractalview.errors import FractalviewError, how_to_install
from fractalview.export.crew import LEAST_BAND_PIXELS, Order
from fractalview.progress import Progress, Result, Work
from fractalview.scene import Layers, Size

if TYPE_CHECKING:
    from fractalview.export.cluster_link import Link

BANDS_A_WORKER = 16  # of one picture, so that all finish together; and as many may be in flight
MOST_PIXELS_IN_FLIGHT = 2**26
SMALLEST_BAND_PIXELS = 2**16


def spread(export: Callable[..., Work[Result]], renderer: Renderer, backend: str, address: str | None) -> Work[Result]:
    """Run an export that takes a `backend` and a `crew`: on the cluster at that address, or with none, here."""
    if address is None:
        return (yield from export(backend=backend))
    if not importlib.util.find_spec("distributed"):
        raise FractalviewError(f"A cluster needs Dask. {how_to_install('cluster')}")
    from fractalview.export.cluster_link import Link

    planner = renderer.studio.planner
    with closing(Link(address)) as link:
        types = yield from link.wait(link.ask_all("preferred_type", backend), "cluster")
        # The narrower type needs the longer orbit, and needs one sooner.
        planner.preferred = np.float32 if np.float32 in types else np.float64
        try:
            crew = ClusterCrew(link, planner, backend)
            return (yield from export(backend="auto" if backend == "gpu" else backend, crew=crew))
        finally:
            planner.preferred = None


class ClusterCrew:
    """The planner goes through the orders as it would alone, and the workers follow its orbits and its decisions."""

    def __init__(self, link: "Link", planner: Planner, backend: str) -> None:
        self._link, self._planner, self._backend = link, planner, backend
        self._bands_a_picture = self._most_in_flight  # bands stay as they were cut, whoever joins or leaves
        self._sent: tuple[object, Future[Any]] | None = None  # the orbits' lengths, and their copy on the cluster

    def band_pixels(self, size: Size) -> int:
        share = min(size.pixels, MOST_PIXELS_IN_FLIGHT) // self._bands_a_picture
        return min(max(share, SMALLEST_BAND_PIXELS), LEAST_BAND_PIXELS)

    def bands(self, orders: Iterable[Order]) -> Generator[Progress | Band, None, None]:
        flying: deque[Future[Any]] = deque()
        try:
            for order in orders:
                flying.append((yield from self._place(order)))
                room = MOST_PIXELS_IN_FLIGHT // (order.size.width * len(order.rows))
                while flying and len(flying) >= min(room, self._most_in_flight):
                    yield (yield from self._oldest(flying))
            while flying:
                yield (yield from self._oldest(flying))
        finally:
            for band in flying:
                band.cancel()

    @property
    def _most_in_flight(self) -> int:
        return BANDS_A_WORKER * max(1, self._link.workers)

    def _place(self, order: Order) -> Work[Future[Any]]:
        scene, planner = order.scene, self._planner
        assert scene.iterations
        yield from planner.outline(scene.formula, scene.view, order.size, scene.iterations, np.float64, Layers())
        reference = planner.reference
        task = order, self._backend, accuracy.forced_type(), reference.layout if reference else None
        return self._link.ask("fill", task, self._copy_of(reference) if reference else None)

    def _copy_of(self, reference: Reference) -> Future[Any]:
        if not self._sent or self._sent[0] != reference.lengths:
            self._sent = reference.lengths, self._link.share(pickle.dumps(reference))
        return self._sent[1]

    def _oldest(self, flying: deque[Future[Any]]) -> Work[Band]:
        band = Band(*(yield from self._link.wait(flying[0], "pixels")))
        flying.popleft()
        return band
