"""What rendering gives back."""

from dataclasses import dataclass

import numpy as np

from fractalview.scene import Scene, Size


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


@dataclass(frozen=True)
class Frame(Rendering):
    """Its pixels are the renderer's own memory, until it colours the frame after next."""

    pixels: np.ndarray  # H x W x 4 bytes: blue, green, red and 255
    undecided: float  # the share of pixels that reached the limit without proving to be interior
    samples: int = 1  # the most that a pixel has had
    exact: bool = True  # False while some pixels are guesses
