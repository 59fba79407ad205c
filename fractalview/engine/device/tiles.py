"""Cutting a picture into tiles, and taking them through as many rounds as they need."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.kernels.iterate.pixel import iteration_program
from fractalview.kernels.iterate.records import Variant
from fractalview.kernels.iterate.rounds import BLOCK, QUEUE, ROUNDS, end_launch, on_host
from fractalview.scene import Size

TILES_A_WORKER = 16


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def places(self) -> int:
        """Its pixels, and the gaps that make them up to whole blocks."""
        return -((self.left - self.right) // BLOCK) * -((self.top - self.bottom) // BLOCK) * BLOCK**2


class TileQueue:
    """Workers claim its tiles in order, from compiled code. `scattered` says that few of their pixels are wanted."""

    def __init__(self, tiles: np.ndarray | list[Tile], scattered: bool = False) -> None:
        self._memory = np.concatenate([[(0, len(tiles), scattered, 0)], tiles], dtype=np.int32)
        self._heading, self.address = self._memory[0].view(QUEUE)[0], self._memory.ctypes.data

    @property
    def claimed(self) -> int:
        return min(int(self._heading["claimed"]), len(self))

    def __len__(self) -> int:
        return len(self._memory) - 1


def largest_tile(size: Size, backend: Backend) -> Tile:
    """Small enough that no worker is left with much to do once the others have finished."""
    pixels = backend.tile_pixels
    if backend.workers > 1:
        pixels = max(16 * BLOCK**2, min(pixels, size.pixels // (TILES_A_WORKER * backend.workers)))
    width = -(-min(size.width, math.isqrt(2 * pixels)) // BLOCK) * BLOCK
    return Tile(0, 0, min(width, size.width), min(pixels // width // BLOCK * BLOCK, size.height))


@functools.lru_cache(maxsize=8)
def tiles_around(focus: complex, size: Size, largest: Tile) -> np.ndarray:
    """A row for each tile of the picture, starting with the nearest to that offset from its centre."""
    top, left = np.mgrid[: size.height : largest.bottom, : size.width : largest.right].reshape(2, -1)
    right, bottom = np.minimum(left + largest.right, size.width), np.minimum(top + largest.bottom, size.height)
    distance = abs(left + right + 1j * (top + bottom) - (complex(*size) + 2 * size.height * focus.conjugate()))
    return np.column_stack([left, top, right, bottom])[distance.argsort(kind="stable")]


class PixelPool:
    """One worker's undecided pixels. They wait here between rounds, packed together."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._buffer = backend, backend.buffer()

    def prepare(self, variant: Variant, args: np.ndarray, largest: Tile, pauses: bool = False) -> None:
        """With room for every pixel of a tile to wait, and to survive. With `pauses`, each round ends a slice.

        A pixel's budgets depend on nothing but the backend, so neither does its count.
        """
        backend, memory = self._backend, bytearray(args.tobytes())
        self._variant, self._program = variant, iteration_program(variant)
        self._args = np.frombuffer(memory, args.dtype)
        self._rounds = rounds = np.frombuffer(memory, ROUNDS, 1)[0]
        rounds["pool"] = self._buffer.reserve(*[largest.places * variant.pixel.itemsize] * 2)
        rounds["tile_address"] = self._args["tile"].ctypes.data
        rounds["first_budget"], rounds["most_budget"] = backend.first_budget, backend.most_budget
        rounds["most_steps"], rounds["pauses"] = min(int(args["limit"][0]) + 16, backend.most_budget), pauses

    def slices(self, tile: Tile, scattered: bool = False) -> Iterator[int | None]:
        """After each, the number of pixels that are left if a round has just ended, and otherwise None."""
        return self.slices_from(TileQueue([tile], scattered))

    def slices_from(self, queue: TileQueue) -> Iterator[int | None]:
        """The same, for as many tiles as it can claim."""
        backend, rounds = self._backend, self._rounds
        rounds["queue"] = queue.address
        on_host(end_launch, self._args)  # of nothing, which claims a tile
        while rounds["count"]:
            steps = max(1, backend.launch_steps(self._program) // self._variant.step_cost)
            backend.kernel(self._program)(self._args, rounds, steps)
            yield None if rounds["first"] else int(rounds["count"])

    def waiting(self) -> np.ndarray:
        """Between two rounds."""
        half = self._buffer.handles.index(self._rounds["pool"][0])
        return self._buffer.read_parts(self._variant.pixel, *[int(self._rounds["count"])] * 2)[half]
