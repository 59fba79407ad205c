"""The one path from a scene to a picture, for the window, the command line and exports."""

from dataclasses import dataclass, replace

import numpy as np
import psutil

from fractalview.backends.interface import Backend
from fractalview.backends.processors import Processors
from fractalview.engine.painter import Painter
from fractalview.engine.plan import Plan, Planner
from fractalview.engine.stopwatch import STAGES, timed
from fractalview.engine.survey import Survey, survey
from fractalview.engine.sweep import Sweeper
from fractalview.errors import TooLargeError
from fractalview.progress import Progress, Work
from fractalview.scene import MOST_ITERATIONS, Scene, Size

MOST_PIXELS = 2**30  # kernels number them in 32 bits
BYTES_A_PIXEL = 24  # the field, the colours and a writer's copies
FIRST_ORBIT, ORBIT_GROWTH = 2**16, 16  # of an orbit that has not ended, while the limit is being found


@dataclass(frozen=True)
class Rendering:
    scene: Scene  # with whatever was automatic filled in
    size: Size
    backend: str
    precision: str
    seconds: dict[str, float]


@dataclass(frozen=True)
class Field(Rendering):
    """Its arrays are the renderer's own memory, until its next use."""

    smooth: np.ndarray  # H x W float64; +inf where a pixel does not escape
    gradient: np.ndarray | None  # H x W complex64: the smooth count's change by column, plus i times that by row


@dataclass(frozen=True)
class Frame(Rendering):
    """Its pixels are the renderer's own memory, until it colours the frame after next."""

    pixels: np.ndarray  # H x W x 4 bytes: blue, green, red and 255
    undecided: float  # the share of pixels that reached the limit without proving to be interior


class Renderer:
    """One consumer's buffers and reference orbit. It does one piece of work at a time; close one to cancel it."""

    def __init__(self, processors: Processors) -> None:
        self._processors = processors
        self._planner, self._surveyor = Planner(), Sweeper(processors.cpu)
        self._sweepers: dict[Backend, Sweeper] = {}
        self._painters: dict[Backend, Painter] = {}

    def forget(self) -> None:
        """Drop the reference orbit, so that the next picture owes nothing to earlier ones."""
        self._planner = Planner()

    def render(self, scene: Scene, size: Size, backend: str = "auto") -> Work[Frame]:
        seconds = dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Work[Frame]:
            limit, sample = yield from self._survey(scene, size, backend, gradients=False)
            counts = scene.colouring.counts or sample.counts
            resolved = replace(scene, iterations=limit, colouring=replace(scene.colouring, counts=counts))
            sweeper, precision = yield from self._sweep(scene, size, limit, backend, gradients=False)
            if backend not in self._painters:
                self._painters[backend] = Painter(backend)
            pixels = yield from self._painters[backend].paint(sweeper.field, size, scene.colouring, counts)
            return Frame(resolved, size, backend.kind, precision, seconds, pixels, sample.undecided)

        _require_room(size)
        return (yield from timed(self._processors.run(backend, work), seconds))

    def field(self, scene: Scene, size: Size, backend: str = "auto", gradients: bool = False) -> Work[Field]:
        """The raw counts, with no colouring."""
        seconds = dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Work[Field]:
            limit = scene.iterations or (yield from self._survey(scene, size, backend, gradients))[0]
            sweeper, precision = yield from self._sweep(scene, size, limit, backend, gradients)
            yield Progress("memory", 1.0)
            count, shape = size.width * size.height, size[::-1]
            smooth = sweeper.field.read(np.float64, count).reshape(shape)
            gradient = sweeper.gradients.read(np.complex64, count).reshape(shape) if gradients else None
            return Field(replace(scene, iterations=limit), size, backend.kind, precision, seconds, smooth, gradient)

        _require_room(size)
        return (yield from timed(self._processors.run(backend, work), seconds))

    def _plan(self, scene: Scene, size: Size, limit: int, backend: Backend, gradients: bool) -> Work[Plan]:
        return self._planner.plan(scene.formula, scene.view, size, limit, backend.preferred, gradients)

    def _survey(self, scene: Scene, size: Size, backend: Backend, gradients: bool) -> Work[tuple[int, Survey]]:
        """Always on the CPU: the sample is small, and both processors then get the same limit and colours."""
        limit = scene.iterations or FIRST_ORBIT
        while True:
            plan = yield from self._plan(scene, size, limit, backend, gradients)
            if scene.iterations:
                return limit, (yield from survey(self._surveyor, plan, limit, automatic=False))
            limit = MOST_ITERATIONS if plan.any_limit else limit
            sample = yield from survey(self._surveyor, plan, limit, automatic=True)
            if sample.reached < limit or limit == MOST_ITERATIONS:
                return sample.limit, sample
            limit = min(ORBIT_GROWTH * limit, MOST_ITERATIONS)

    def _sweep(
        self, scene: Scene, size: Size, limit: int, backend: Backend, gradients: bool
    ) -> Work[tuple[Sweeper, str]]:
        plan = yield from self._plan(scene, size, limit, backend, gradients)
        if backend not in self._sweepers:
            self._sweepers[backend] = Sweeper(backend)
        yield from self._sweepers[backend].fill(plan, limit)
        return self._sweepers[backend], np.dtype(plan.variant.real).name


def _require_room(size: Size) -> None:
    pixels = size.width * size.height
    if pixels > 2**24 and (pixels > MOST_PIXELS or pixels * BYTES_A_PIXEL > psutil.virtual_memory().available):
        most = min(MOST_PIXELS, psutil.virtual_memory().available // BYTES_A_PIXEL)
        raise TooLargeError(f"{size.width}x{size.height} is too large: there is room for {most // 10**6} megapixels.")
