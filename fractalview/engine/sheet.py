"""A raw field on one processor, and running a program over every pixel of one."""

from collections.abc import Iterator

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.kernels.planes import PLANES, planes_of
from fractalview.lanes import Program
from fractalview.progress import Progress, Work
from fractalview.scene import Layers, Size

PATCHES_A_LAUNCH = 8  # these programs are far quicker than iterating


class Sheet:
    """Buffers that persist between frames. Only those that are used take memory."""

    def __init__(self, backend: Backend) -> None:
        self.planes = {name: backend.buffer() for name in PLANES}
        self.blur = backend.buffer()  # int32; see kernels/guessing.py

    def reserve(self, size: Size, layers: Layers) -> list[int]:
        """The planes' addresses, for a job."""
        used = planes_of(layers)
        return [
            plane.reserve(np.dtype(PLANES[name]).itemsize * size.pixels) if name in used else 0
            for name, plane in self.planes.items()
        ]

    def read(self, size: Size, layers: Layers) -> dict[str, np.ndarray]:
        return {
            name: self.planes[name].read(PLANES[name], size.pixels).reshape(size[::-1]) for name in planes_of(layers)
        }

    def counts(self, size: Size) -> np.ndarray:
        return self.read(size, Layers())["count"]


def load_kernel(backend: Backend, program: Program) -> Work[None]:
    if not backend.has_kernel(program):
        yield Progress("compile", 0.0)
        backend.kernel(program)


def raster_job(record: np.dtype, size: Size) -> np.ndarray:
    job = np.zeros(1, record)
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
