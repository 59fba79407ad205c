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
from fractalview.engine.results import Frame
from fractalview.engine.stopwatch import STAGES, timed
from fractalview.engine.studio import Studio, require_room
from fractalview.engine.survey import SIZE as SURVEY_SIZE
from fractalview.engine.survey import Survey
from fractalview.engine.sweep import Selection
from fractalview.progress import Progress, Work
from fractalview.scene import Scene, Size

FIRST_SECONDS = 0.014  # of iterating, before the first frame
FRAME_SECONDS = 0.05  # and between later ones
COARSEST = 32
SAMPLES = (4, 8, 16)  # a frame comes at each

Frames = Generator[Progress | Frame, None, None]


@dataclass
class _Drawn:
    """What a sheet holds."""

    scene: Scene  # resolved
    size: Size
    backend: Backend
    exact: bool = False


class Refiner:
    """It does one piece of work at a time; close one to cancel it, and keep what it has computed."""

    def __init__(self, processors: Processors) -> None:
        self._processors, self._studio = processors, Studio(processors.cpu)
        self._drawn: _Drawn | None = None
        self._surveyed: tuple[Any, Survey] | None = None
        self._pixel_seconds: dict[Backend, float] = {}

    def refine(self, scene: Scene, size: Size, backend: str, focus: complex = 0j, afresh: bool = False) -> Frames:
        """Whole frames: coarse to fine from offset `focus`, then exact, then anti-aliased.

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
        size = self._drawn.size
        return self._studio.easel(self._drawn.backend).sheet.counts.read(np.float64, size.pixels).reshape(size[::-1])

    def _frames(
        self, scene: Scene, size: Size, backend: Backend, focus: complex, afresh: bool, seconds: dict[str, float]
    ) -> Frames:
        studio, before = self._studio, self._drawn
        question = scene.view, scene.formula, scene.iterations, size
        if afresh or not self._surveyed or self._surveyed[0] != question:
            self._surveyed = None  # it holds on to its table
            self._surveyed = question, (yield from studio.survey(scene, size, backend))
        sample = self._surveyed[1]
        overlap = Overlap.of(before.scene, before.size, scene, size) if before else None
        scene = sample.resolve(scene, overlap.old if overlap else None)
        plan = yield from studio.plan(scene, size, backend)
        easel = studio.easel(backend)

        def frame(pixels: np.ndarray, samples: int = 1, exact: bool = True) -> Frame:
            return Frame(scene, size, backend.kind, plan.precision, seconds, pixels, sample.undecided, samples, exact)

        if afresh or not before or before.backend is not backend:
            overlap = None
        yield from carry_over(backend, easel.sheet, overlap, easel.spare, size, plan.limit)
        easel.sheet, easel.spare = easel.spare, easel.sheet
        self._drawn = drawn = _Drawn(scene, size, backend)
        unchanged = overlap and before and before.exact and overlap.old.iterations == plan.limit
        pending = size.pixels * (1 - (overlap.share_kept(size) if overlap and unchanged else 0))

        first_stride = 1 if afresh else self._first_stride(backend, pending, seconds["limit"] / SURVEY_SIZE.pixels)
        for stride in _strides_from(first_stride):
            began = shown = seconds["pixels"]
            selection = Selection(stride, easel.sheet.blur.reserve(0), sharpens=True, focus=focus)
            with closing(easel.sweeper.fill(plan, easel.sheet, selection)) as sweep:
                for progress in sweep:
                    yield progress
                    if seconds["pixels"] - shown > FRAME_SECONDS and (overlap or stride < first_stride):
                        yield frame((yield from self._guess(drawn, stride)), exact=False)
                        shown = seconds["pixels"]
                        yield progress
            yield Progress("colour", 0.0)
            if pending > size.pixels / 2:
                self._pixel_seconds[backend] = (seconds["pixels"] - began) * stride**2 / pending
            drawn.exact = stride == 1
            yield frame((yield from self._guess(drawn, stride)), exact=drawn.exact)

        for done, samples in zip((0, *SAMPLES), SAMPLES, strict=False):
            yield from easel.painter.smooth(easel.sweeper, plan, easel.sheet, scene.colouring, range(done, samples))
            yield frame(easel.painter.finished(size), samples)

    def _first_stride(self, backend: Backend, pending: float, survey_seconds: float) -> int:
        """The finest lattice that can be ready in time, going by the last pass or else by the survey."""
        expected = pending * self._pixel_seconds.get(backend, survey_seconds / backend.workers)
        return min(COARSEST, 2 ** math.ceil(math.log2(max(1.0, expected / FIRST_SECONDS)) / 2))

    def _guess(self, drawn: _Drawn, stride: int) -> Work[np.ndarray]:
        easel = self._studio.easel(drawn.backend)
        if stride > 1:
            yield from fill_in(drawn.backend, easel.sheet, drawn.size, stride)
        return (yield from easel.painter.paint(easel.sheet, drawn.size, drawn.scene.colouring))


def _strides_from(first: int) -> list[int]:
    """A quarter each time, as every pass also costs a colouring of the whole picture."""
    return [first, *_strides_from(max(1, first // 4))] if first > 1 else [1]
