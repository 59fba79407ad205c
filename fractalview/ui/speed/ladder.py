"""The ladder's window."""

from __future__ import annotations

import math
from collections.abc import Generator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QProgressBar, QPushButton, QScrollArea, QVBoxLayout

from fractalview.progress import Progress
from fractalview.scene import Scene, Size
from fractalview.ui.canvas import Canvas
from fractalview.ui.job import Job
from fractalview.ui.speed.chart import Chart
from fractalview.ui.speed.figures import caption
from fractalview.ui.worker import Worker

if TYPE_CHECKING:
    from fractalview.bench.ladder import Ladder
    from fractalview.engine import Renderer

FIRST_SIZE = QSize(1040, 760)
MOST_PIXELS = 1920 * 1080
METHOD = "Each rung is timed until its counts are in the CPU's memory. Speed-ups are over the scalar numba loop."


class LadderDialog(QDialog):
    """The ladder has a worker of its own, since a rung may take a second without a pause."""

    def __init__(self, canvas: Canvas, worker: Worker) -> None:
        super().__init__(canvas.window())
        self._canvas, self._worker = canvas, worker
        self.setWindowTitle("Ladder")
        self.heading, self.notes, self.state = caption(strong=True), caption(wraps=True), caption(wraps=True)
        self.chart, self._bar = Chart(), QProgressBar(textVisible=False)
        self.button, close = QPushButton(), QPushButton("Close")
        self.button.clicked.connect(lambda: self.cancel() if self.climbing else self.climb())
        close.clicked.connect(self.reject)
        self._bar.setFixedSize(110, 8)
        self._bar.hide()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidget(self.chart)
        column, foot = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(18, 16, 18, 12)
        foot.addWidget(self._bar)
        foot.addWidget(self.state, 1)
        foot.addWidget(self.button)
        foot.addWidget(close)
        column.addWidget(self.heading)
        column.addWidget(self.notes)
        column.addSpacing(4)
        column.addWidget(scroller, 1)
        column.addLayout(foot)
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.92))

    @cached_property
    def job(self) -> Job:
        job = Job(self._worker.branch(), self)
        job.drafted.connect(self._on_job_drafted)
        job.failed.connect(self._show_end)
        return job

    @property
    def climbing(self) -> bool:
        return self._bar.isVisibleTo(self)

    def climb(self) -> None:
        if request := self._canvas.request:
            shrink = max(1.0, math.sqrt(request.size.pixels / MOST_PIXELS))
            size = Size(*(math.ceil(side / shrink) for side in request.size))
            if self._canvas.smoothing:  # it would take the cores from the rungs
                self._canvas.job.cancel()
            self.job.cancel()
            self.job.submit(partial(self._ladders, self._canvas.as_shown(request.scene), size))
            self.heading.setText("This view")
            self.notes.clear()
            self.chart.hide()
            self.state.setText("Starting…")
            self.button.setText("Cancel")
            self._bar.reset()
            self._bar.show()
            self.show()
            self.raise_()

    def cancel(self) -> None:
        self.job.cancel()
        self._show_end("Cancelled.")

    def hideEvent(self, event: QHideEvent) -> None:
        if self.climbing and not event.spontaneous():
            self.cancel()

    def _ladders(self, scene: Scene, size: Size, renderer: Renderer) -> Generator[Progress | Ladder, None, None]:
        from fractalview.bench.ladder import climb  # on the worker's thread

        return climb(renderer.processors, "This view", scene, size)

    def _on_job_drafted(self, ladder: Ladder) -> None:
        if not self.climbing:  # the rung that was under way at a cancel
            return
        self.heading.setText(ladder.heading)
        self.notes.setText(f"{METHOD}\n{' '.join(ladder.notes)}".strip())
        self.chart.show_ladder(ladder)
        waiting = [rung for rung, result in ladder.results.items() if not result]
        self._bar.setValue(100 - 100 * len(waiting) // len(ladder.results))
        if waiting:
            self.state.setText(f"Timing: {waiting[0].title}…")
        else:
            self._show_end("Every rung with a bar drew the same picture. Pale bars are estimates.")

    def _show_end(self, text: str) -> None:
        self.state.setText(text)
        self.button.setText("Run again")
        self._bar.hide()
