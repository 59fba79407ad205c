"""Taking one patch of pixels through as many slices as it needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.kernels.iteration import BLOCK, iteration_program
from fractalview.kernels.records import Variant


class Patch(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def places(self) -> int:
        """Its pixels, and the gaps that make them up to whole blocks."""
        return -((self.left - self.right) // BLOCK) * -((self.top - self.bottom) // BLOCK) * BLOCK**2


class Pool:
    """One worker's undecided pixels. They wait here between slices, packed together."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._waiting, self._survivors, self._counter = backend.buffer(), backend.buffer(), backend.buffer()

    def reserve(self, variant: Variant, patch: Patch) -> tuple[int, int, int]:
        """Room for every pixel of a patch to wait, and to survive."""
        size = patch.places * variant.pixel.itemsize
        return self._waiting.reserve(size), self._survivors.reserve(size), self._counter.reserve(4)

    def rounds(self, variant: Variant, job: np.ndarray, patch: Patch) -> Iterator[int | None]:
        """Yields None between the launches of a round, and after it the number of pixels that are left.

        A pixel's budgets depend on nothing but the backend, so neither does its count.
        """
        backend, program = self._backend, iteration_program(variant)
        kernel, count, budget = backend.kernel(program), patch.places, backend.first_budget
        job["patch"], job["resumes"] = patch, False
        waiting, survivors, _ = self.reserve(variant, patch)
        most_steps, launch_steps = int(job["limit"][0]) + 16, backend.launch_steps(program) // _cost(variant)
        while count:
            job["count"], job["budget"], job["waiting"], job["survivors"] = count, budget, waiting, survivors
            job["survivor_count"] = self._counter.write(np.zeros(1, np.int32))
            length = max(1, launch_steps // min(budget, most_steps) // BLOCK**2) * BLOCK**2
            for first in range(0, count, length):
                if first:
                    yield None
                kernel(job, first, min(first + length, count))
                left = int(self._counter.read(np.int32, 1)[0])
            self._waiting, self._survivors, waiting, survivors = self._survivors, self._waiting, survivors, waiting
            count, budget, job["resumes"] = left, min(2 * budget, backend.most_budget), True
            yield count

    def waiting(self, variant: Variant, count: int) -> np.ndarray:
        return self._waiting.read(variant.pixel, count)


def _cost(variant: Variant) -> int:
    """Of a step, beside a plain Mandelbrot one. A perturbed pixel has its budget again on going direct."""
    return (1 + variant.perturbed) * (1 + 2 * variant.directions) * (variant.power - 1).bit_length()
