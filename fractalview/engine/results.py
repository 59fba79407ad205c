"""What rendering gives back. The arrays are a workspace's own memory, so copy any that must outlast its next use."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.survey import Steps, Survey
from fractalview.progress import Seconds
from fractalview.scene import Scene, Size


class Band(NamedTuple):
    """Some rows of a picture."""

    rows: range
    pixels: np.ndarray  # as a Frame's, in 8 or 16 bits; or a Field's smooth counts
    backend: str
    planes: dict[str, np.ndarray]  # beside smooth counts, those of the plan's channels


@dataclass(frozen=True)
class Rendering:
    scene: Scene  # with whatever was automatic filled in
    size: Size
    backend: str
    precision: str
    seconds: Seconds


@dataclass(frozen=True)
class Field(Rendering):
    smooth: np.ndarray  # H x W float64; +inf where a pixel does not escape
    planes: dict[str, np.ndarray]  # H x W float32; see kernels/accumulators

    @property
    def gradient(self) -> np.ndarray:
        """The smooth count's change by column, plus i times that by row. It takes the "gradient" channel."""
        return np.dstack([self.planes["across"], self.planes["down"]]).view(np.complex64)[..., 0]


@dataclass(frozen=True)
class Frame(Rendering):
    pixels: np.ndarray  # H x W x 4 bytes: blue, green, red and 255; they last until the frame after next
    undecided: float  # the share of pixels that reached the limit without proving to be interior
    sample: np.ndarray  # the smooth counts of the survey's escaped pixels, sorted
    steps: Steps
    samples: int = 1  # of anti-aliasing: the most that a pixel has had
    exact: bool = True  # False while some pixels are stand-ins
    provisional: bool = False  # whether the survey is still going on, so that the limit and the colours are stand-ins

    @classmethod
    def of(
        cls,
        plan: Plan,
        survey: Survey,
        backend: str,
        seconds: Seconds,
        pixels: np.ndarray,
        samples: int,
        exact: bool = True,
        provisional: bool = False,
    ) -> "Frame":
        counted = survey.undecided_at(plan.limit), survey.escaped, survey.steps(plan.limit, plan.size)
        rendering = plan.scene, plan.size, backend, plan.precision, seconds
        return cls(*rendering, pixels, *counted, samples, exact and not provisional, provisional)
