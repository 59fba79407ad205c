"""What a pixel can gather along its orbit, beside its count."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fractalview.lanes import Array, Lanes, constant
from fractalview.lanes.complexes import Complex

State = tuple[Lanes, ...]
# After point `start`, an orbit makes `steps` steps that are all but those from point 0 to point `approach`.
JUMP = np.dtype([("start", "i8"), ("approach", "i8"), ("steps", "i8")])
MOST_SKIPPED = 2**30  # `skip` is told of no more steps than this, so that they fit an int32


@dataclass(frozen=True)
class Exit:
    """How an orbit escaped."""

    z: Complex  # divided by a power of two, as are its derivatives if it carries any
    log_modulus: Lanes  # ln |z|, of the true z
    overrun: Lanes  # the steps that it took, less its smooth count
    degree: int
    across: Complex  # from the pixel to its neighbours in the plane
    down: Complex


class Accumulator:
    """Override what you need. All but `along_reference` are traced into kernels."""

    planes: tuple[str, ...]  # the float32 numbers that it leaves in the field
    numbers = 0  # in its state, each of the iteration's own type
    needs_derivative = False

    def start(self, real: type[np.floating]) -> State:
        return tuple(constant(0, real) for _ in range(self.numbers))

    def step(self, state: State, z: Complex) -> State:
        """Take in the z that is about to be stepped from."""
        return state

    def along_reference(self, orbit: np.ndarray, jumps: np.ndarray) -> np.ndarray:
        """On the host: the real numbers that `skip` needs of a reference orbit, whose JUMPs come in order."""
        return np.empty(0, orbit.real.dtype)

    def skip(self, state: State, along_reference: Array, first: Lanes, last: Lanes, steps: Lanes) -> State:
        """Take in the reference's points after `first`, up to `last`. The pixel's own are all but the same.

        They lie `steps` apart, which is more than their difference where the orbit has jumps.
        """
        return state

    def finish(self, state: State, exit_: Exit) -> tuple[Any, ...]:
        """A float32 for each plane."""
        raise NotImplementedError

    def reprojected(self, values: list[Lanes], across: Complex, down: Complex) -> list[Lanes]:
        """The planes' values in a view whose neighbouring pixels lie this far apart in the old one."""
        return values
