"""The widget that shows a scene: it asks the worker for frames, and paints the latest without waiting."""

from __future__ import annotations

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from fractalview.progress import Progress
from fractalview.scene import Scene, Size
from fractalview.ui.rendering.job import Job
from fractalview.ui.rendering.picture import BACKDROP, Picture, Request, offset_at, pixels_from_offsets
from fractalview.ui.rendering.worker import Worker

if TYPE_CHECKING:
    from fractalview.engine import Refiner, Renderer

PROMPT_MS = 8
STRETCH_MS_A_PIXEL = 2e-6
DISSOLVE_MS = 250
AFTER_MOVE_MS, AFTER_RECOLOUR_MS = 35, 250  # how long an exact frame waits for another change, before anti-aliasing
RESHAPING_EVENTS = (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange)


class Canvas(QWidget):
    """GUI thread only, apart from its task `_pictures`."""

    changed = Signal()  # there is a new request or a new picture
    painted = Signal()  # the picture last asked for is on the screen, exact
    resumed = Signal()  # no change has followed an exact frame, so anti-aliasing begins

    def __init__(self, worker: Worker, dissolves: bool = True, shares_references: bool = True) -> None:
        super().__init__()
        self.request: Request | None = None
        self.picture: Picture | None = None
        self._worker, self._dissolves = worker, dissolves
        self._refiner: Refiner | None = None  # belongs to the worker's thread
        self._wanted: tuple[Scene, str, complex] | None = None
        self._keeping_up = False
        self._fading = QImage()
        self.job = Job(worker, self, shares_references)
        self.job.partial_result.connect(self._on_partial_result)
        self.job.partial_result_dropped.connect(self._copy_picture)
        self._overdue = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._overdue.timeout.connect(self.update)
        self._idle = QTimer(self, singleShot=True)
        self._idle.timeout.connect(self._resume)
        self._dissolve = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=DISSOLVE_MS)
        self._dissolve.valueChanged.connect(self._on_dissolve_advanced)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def pixel_size(self) -> Size:
        ratio = self.devicePixelRatioF()
        return Size(max(1, math.ceil(self.width() * ratio)), max(1, math.ceil(self.height() * ratio)))

    @property
    def settled(self) -> bool:
        """Whether every pixel asked for has been computed. Anti-aliasing may still be under way."""
        return self.picture is not None and self.picture.request is self.request and self.picture.frame.exact

    @property
    def smoothing(self) -> bool:
        return self.settled and self.job.busy

    @property
    def following(self) -> bool:
        """Whether the picture on show is of the place asked for, or near it."""
        return bool(self.picture and self.request and self.picture.is_near(self.request))

    @property
    def _frame_wait_ms(self) -> int:
        """How long a new frame is worth waiting for: at least as long as stretching the old one would take."""
        return max(PROMPT_MS, round(self.pixel_size.pixels * STRETCH_MS_A_PIXEL))

    def as_shown(self, scene: Scene) -> Scene:
        """With the limit and colour range that the screen has, if it shows that scene in whatever colours."""
        if not self.picture or self.picture.frame.provisional:
            return scene
        asked, shown = self.picture.request.scene, self.picture.frame.scene
        if replace(asked, colouring=scene.colouring) != scene or asked.colouring.counts != scene.colouring.counts:
            return scene
        return replace(shown, colouring=replace(scene.colouring, counts=shown.colouring.counts))

    def snapshot(self) -> QImage:
        """The picture on show, without what is drawn over it."""
        image = QImage(*self.pixel_size, QImage.Format.Format_RGB32)
        image.fill(BACKDROP)
        if self.picture and self.request:
            with QPainter(image) as painter:
                self.picture.draw(painter, self.request)
        return image

    def offset_at(self, position: QPointF) -> complex:
        return offset_at(position * self.devicePixelRatioF(), self.pixel_size)

    def position_of(self, offset: complex) -> QPointF:
        return pixels_from_offsets(self.pixel_size).map(QPointF(offset.real, offset.imag)) / self.devicePixelRatioF()

    def show_scene(self, scene: Scene, backend: str, focus: complex = 0j) -> None:
        """Detail arrives first at the offset `focus`."""
        self._wanted = scene, backend, focus
        self._ask()

    def redraw(self) -> None:
        self._ask(afresh=True)

    def event(self, event: QEvent) -> bool:
        if event.type() in RESHAPING_EVENTS:
            self._ask()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.picture and self.request:
                painter.save()
                painter.scale(1 / self.devicePixelRatioF(), 1 / self.devicePixelRatioF())
                self.picture.draw(painter, self.request)
                painter.restore()
            else:
                painter.fillRect(event.rect(), BACKDROP)
            if not self._fading.isNull():
                painter.setOpacity(self._dissolve.currentValue())
                painter.drawImage(self.rect(), self._fading)
        if self.settled:
            self.painted.emit()

    def _ask(self, afresh: bool = False) -> None:
        if not self._wanted or not self.isVisible():
            return
        scene, backend, focus = self._wanted
        request = Request(scene, self.pixel_size, backend)
        if request == self.request and not afresh:
            return
        # The processors' times compare only if each draws the whole picture.
        afresh |= self.request is not None and self.request.backend != backend
        recolours = self.request is not None and request.recolours(self.request)
        self.request = request
        self.job.submit(partial(self._pictures, request, focus, afresh))
        if not recolours:
            self._stretch_old_frame()
        self.changed.emit()

    def _stretch_old_frame(self) -> None:
        # When frames come faster than the screen refreshes, stretching the old one would only hold up the new.
        if not self._keeping_up:
            self.update()
        elif not self._overdue.isActive():
            self._overdue.start(self._frame_wait_ms)

    def _pictures(
        self, request: Request, focus: complex, afresh: bool, renderer: Renderer
    ) -> Generator[Progress | Picture, None, None]:
        """Runs on the worker's thread."""
        from fractalview.engine import Refiner

        self._refiner = self._refiner or Refiner(renderer)
        with closing(self._refiner.refine(request.scene, request.size, request.backend, focus, afresh)) as steps:
            for step in steps:
                yield step if isinstance(step, Progress) else Picture.of(request, step, afresh, renderer.processors)

    def _on_partial_result(self, picture: Picture) -> None:
        old, self.picture = self.picture, picture
        first_of_request = not old or old.request is not picture.request
        if first_of_request:
            self._keeping_up = self.job.seconds < self._frame_wait_ms / 1000
        # One change is soon followed by another, which anti-aliasing would hold up, as it would this frame's painting.
        recoloured = old and picture.request.recolours(old.request)
        self.job.set_paused(picture.frame.exact and (first_of_request or not (old and old.frame.exact)))
        if self.job.paused:
            self._idle.start(AFTER_RECOLOUR_MS if recoloured else AFTER_MOVE_MS)
        if self._dissolves and old and not old.is_near(picture.request):
            self._start_dissolve(old, picture.request)
        # A further frame of a view that has been left is not worth stretching: that would hold up the new view's.
        if first_of_request or picture.request is self.request:
            self._overdue.stop()
            self.update()
        self.changed.emit()

    def _resume(self) -> None:
        self.job.set_paused(False)
        self.resumed.emit()

    def _copy_picture(self) -> None:
        if shown := self.picture:
            self.picture = replace(shown, frame=replace(shown.frame, pixels=shown.frame.pixels.copy()))

    def _start_dissolve(self, old: Picture, request: Request) -> None:
        self._dissolve.stop()
        self._fading = QImage(*request.size, QImage.Format.Format_RGB32)
        with QPainter(self._fading) as painter:
            old.draw(painter, request)
        self._dissolve.start()

    def _on_dissolve_advanced(self, opacity: float) -> None:
        if not opacity:
            self._fading = QImage()
        self.update()
