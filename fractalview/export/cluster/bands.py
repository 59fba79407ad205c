"""The client's side: it makes the plans, and the workers draw bands of them."""

import pickle
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from fractalview.deep.table import SkipTable
from fractalview.engine import Band, DeviceProfile
from fractalview.export.bands import LEAST_BAND_PIXELS, BandRequest, Bands
from fractalview.export.cluster.link import Link
from fractalview.progress import Progress, Stage, Work
from fractalview.scene import Size

BANDS_A_WORKER = 16  # of one picture, so that all finish together; and as many may be in flight
MOST_PIXELS_IN_FLIGHT = 2**26
SMALLEST_BAND_PIXELS = 2**16


def connect(address: str, backend: str) -> Work["ClusterBands"]:
    with ExitStack() as on_failure:
        link = on_failure.enter_context(closing(Link(address)))
        preferences = yield from link.wait(link.ask_all("preferred_type", backend), Stage.CLUSTER)
        on_failure.pop_all()
    return ClusterBands(link, backend, DeviceProfile.of(preferences))


class ClusterBands:
    def __init__(self, link: Link, backend: str, device: DeviceProfile) -> None:
        self._link, self._backend, self.device = link, backend, device
        self._bands_a_picture = self._most_in_flight  # bands stay as they were cut, whoever joins or leaves
        self._shared: tuple[SkipTable, Future[Any]] | None = None  # the last table, and its copy on the cluster

    def band_pixels(self, size: Size) -> int:
        share = min(size.pixels, MOST_PIXELS_IN_FLIGHT) // self._bands_a_picture
        return min(max(share, SMALLEST_BAND_PIXELS), LEAST_BAND_PIXELS)

    def draw(self, requests: Iterable[Progress | BandRequest]) -> Bands:
        in_flight: deque[Future[Any]] = deque()
        try:
            for request in requests:
                if isinstance(request, Progress):
                    yield request
                    continue
                in_flight.append(self._send(request))
                room = MOST_PIXELS_IN_FLIGHT // (request.plan.size.width * len(request.rows))
                while in_flight and len(in_flight) >= min(room, self._most_in_flight):
                    yield (yield from self._oldest(in_flight))
            while in_flight:
                yield (yield from self._oldest(in_flight))
        finally:
            for band in in_flight:
                band.cancel()

    def close(self) -> None:
        self._link.close()

    @property
    def _most_in_flight(self) -> int:
        return BANDS_A_WORKER * max(1, self._link.workers)

    def _send(self, request: BandRequest) -> Future[Any]:
        """A table is large and serves many bands, so it travels apart from them."""
        table = request.plan.table
        if table and not (self._shared and self._shared[0] is table):
            self._shared = table, self._link.share(pickle.dumps(table))
        task = request._replace(plan=replace(request.plan, table=None)), self._backend
        return self._link.ask("draw", task, self._shared[1] if table and self._shared else None)

    def _oldest(self, in_flight: deque[Future[Any]]) -> Work[Band]:
        band = Band(*(yield from self._link.wait(in_flight[0], Stage.PIXELS)))
        in_flight.popleft()
        return band
