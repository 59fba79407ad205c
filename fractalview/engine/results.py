"""What rendering gives back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fractalview.scene import Scene, Size


class Steps(NamedTuple):
    """Of iteration, for a whole picture at one sample, as a survey estimates them. A skip executes one."""

    executed: float
    skipped: float


@dataclass(frozen=True)
class Rendering:
    scene: Scene  # with whatever was automatic filled in
    size: Size
    backend: str
    precision: str
    seconds: dict[str, float]


@dataclass(frozen=True)
class Field(Rendering):
    """Its arrays are the renderer's own memory, until its next use."""

    smooth: np.ndarray  # H x W float64; +inf where a pixel does not escape
    gradient: np.ndarray | None  # H x W complex64: the smooth count's change by column, plus i times that by row
    stripes: np.ndarray | None  # H x W float32; see kernels/stripes.py


@dataclass(frozen=True)
class Frame(Rendering):
    """Its pixels are the renderer's own memory, until it colours the frame after next."""

    pixels: np.ndarray  # H x W x 4 bytes: blue, green, red and 255
    undecided: float  # the share of pixels that reached the limit without proving to be interior
    sample: np.ndarray  # the smooth counts of a survey, in order
    steps: Steps
    samples: int = 1  # the most that a pixel has had
    exact: bool = True  # False while some pixels are guesses


class Band(NamedTuple):
    """Some rows of a picture, in the renderer's own memory until its next use."""

    pixels: np.ndarray  # as a Frame's, in 8 or 16 bits; or a Field's smooth counts
    backend: str
    precision: str
