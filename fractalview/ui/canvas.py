"""The widget that shows a scene: it asks the worker for frames, and paints the latest without waiting."""

import math

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from fractalview.scene import Scene, Size
from fractalview.ui.job import Job
from fractalview.ui.picture import Picture, Request, offset_at
from fractalview.ui.worker import Worker

BACKDROP = QColor("#0b0f1a")
FADED = 0.3
REFRESH_MS = 16
RESHAPING_EVENTS = (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange)


class Canvas(QWidget):
    changed = Signal()  # there is a new request or a new picture
    painted = Signal()  # the picture last asked for is on the screen

    def __init__(self, worker: Worker, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.request: Request | None = None
        self.picture: Picture | None = None
        self._subject: tuple[Scene, str] | None = None
        self._keeping_up = False
        self.job = Job(worker, self)
        self.job.finished.connect(self._on_job_finished)
        self._overdue = QTimer(self, singleShot=True, interval=REFRESH_MS, timerType=Qt.TimerType.PreciseTimer)
        self._overdue.timeout.connect(self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def pixel_size(self) -> Size:
        ratio = self.devicePixelRatioF()
        return Size(max(1, math.ceil(self.width() * ratio)), max(1, math.ceil(self.height() * ratio)))

    @property
    def settled(self) -> bool:
        return self.picture is not None and self.picture.request == self.request

    def offset_at(self, position: QPointF) -> complex:
        return offset_at(position * self.devicePixelRatioF(), self.pixel_size)

    def show_scene(self, scene: Scene, backend: str) -> None:
        self._subject = scene, backend
        self._ask()

    def event(self, event: QEvent) -> bool:
        if event.type() in RESHAPING_EVENTS:
            self._ask()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not (self.picture and self.request and self.picture.shows(self.request)):
                painter.fillRect(event.rect(), BACKDROP)
            if self.picture and self.request:
                painter.setOpacity(1 if self.picture.resembles(self.request) else FADED)
                painter.scale(1 / self.devicePixelRatioF(), 1 / self.devicePixelRatioF())
                _draw(painter, self.picture, self.picture.placement(self.request))
        if self.settled:
            self.painted.emit()

    def _ask(self) -> None:
        if not self._subject or not self.isVisible():
            return
        scene, backend = self._subject
        request = Request(scene, self.pixel_size, backend)
        if request == self.request:
            return
        self.request = request
        self.job.submit(request.render)
        # When frames come faster than the screen refreshes, stretching the old one would only hold up the new.
        if not self._keeping_up:
            self.update()
        elif not self._overdue.isActive():
            self._overdue.start()
        self.changed.emit()

    def _on_job_finished(self, picture: Picture) -> None:
        self.picture = picture
        self._keeping_up = self.job.seconds < REFRESH_MS / 1000
        self._overdue.stop()
        self.update()
        self.changed.emit()


def _draw(painter: QPainter, picture: Picture, placement: QTransform) -> None:
    unscaled = (placement.m11() - 1, placement.m12(), placement.m21(), placement.m22() - 1)
    if max(map(abs, unscaled)) < 1e-6:
        # A shift by whole pixels is a plain copy, and stays sharp.
        painter.drawImage(round(placement.dx()), round(placement.dy()), picture.image())
    else:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setTransform(placement, combine=True)
        painter.drawImage(0, 0, picture.image())
