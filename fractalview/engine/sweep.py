"""Running a plan over a lattice, in bounded slices."""

from collections.abc import Iterator

import numpy as np

from fractalview.backends.interface import Backend, Buffer
from fractalview.deep.table import SkipTable
from fractalview.engine.lattice import Lattice
from fractalview.engine.plan import Plan
from fractalview.kernels.iteration import BLOCK, iteration_program
from fractalview.kernels.records import Variant
from fractalview.lanes import Program
from fractalview.progress import Progress, Work
from fractalview.scene import Size

Patch = tuple[int, int, int, int]  # left, top, right and bottom


def load_kernel(backend: Backend, program: Program) -> Work[None]:
    if not backend.has_kernel(program):
        yield Progress("compile", 0.0)
        backend.kernel(program)


class Pool:
    """One worker's undecided pixels. They wait here between slices, packed together."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._waiting, self._survivors, self._counter = backend.buffer(), backend.buffer(), backend.buffer()

    def reserve(self, variant: Variant, patch: Patch) -> tuple[int, int]:
        """Room for every pixel of a patch to wait, and to survive."""
        size = _places(patch) * variant.pixel.itemsize
        return self._waiting.reserve(size), self._survivors.reserve(size)

    def rounds(self, program: Program, job: np.ndarray, patch: Patch) -> Iterator[int | None]:
        """Yields None between the launches of a round, and after it the number of pixels that are left.

        A pixel's budgets depend on nothing but the backend, so neither does its count.
        """
        backend, kernel = self._backend, self._backend.kernel(program)
        count, budget = _places(patch), backend.first_budget
        job["patch"], job["resumes"] = patch, False
        while count:
            job["count"], job["budget"] = count, budget
            job["waiting"], job["survivors"] = self.reserve(program.variant, patch)
            job["survivor_count"] = self._counter.write(np.zeros(1, np.int32))
            steps = min(budget, int(job["limit"][0]) + 16) * _cost(program)
            stride = max(1, backend.launch_steps(program) // steps // BLOCK**2) * BLOCK**2
            for first in range(0, count, stride):
                if first:
                    yield None
                kernel(job, first, min(first + stride, count))
                left = int(self._counter.read(np.int32, 1)[0])
            self._waiting, self._survivors = self._survivors, self._waiting
            count, budget, job["resumes"] = left, min(2 * budget, backend.most_budget), True
            yield count

    def waiting(self, plan: Plan, count: int) -> np.ndarray:
        return self._waiting.read(plan.variant.pixel, count)


class Sweeper:
    """Owns a raw field on one processor, and all that is needed to fill it."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.field, self.gradients = backend.buffer(), backend.buffer()
        self.pools = [Pool(backend) for _ in range(backend.workers)]
        self._table: SkipTable | None = None
        self._table_buffers: dict[str, Buffer] = {}
        self._addresses: dict[str, int] = {}

    def prepare(self, plan: Plan, lattice: Lattice, limit: int) -> Work[np.ndarray]:
        """The job, with its kernel and its memory ready."""
        yield from load_kernel(self.backend, iteration_program(plan.variant))
        yield Progress("memory", 0.0)
        job, pixels = plan.job(lattice), lattice.size.width * lattice.size.height
        job["limit"], job["undecided"], job["field"] = limit, np.inf, self.field.reserve(8 * pixels)
        if plan.variant.gradients:
            job["gradients"] = self.gradients.reserve(8 * pixels)
        if plan.table and plan.table is not self._table:
            self._table = None
            for name, array in plan.table.arrays.items():
                yield Progress("table", 1.0)
                if name not in self._table_buffers:
                    self._table_buffers[name] = self.backend.buffer()
                self._addresses[name] = self._table_buffers[name].write(array)
            self._table = plan.table
        for name, address in self._addresses.items():
            job[name] = address
        return job

    def fill(self, plan: Plan, limit: int) -> Work[None]:
        job = yield from self.prepare(plan, plan.lattice, limit)
        program, patches = iteration_program(plan.variant), self._patches(plan.lattice.size)
        unclaimed, done = iter(patches), []
        yield Progress("memory", 0.0)
        for pool in self.pools:
            pool.reserve(plan.variant, patches[0])

        def task(pool: Pool, job: np.ndarray) -> Iterator[None]:
            for patch in unclaimed:
                for left in pool.rounds(program, job, patch):
                    if left != 0 or patch is not patches[-1]:
                        yield
                done.append(patch)

        tasks = [task(pool, job.copy()) for pool in self.pools]
        while tasks:
            yield Progress("pixels", len(done) / len(patches))
            tasks = self.backend.advance(tasks)

    def _patches(self, size: Size) -> list[Patch]:
        """Small enough that a small picture still occupies every worker."""
        share = size.width * size.height // (8 * (self.backend.workers - 1)) if self.backend.workers > 1 else 2**31
        pixels = max(4 * BLOCK**2, min(self.backend.patch_pixels, share))
        width = min(_blocks(size.width), pixels // BLOCK**2) * BLOCK
        height = pixels // width // BLOCK * BLOCK
        return [
            (left, top, min(left + width, size.width), min(top + height, size.height))
            for top in range(0, size.height, height)
            for left in range(0, size.width, width)
        ]


def _cost(program: Program) -> int:
    """Of a step, beside a plain Mandelbrot one. A perturbed pixel has its budget twice: before and after going direct."""
    variant = program.variant
    return (1 + variant.perturbed) * (1 + 2 * variant.directions) * (variant.power - 1).bit_length()


def _blocks(pixels: int) -> int:
    return -(-pixels // BLOCK)


def _places(patch: Patch) -> int:
    left, top, right, bottom = patch
    return _blocks(right - left) * _blocks(bottom - top) * BLOCK**2
