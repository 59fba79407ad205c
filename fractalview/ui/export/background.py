"""Long work that goes on while the user explores."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from fractalview.ui.canvas import Canvas
from fractalview.ui.job import Job
from fractalview.ui.worker import Run, Task, Worker

if TYPE_CHECKING:
    from fractalview.engine import Renderer


class BackgroundJob(Job):
    """It stands still whenever the canvas is waiting for pixels. Anti-aliasing takes turns with it."""

    def __init__(self, worker: Worker, canvas: Canvas) -> None:
        super().__init__(worker, canvas)
        self._canvas = canvas
        self._giving_way = False  # the worker's thread reads this
        self._held: Run | None = None
        canvas.changed.connect(self._watch_canvas)
        canvas.job.rested.connect(self._watch_canvas)

    def submit(self, task: Task) -> None:
        super().submit(partial(self._with_pauses, task))

    def cancel(self) -> None:
        super().cancel()
        self._release()

    def _with_pauses(self, task: Task, renderer: "Renderer") -> Generator[Any, None, Any]:
        with closing(task(renderer)) as steps:
            while True:
                if self._giving_way:
                    yield None  # as a draft, after which the run waits
                try:
                    yield next(steps)
                except StopIteration as end:
                    return end.value

    def _on_paused(self, run: Run) -> None:
        self._held = run
        if run.cancelled or not self._giving_way:
            self._release()

    def _watch_canvas(self) -> None:
        self._giving_way = self._canvas.job.busy and not self._canvas.settled
        if not self._giving_way:
            self._release()

    def _release(self) -> None:
        if self._held:
            self._worker.add(self._held)
            self._held = None
