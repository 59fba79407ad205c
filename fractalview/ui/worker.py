"""The one thread that uses the engine. It takes turns among the runs it is given, a slice at a time."""

from __future__ import annotations

import threading
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fractalview.errors import FractalviewError
from fractalview.progress import Progress, Work

if TYPE_CHECKING:
    from fractalview.engine import Processors, Renderer

# Called on the worker's thread, with the renderer of the consumer that asked.
Task = Callable[["Renderer"], Work[Any]]


@dataclass
class Run:
    """A task on its way through the worker. The window sets `cancelled`; the worker sets the rest."""

    consumer: Hashable
    task: Task
    on_end: Callable[[], None]  # called on the worker's thread, however the run ends
    cancelled: bool = False
    progress: Progress | None = None
    finished: bool = False
    result: Any = None
    failure: str = ""


class Worker:
    processors: Processors  # for tasks only: it belongs to the worker's thread

    def __init__(self) -> None:
        self._arrivals: deque[Run] = deque()
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="render worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def add(self, run: Run) -> None:
        self._arrivals.append(run)
        self._wake.set()

    def stop(self, seconds: float | None = None) -> bool:
        """Cancel every run, and say whether the thread ended in time."""
        self._stopping = True
        self._wake.set()
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _work(self) -> None:
        from fractalview.engine import Processors, Renderer  # slow to import, so not on the window's thread

        self.processors = Processors()
        with closing(self.processors):
            renderers: dict[Hashable, Renderer] = defaultdict(lambda: Renderer(self.processors))
            turns: deque[Generator[bool, None, None]] = deque()
            while not self._stopping:
                if self._arrivals:
                    run = self._arrivals.popleft()
                    turns.append(_slices(run, renderers[run.consumer]))
                elif not turns:
                    self._wake.wait()
                    self._wake.clear()
                elif next(turns[0], False):
                    turns.rotate(-1)
                else:
                    turns.popleft()
            for slices in turns:
                slices.close()


def _slices(run: Run, renderer: Renderer) -> Generator[bool, None, None]:
    try:
        with closing(run.task(renderer)) as steps:
            while not run.cancelled:
                run.progress = next(steps)
                yield True
    except StopIteration as end:
        run.finished, run.result = True, end.value
    except FractalviewError as error:
        run.failure = str(error)
    except Exception as error:  # a bug in one task must not leave the window without its worker
        traceback.print_exc()
        run.failure = f"Internal error: {error!r}"
    run.on_end()
