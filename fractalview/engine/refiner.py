"""A view that is being explored: something to show at once, then better and better, reusing what it has."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.backends.processors import Processors
from fractalview.engine.carry import Overlap, carry_over, fill_in
from fractalview.engine.plan import Plan
from fractalview.engine.results import Frame
from fractalview.engine.stopwatch import STAGES, timed
from fractalview.engine.studio import Easel, Studio, require_room
from fractalview.engine.survey import SIZE as SURVEY_SIZE
from fractalview.engine.survey import Survey
from fractalview.engine.sweep import Selection
from fractalview.progress import Progress, Work
from fractalview.scene import Layers, Scene, Size

FIRST_SECONDS = 0.014  # of iterating, before the first frame
FRAME_SECONDS = 0.05  # and between later ones
COARSEST = 32
SAMPLES = (4, 8, 16)  # a frame comes at each

Frames = Generator[Progress | Frame, None, None]


@dataclass
class _Drawing:
    """One request, and how far its easel has come with it."""

    scene: Scene  # resolved
    plan: Plan
    survey: Survey
    easel: Easel
    seconds: dict[str, float]
    planes: Layers  # that its field has
    exact: bool = False

    def is_whole_of(self, scene: Scene, size: Size) -> bool:
        """Whether its field is that picture's, whatever the colours."""
        same = (scene.view, scene.formula, scene.iterations) == (self.scene.view, self.scene.formula, self.plan.limit)
        return same and self.exact and self.plan.size == size

    def guess(self, stride: int) -> Work[Frame]:
        if stride > 1:
            yield from fill_in(self.easel.backend, self.easel.sheet, self.plan, stride)
        yield from self.easel.painter.paint(self.plan, self.easel.sheet, self.scene.colouring)
        return (yield from self._frame(1))

    def smooth(self, samples: range) -> Work[Frame]:
        easel = self.easel
        yield from easel.painter.smooth(easel.sweeper, self.plan, easel.sheet, self.scene.colouring, samples)
        return (yield from self._frame(samples.stop))

    def _frame(self, samples: int) -> Work[Frame]:
        pixels = yield from self.easel.painter.finished(self.plan.size)
        frame = self.survey.frame(self.scene, self.plan, self.easel.backend.kind, self.seconds, pixels, samples)
        return replace(frame, exact=self.exact)


class Refiner:
    """It does one piece of work at a time; close one to cancel it, and keep what it has computed."""

    def __init__(self, processors: Processors) -> None:
        self._processors, self._studio = processors, Studio(processors.cpu)
        self._drawn: _Drawing | None = None
        self._surveyed: tuple[Any, Survey] | None = None
        self._pixel_seconds: dict[Backend, float] = {}

    def refine(self, scene: Scene, size: Size, backend: str, focus: complex = 0j, afresh: bool = False) -> Frames:
        """Whole frames: coarse to fine from offset `focus`, then exact, with the colours settling, then anti-aliased.

        `afresh` reuses no pixel and makes no coarse frame, so that its times are those of one whole picture.
        """
        require_room(size)
        seconds = dict.fromkeys(STAGES, 0.0)

        def work(backend: Backend) -> Any:
            return self._frames(scene, size, backend, focus, afresh, seconds)

        with closing(timed(self._processors.run(backend, work), seconds)) as steps:
            for step in steps:
                yield replace(step, seconds=dict(seconds)) if isinstance(step, Frame) else step

    def counts(self) -> np.ndarray:
        """The raw field as it stands."""
        assert self._drawn
        return self._drawn.easel.sheet.counts(self._drawn.plan.size)

    def _frames(
        self, scene: Scene, size: Size, backend: Backend, focus: complex, afresh: bool, seconds: dict[str, float]
    ) -> Frames:
        studio, before = self._studio, self._drawn
        question = scene.view, scene.formula, scene.iterations, size
        if afresh or not self._surveyed or self._surveyed[0] != question:
            self._surveyed = None  # it holds on to its table
            self._surveyed = question, (yield from studio.survey(scene, size, backend))
        survey = self._surveyed[1]
        overlap = Overlap.of(before.scene, before.plan.size, scene, size) if before else None
        resolved = survey.resolve(scene, overlap.old if overlap else None)
        easel, layers = studio.easel(backend), scene.colouring.layers
        usable = before and not afresh and before.easel is easel and before.planes.cover(layers)

        if before and usable and before.is_whole_of(resolved, size):
            plan = replace(before.plan, layers=layers)
            self._drawn = drawing = _Drawing(resolved, plan, survey, easel, seconds, before.planes, exact=True)
            yield Progress("colour", 0.0)
            yield (yield from drawing.guess(1))
        else:
            plan = yield from studio.plan(resolved, size, backend, layers)
            drawing = _Drawing(resolved, plan, survey, easel, seconds, layers)
            yield from self._sharpen(drawing, overlap if usable else None, focus, afresh)
        while (eased := survey.resolve(scene, drawing.scene)) != drawing.scene:
            drawing.scene = eased
            yield (yield from drawing.guess(1))
        for done, samples in zip((0, *SAMPLES), SAMPLES, strict=False):
            yield (yield from drawing.smooth(range(done, samples)))

    def _sharpen(self, drawing: _Drawing, overlap: Overlap | None, focus: complex, afresh: bool) -> Frames:
        easel, plan, seconds = drawing.easel, drawing.plan, drawing.seconds
        yield from carry_over(easel.backend, easel.sheet, overlap, easel.spare, plan)
        easel.sheet, easel.spare = easel.spare, easel.sheet
        before, self._drawn = self._drawn, drawing
        unchanged = overlap and before and before.exact and overlap.old.iterations == plan.limit
        pending = plan.size.pixels * (1 - (overlap.share_kept(plan.size) if overlap and unchanged else 0))

        first_stride = (
            1 if afresh else self._first_stride(easel.backend, pending, seconds["limit"] / SURVEY_SIZE.pixels)
        )
        for stride in _strides_from(first_stride):
            began = shown = seconds["pixels"]
            selection = Selection(stride, easel.sheet.blur.reserve(0), sharpens=True, focus=focus)
            with closing(easel.sweeper.fill(plan, easel.sheet, selection)) as sweep:
                for progress in sweep:
                    yield progress
                    if seconds["pixels"] - shown > FRAME_SECONDS and (overlap or stride < first_stride):
                        yield (yield from drawing.guess(stride))
                        shown = seconds["pixels"]
                        yield progress
            yield Progress("colour", 0.0)
            if pending > plan.size.pixels / 2:
                self._pixel_seconds[easel.backend] = (seconds["pixels"] - began) * stride**2 / pending
            drawing.exact = stride == 1
            yield (yield from drawing.guess(stride))

    def _first_stride(self, backend: Backend, pending: float, survey_seconds: float) -> int:
        """The finest lattice that can be ready in time, going by the last pass or else by the survey."""
        expected = pending * self._pixel_seconds.get(backend, survey_seconds / backend.workers)
        return min(COARSEST, 2 ** math.ceil(math.log2(max(1.0, expected / FIRST_SECONDS)) / 2))


def _strides_from(first: int) -> list[int]:
    """A quarter each time, as every pass also costs a colouring of the whole picture."""
    return [first, *_strides_from(max(1, first // 4))] if first > 1 else [1]
