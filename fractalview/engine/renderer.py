"""From a scene to a finished picture, for the command line, exports and small views."""

from dataclasses import replace

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.backends.processors import Processors
from fractalview.engine.results import Field, Frame
from fractalview.engine.stopwatch import STAGES, timed
from fractalview.engine.studio import Studio, require_room
from fractalview.progress import Progress, Work
from fractalview.scene import Scene, Size


class Renderer:
    """It does one piece of work at a time; close one to cancel it."""

    def __init__(self, processors: Processors) -> None:
        self._processors, self._studio = processors, Studio(processors.cpu)

    def forget(self) -> None:
        """Drop the reference orbit, so that the next picture owes nothing to earlier ones."""
        self._studio.forget()

    def render(self, scene: Scene, size: Size, backend: str = "auto", samples: int = 1) -> Work[Frame]:
        studio, seconds = self._studio, dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Work[Frame]:
            sample = yield from studio.survey(scene, size, backend)
            resolved = sample.resolve(scene)
            colouring = resolved.colouring
            plan = yield from studio.plan(resolved, size, backend)
            easel = studio.easel(backend)
            yield from easel.sweeper.fill(plan, easel.sheet)
            if samples == 1:
                pixels = yield from easel.painter.paint(easel.sheet, size, colouring)
            else:
                yield from easel.painter.smooth(easel.sweeper, plan, easel.sheet, colouring, range(samples))
                pixels = easel.painter.finished(size)
            return Frame(resolved, size, backend.kind, plan.precision, seconds, pixels, sample.undecided, samples)

        require_room(size)
        return (yield from timed(self._processors.run(backend, work), seconds))

    def field(self, scene: Scene, size: Size, backend: str = "auto", gradients: bool = False) -> Work[Field]:
        """The raw counts, with no colouring."""
        studio, seconds = self._studio, dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Work[Field]:
            limit = scene.iterations or (yield from studio.survey(scene, size, backend)).limit
            resolved = replace(scene, iterations=limit)
            plan = yield from studio.plan(resolved, size, backend, gradients)
            easel = studio.easel(backend)
            yield from easel.sweeper.fill(plan, easel.sheet)
            yield Progress("memory", 1.0)
            smooth = easel.sheet.counts.read(np.float64, size.pixels).reshape(size[::-1])
            gradient = easel.sheet.gradients.read(np.complex64, size.pixels).reshape(size[::-1]) if gradients else None
            return Field(resolved, size, backend.kind, plan.precision, seconds, smooth, gradient)

        require_room(size)
        return (yield from timed(self._processors.run(backend, work), seconds))
