"""One consumer's line to the worker, on which the newest task wins."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from fractalview.progress import Progress
from fractalview.ui.worker import Run, Task, Worker

GESTURE_GAP_MS = 200


class Job(QObject):
    """Runs one task at a time, on a renderer of its own. Its methods and signals belong to the window's thread.

    A new task cancels the running one, except within a gesture: if every move of a drag cancelled the frame
    before it, none would ever finish. There the running task goes on until the gesture pauses.

    A task starts only after the last result has been delivered, so the renderer never writes to pixels on show.
    """

    started = Signal()
    finished = Signal(object)
    failed = Signal(str)
    _ended = Signal()

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._running: Run | None = None
        self._waiting: Task | None = None
        self._started_at = 0.0
        self._gesture = QTimer(self, singleShot=True, interval=GESTURE_GAP_MS)
        self._gesture.timeout.connect(self._cancel_outdated)
        self._ended.connect(self._on_ended)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def seconds(self) -> float:
        """Since the latest task started."""
        return time.perf_counter() - self._started_at

    @property
    def progress(self) -> Progress | None:
        return self._running.progress if self._running else None

    def submit(self, task: Task) -> None:
        self._waiting = task
        if not self._gesture.isActive():
            self._cancel_outdated()
        self._gesture.start()
        self._start_waiting()

    def cancel(self) -> None:
        self._waiting = None
        if self._running:
            self._running.cancelled = True

    def _cancel_outdated(self) -> None:
        if self._running and self._waiting:
            self._running.cancelled = True

    def _start_waiting(self) -> None:
        if self._waiting and not self._running:
            self._running, self._waiting = Run(self, self._waiting, self._ended.emit), None
            self._started_at = time.perf_counter()
            self._worker.add(self._running)
            self.started.emit()

    def _on_ended(self) -> None:
        run, self._running = self._running, None
        assert run
        if run.finished:
            self.finished.emit(run.result)
        elif run.failure and not self._waiting:
            self.failed.emit(run.failure)
        self._start_waiting()
