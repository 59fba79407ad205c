"""A raw field on one processor, and running a program over every pixel of one."""

from collections.abc import Iterator

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.lanes import Program
from fractalview.progress import Progress, Work
from fractalview.scene import Size

PATCHES_A_LAUNCH = 8  # these programs are far quicker than iterating


class Sheet:
    """Buffers that persist between frames. Only those that are used take memory."""

    def __init__(self, backend: Backend) -> None:
        self.counts = backend.buffer()  # float64
        self.gradients = backend.buffer()  # complex64
        self.blur = backend.buffer()  # int32; see kernels/guessing.py


def load_kernel(backend: Backend, program: Program) -> Work[None]:
    if not backend.has_kernel(program):
        yield Progress("compile", 0.0)
        backend.kernel(program)


def raster_job(program: Program, size: Size) -> np.ndarray:
    job = np.zeros(1, program.job)
    job["size"], job["count"], job["per_width"] = size, size.pixels, 1 / size.width
    return job


def run_raster(backend: Backend, program: Program, job: np.ndarray, stage: str) -> Work[None]:
    yield from load_kernel(backend, program)
    kernel, count = backend.kernel(program), int(job["count"][0])
    length = min(PATCHES_A_LAUNCH * backend.patch_pixels, -(-count // (64 * backend.workers)) * 64)
    unclaimed = iter(range(0, count, length))

    def task() -> Iterator[None]:
        for first in unclaimed:
            kernel(job, first, min(first + length, count))
            yield

    tasks = [task() for _ in range(backend.workers)]
    while tasks:
        yield Progress(stage, 0.0)
        tasks = backend.advance(tasks)
