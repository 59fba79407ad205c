"""What runs on a Dask worker."""

import functools
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

import numpy as np
from distributed import Reschedule, get_worker

from fractalview import __version__
from fractalview.engine import Processors, Renderer
from fractalview.engine.accuracy import Real
from fractalview.engine.reference import Layout, Reference
from fractalview.errors import FractalviewError
from fractalview.export.crew import Order
from fractalview.progress import Progress, Work, finish

# Whichever of Dask's threads takes a task, this one does it: it owns the GPU, and spreads the work over the CPU.
_thread = ThreadPoolExecutor(1, "fractalview-worker")
_processors = functools.cache(Processors)
_jobs: dict[int, "Job"] = {}


class Job:
    """What a worker keeps between one job's tasks."""

    def __init__(self, threads: int) -> None:
        self._renderer = Renderer(_processors(threads))
        self._reference: Reference | None = None
        self._reference_name = ""

    def preferred_type(self, backend: str) -> Work[Real]:
        yield Progress("compile", 0.0)
        return self._renderer.processors.choose(backend).preferred

    def fill(
        self, task: tuple[Order, str, Real | None, Layout | None], orbits: tuple[str, bytes] | None
    ) -> Work[tuple[np.ndarray, str, str]]:
        order, backend, forced, layout = task
        if orbits and orbits[0] != self._reference_name:
            self._reference_name, self._reference = orbits[0], pickle.loads(orbits[1])
        if self._reference:
            self._reference.layout = layout
        self._renderer.studio.planner.follow(self._reference, forced)
        band = yield from order.fill(self._renderer, backend)
        return band.pixels.copy(), band.backend, band.precision


def serve(version: str, method: str, argument: bytes, job: UUID, *shared: Any) -> Any:
    """Call a method of the job. A failure that the user can act on is returned, not raised."""
    if version != __version__:
        raise ImportError(f"This is fractalview {__version__}, not {version}.")
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_cancelled(_: Progress) -> None:
        if task.state == "cancelled":
            raise Reschedule

    def call() -> Any:
        if job.int not in _jobs:
            _jobs[job.int] = Job(worker.state.nthreads)
            # Dask holds the UUID for as long as the client does. A finalizer may take no lock, hence the detour.
            weakref.finalize(job, worker.loop.add_callback, _thread.submit, _forget, job.int).atexit = False
        try:
            return finish(getattr(_jobs[job.int], method)(pickle.loads(argument), *shared), stop_if_cancelled)
        except (FractalviewError, MemoryError) as failure:
            reason = "There is not enough memory for this." if isinstance(failure, MemoryError) else failure
            return FractalviewError(f"On the worker at {worker.address}: {reason}")
        except Reschedule:
            return Reschedule  # raised through the thread's future, it would hold on to the UUID in a cycle

    answer = _thread.submit(call).result()
    if answer is Reschedule:
        raise Reschedule
    return answer


def _forget(job: int) -> None:
    _jobs.pop(job, None)
    gc.collect()
