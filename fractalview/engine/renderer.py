"""From a scene to a finished picture, for the command line, exports and small views."""

from dataclasses import replace

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.backends.processors import Processors
from fractalview.engine.plan import Plan
from fractalview.engine.results import Band, Field, Frame
from fractalview.engine.stopwatch import STAGES, timed
from fractalview.engine.studio import Studio, require_room
from fractalview.engine.survey import Survey
from fractalview.progress import Progress, Work
from fractalview.scene import MOST_SAMPLES, RAW, Layers, Scene, Size
from fractalview.scene.decimals import require_within


class Renderer:
    """It does one piece of work at a time; close one to cancel it."""

    def __init__(self, processors: Processors) -> None:
        self.processors, self.studio = processors, Studio(processors.cpu)

    def forget(self) -> None:
        """Drop the reference orbit, so that the next picture owes nothing to earlier ones."""
        self.studio.planner.forget()

    def render(self, scene: Scene, size: Size, backend: str = "auto", samples: int = 1) -> Work[Frame]:
        studio, seconds = self.studio, dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Work[Frame]:
            survey = yield from studio.survey(scene, size, backend)
            resolved, easel = survey.resolve(scene), studio.easel(backend)
            plan = yield from studio.plan(resolved, size, backend, scene.colouring.layers)
            yield from easel.draw(plan, resolved.colouring, samples)
            pixels = yield from easel.painter.finished(size)
            return survey.frame(resolved, plan, backend.kind, seconds, pixels, samples)

        require_room(size)
        return (yield from timed(self.processors.run(backend, work), seconds))

    def field(
        self, scene: Scene, size: Size, backend: str = "auto", gradients: bool = False, stripes: bool = False
    ) -> Work[Field]:
        """The raw field, with no colouring."""
        studio, seconds = self.studio, dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Work[Field]:
            limit = scene.iterations or (yield from studio.survey(scene, size, backend)).limit
            resolved = replace(scene, iterations=limit)
            plan = yield from studio.plan(resolved, size, backend, Layers(gradients, stripes))
            planes = yield from self._planes(plan, backend)
            gradient = np.dstack([planes["across"], planes["down"]]).view(np.complex64)[..., 0] if gradients else None
            raw = planes["count"], gradient, planes.get("stripes")
            return Field(resolved, size, backend.kind, plan.precision, seconds, *raw)

        require_room(size)
        return (yield from timed(self.processors.run(backend, work), seconds))

    def survey(self, scene: Scene, size: Size, backend: str = "auto", afresh: bool = True) -> Work[Survey]:
        """What resolves a scene before its bands are drawn. If `afresh`, they then owe nothing to earlier work."""
        if afresh:
            self.forget()
        survey = yield from self.processors.run(backend, lambda chosen: self.studio.survey(scene, size, chosen))
        if afresh:
            self.studio.planner.forget_beyond(scene.iterations or survey.limit)
        return survey

    def band(self, scene: Scene, size: Size, rows: range, backend: str, samples: int = 1, bits: int = 8) -> Work[Band]:
        """Exactly those rows of the whole picture. The scene must be resolved."""
        require_within(samples, "samples", "1", str(MOST_SAMPLES))
        # Whether a pixel is on an edge depends on the rows beside it.
        margin = samples > 1 and bits != RAW
        drawn = range(max(rows.start - margin, 0), min(rows.stop + margin, size.height))

        def work(backend: Backend) -> Work[Band]:
            whole = yield from self.studio.plan(scene, size, backend, scene.colouring.layers if bits != RAW else None)
            plan, easel = replace(whole, rows=drawn), self.studio.easel(backend)
            if bits == RAW:
                pixels = (yield from self._planes(plan, backend))["count"]
            else:
                yield from easel.draw(plan, scene.colouring, samples, bits)
                pixels = yield from easel.painter.finished(plan.size, bits)
            return Band(pixels[rows.start - drawn.start :][: len(rows)], backend.kind, plan.precision)

        return self.processors.run(backend, work)

    def _planes(self, plan: Plan, backend: Backend) -> Work[dict[str, np.ndarray]]:
        easel = self.studio.easel(backend)
        yield from easel.sweeper.fill(plan, easel.sheet)
        yield Progress("copy", 1.0)
        return easel.sheet.read(plan.size, plan.layers)
