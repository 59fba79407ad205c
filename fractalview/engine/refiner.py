"""A view that is being explored: something to show at once, then better and better, reusing what it has."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.engine.device.workspace import Region, Workspace, require_room
from fractalview.engine.planning.overlap import Overlap
from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.planner import DeviceProfile, make_plan
from fractalview.engine.planning.survey import SURVEY_SIZE, Survey
from fractalview.engine.renderer import Renderer
from fractalview.engine.results import Frame
from fractalview.progress import PICTURE_STAGES, Progress, Seconds, Slices, Stage, Work, timed
from fractalview.scene import Scene, Size

FIRST_SECONDS = 0.014  # of iterating, before the first frame
FRAME_SECONDS = 0.05  # and between later ones
SURVEY_SECONDS = 0.03  # that a survey may hold up the first frame
SURVEY_GROWTH = 4  # of its time, from one provisional picture to the next
EFFORT = 8  # beside an export's survey, since there is a picture to look at meanwhile
COARSEST = 32  # stride, in pixels
SAMPLES = (4, 8, 16)  # for each pixel, in the successive anti-aliased frames

Frames = Generator[Progress | Frame, None, None]


@dataclass
class _Drawing:
    """One request, and how far its workspace has come with it."""

    plan: Plan
    device: DeviceProfile  # that the plan was made for
    survey: Survey
    workspace: Workspace
    seconds: Seconds
    provisional: bool = False
    exact: bool = False

    def is_whole_of(self, scene: Scene, size: Size) -> bool:
        """Whether its field is that picture's, whatever the colours."""
        return self.exact and self.plan.size == size and replace(self.plan.scene, colouring=scene.colouring) == scene

    def frame(self, pixels: np.ndarray, samples: int = 1) -> Frame:
        backend = self.workspace.backend.kind
        return Frame.of(self.plan, self.survey, backend, self.seconds, pixels, samples, self.exact, self.provisional)

    def recoloured(self, stride: int = 1) -> Work[Frame]:
        return self.frame((yield from self.workspace.colour(self.plan, stride)))


class Refiner:
    """It does one piece of work at a time; close one to cancel it, and keep what it has computed.

    Nothing else may draw with its renderer.
    """

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._drawn: _Drawing | None = None
        self._surveyed: tuple[Any, Survey] | None = None
        self._pixel_seconds: dict[Backend, float] = {}

    def refine(self, scene: Scene, size: Size, backend: str, focus: complex = 0j, afresh: bool = False) -> Frames:
        """Whole frames: coarse to fine from offset `focus`, then exact, with the colours settling, then anti-aliased.

        `afresh` reuses no pixel and makes no coarse frame, so that its times are those of one whole picture.
        """
        require_room(size)
        seconds = dict.fromkeys(PICTURE_STAGES, 0.0)
        frames: Any = self._frames(scene, size, backend, focus, afresh, seconds)
        with Slices(timed(frames, seconds)) as steps:
            for step in steps:
                yield replace(step, seconds=dict(seconds)) if isinstance(step, Frame) else step

    def counts(self) -> np.ndarray:
        """The field's counts as they stand, guesses included. The next pass overwrites the array."""
        assert self._drawn
        return self._drawn.workspace.field.read_counts()

    def _frames(self, scene: Scene, size: Size, backend: str, focus: complex, afresh: bool, seconds: Seconds) -> Frames:
        renderer, due = self._renderer, SURVEY_SECONDS
        backend = yield from renderer.processors.resolve(backend, scene, size)
        device, question = (yield from renderer.profile(backend)), (scene.view, scene.formula, scene.iterations, size)
        overlap = self._overlap(scene, size)
        old = overlap.old if overlap else None

        def meanwhile(survey: Survey, plan: Plan) -> Frames:
            nonlocal due
            # An orbit that has ended is behind us, but one that is growing has more of the same to come.
            waited = seconds[Stage.LIMIT] + (0 if plan.any_limit else seconds[Stage.ORBIT] + seconds[Stage.TABLE])
            if waited > due and (stand_in := _provisional_plan(scene, old, survey, plan)):
                due = SURVEY_GROWTH * waited

                def frames_on(chosen: Backend) -> Any:
                    drawing = _Drawing(stand_in, device, survey, renderer.workspace(chosen), seconds, provisional=True)
                    return self._provisional_frames(drawing, focus)

                yield from renderer.processors.run(backend, frames_on, stand_in)

        if afresh or not self._surveyed or self._surveyed[0] != question:
            surveying = renderer.survey(scene, size, device, renderer.references, EFFORT, None if afresh else meanwhile)
            self._surveyed = question, (yield from surveying)
        survey, before = self._surveyed[1], self._drawn
        resolved = survey.resolve(scene, old)

        if whole := before and not afresh and before.is_whole_of(resolved, size) and before.device == device:
            plan = replace(before.plan, scene=resolved, channels=scene.colouring.channels)
        else:
            plan = yield from make_plan(resolved, size, device, renderer.references)

        def frames_on(chosen: Backend) -> Any:
            drawing = _Drawing(plan, device, survey, renderer.workspace(chosen), seconds)
            if whole and self._has_field_for(drawing):
                self._drawn, drawing.exact = drawing, True
                yield (yield from drawing.recoloured())
            else:
                yield from self._coarse_to_fine(drawing, focus, afresh)
            yield from _settle(drawing, scene)

        yield from renderer.processors.run(backend, frames_on, plan)

    def _overlap(self, scene: Scene, size: Size) -> Overlap | None:
        return Overlap.of(self._drawn.plan.scene, self._drawn.plan.size, scene, size) if self._drawn else None

    def _has_field_for(self, drawing: _Drawing) -> bool:
        """Whether the last drawing's field is on the same processor, and has the channels that this one needs."""
        if not self._drawn or self._drawn.workspace is not drawing.workspace:
            return False
        return set(drawing.plan.channels) <= set(drawing.workspace.field.channels)

    def _provisional_frames(self, drawing: _Drawing, focus: complex) -> Frames:
        """At least one, and more for as long as the survey has taken. The pixels that escape are kept."""
        with Slices(self._coarse_to_fine(drawing, focus, afresh=False)) as steps:
            for step in steps:
                yield step
                if isinstance(step, Frame) and drawing.seconds[Stage.PIXELS] > drawing.seconds[Stage.LIMIT]:
                    break

    def _coarse_to_fine(self, drawing: _Drawing, focus: complex, afresh: bool) -> Frames:
        workspace, plan, seconds = drawing.workspace, drawing.plan, drawing.seconds
        overlap = self._overlap(plan.scene, plan.size) if self._has_field_for(drawing) and not afresh else None
        unchanged = overlap and self._drawn and self._drawn.exact and overlap.old.iterations == plan.limit
        pending = plan.size.pixels * (1 - (overlap.share_kept(plan.size) if overlap and unchanged else 0))
        if not overlap and self._drawn and self._drawn.workspace is workspace:
            self._drawn = None  # its field is lost at once
        yield from workspace.reproject(plan, overlap)
        self._drawn = drawing

        first_stride = 1 if afresh else self._first_stride(workspace.backend, pending, seconds[Stage.LIMIT])
        for stride in _strides_from(first_stride):
            began = shown = seconds[Stage.PIXELS]
            with Slices(workspace.draw(plan, Region(inexact_only=True, stride=stride, focus=focus))) as slices:
                for progress in slices:
                    yield progress
                    overdue = progress.stage == Stage.PIXELS and seconds[Stage.PIXELS] - shown > FRAME_SECONDS
                    if overdue and (overlap or stride < first_stride):
                        yield (yield from drawing.recoloured(stride))
                        shown = seconds[Stage.PIXELS]
                        yield progress
            if pending > plan.size.pixels / 2 and not drawing.provisional:
                self._pixel_seconds[workspace.backend] = (seconds[Stage.PIXELS] - began) * stride**2 / pending
            drawing.exact = stride == 1
            yield drawing.frame(slices.result.pixels)

    def _first_stride(self, backend: Backend, pending: float, survey_seconds: float) -> int:
        """The finest grid that can be ready in time, going by the last pass or else by the survey."""
        by_survey = survey_seconds / SURVEY_SIZE.pixels / backend.workers
        # A slow survey means a slow view, however quick the last one was.
        by_last_pass = self._pixel_seconds.get(backend, by_survey)
        expected = pending * (max(by_survey, by_last_pass) if survey_seconds > SURVEY_SECONDS else by_last_pass)
        return min(COARSEST, 2 ** math.ceil(math.log2(max(1.0, expected / FIRST_SECONDS)) / 2))


def _provisional_plan(scene: Scene, old: Scene | None, survey: Survey, plan: Plan) -> Plan | None:
    """What to draw while the survey goes on. None if it would black out pixels that the view before has shown."""
    limit = max(survey.limit, (old and old.iterations) or 1)
    if limit > plan.limit and not scene.iterations:
        return None
    counts = old.colouring.counts if old and not survey.escaped.size else None
    colouring = replace(scene.colouring, counts=scene.colouring.counts or counts)
    resolved = survey.resolve(replace(scene, iterations=min(limit, plan.limit), colouring=colouring), old)
    return replace(plan, scene=resolved, channels=colouring.channels)


def _settle(drawing: _Drawing, scene: Scene) -> Frames:
    """Ease an automatic colour range to rest, and then anti-alias."""
    while (eased := drawing.survey.resolve(scene, drawing.plan.scene)) != drawing.plan.scene:
        drawing.plan = replace(drawing.plan, scene=eased)
        yield (yield from drawing.recoloured())
    for done, samples in zip((0, *SAMPLES), SAMPLES, strict=False):
        yield drawing.frame((yield from drawing.workspace.antialias(drawing.plan, range(done, samples))), samples)


def _strides_from(first: int) -> list[int]:
    """Each stride is a quarter of the last, not a half, as every pass also costs a colouring of the whole picture."""
    return [first, *_strides_from(max(1, first // 4))] if first > 1 else [1]
