"""Taking one patch of pixels through as many slices as it needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fractalview.backends.interface import Backend, Buffer
from fractalview.kernels.iteration import iteration_program
from fractalview.kernels.records import Variant
from fractalview.kernels.rounds import BLOCK, ROUNDS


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
        self._backend, self._buffers = backend, (backend.buffer(), backend.buffer())
        self._at: dict[int, Buffer] = {}

    def take_on(self, variant: Variant, job: np.ndarray, largest: Patch, pauses: bool = False) -> None:
        """With room for every pixel of a patch to wait, and to survive.

        A pixel's budgets depend on nothing but the backend, so neither does its count.
        """
        backend, program = self._backend, iteration_program(variant)
        self._variant, self._job, self._kernel = variant, job.copy(), backend.kernel(program)
        self._steps = backend.launch_steps(program) // _cost(variant)
        self._at = {buffer.reserve(largest.places * variant.pixel.itemsize): buffer for buffer in self._buffers}
        self._rounds = rounds = self._job.view(np.uint8)[: ROUNDS.itemsize].view(ROUNDS)[0]
        rounds["waiting"], rounds["survivors"] = self._at
        rounds["survivor_count"] = self._job["survived"].ctypes.data
        rounds["first_budget"], rounds["most_budget"], rounds["pauses"] = (
            backend.first_budget,
            backend.most_budget,
            pauses,
        )
        rounds["most_steps"] = min(int(job["limit"][0]) + 16, backend.most_budget)

    def slices(self, patch: Patch, scattered: bool = False) -> Iterator[int | None]:
        """After each, the number of pixels that are left if a round has just ended, and otherwise None."""
        rounds = self._rounds
        self._job["patch"] = patch
        rounds["count"], rounds["budget"], rounds["resumes"] = (
            patch.places,
            0 if scattered else rounds["first_budget"],
            False,
        )
        while rounds["count"]:
            self._kernel(self._job, rounds, self._steps)
            yield None if rounds["first"] else int(rounds["count"])

    def waiting(self) -> np.ndarray:
        """Between two rounds."""
        return self._at[self._rounds["waiting"]].read(self._variant.pixel, self._rounds["count"])


def _cost(variant: Variant) -> int:
    """Of a step, beside a plain Mandelbrot one. A perturbed pixel has its budget again on going direct."""
    work = 1 + 2 * variant.directions + 2 * variant.layers.stripes
    return (1 + variant.perturbed) * work * (variant.power - 1).bit_length()
