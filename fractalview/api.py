"""Fractalview for scripts and notebooks. See docs/python.md.

Each call is whole in itself: its pixels owe nothing to earlier ones. Calls from several threads take turns.
"""

import functools
import operator
import os
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from fractalview.engine import Processors, Renderer
from fractalview.engine.studio import require_room
from fractalview.errors import FractalviewError
from fractalview.export.cluster import spread
from fractalview.export.crew import LocalCrew, Order, band_rows
from fractalview.export.image import Exported, export_image
from fractalview.export.rgb import copy_rgb
from fractalview.export.video import Filmed, export_video
from fractalview.formats import DroppedWarning, read_palette, read_scene, write_scene
from fractalview.progress import Result, Work, finish
from fractalview.scene import (
    PALETTES,
    RAW,
    USUAL_SAMPLES,
    Colouring,
    CountRange,
    Formula,
    Palette,
    Scene,
    Size,
    Skew,
    View,
)
from fractalview.scene.flight import Flight

__all__ = [
    "PALETTES",
    "Colouring",
    "CountRange",
    "DroppedWarning",
    "Formula",
    "FractalviewError",
    "Palette",
    "Scene",
    "Skew",
    "View",
    "counts",
    "export",
    "read_palette",
    "read_scene",
    "render",
    "video",
    "write_scene",
]

_turn = threading.Lock()
_processors = functools.cache(Processors)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_processors.cache_clear)  # their threads stay behind in the parent


def render(
    scene: Scene, size: tuple[int, int], *, samples: int = USUAL_SAMPLES, bits: int = 8, backend: str = "auto"
) -> np.ndarray:
    """Height x width x 3: red, green and blue in sRGB, as uint8 or uint16."""
    if bits not in (8, 16):
        raise FractalviewError(f"bits must be 8 or 16, not {bits}")
    return _done(lambda renderer: _whole(renderer, scene, _size(size), samples, bits, backend))


def counts(scene: Scene, size: tuple[int, int], *, backend: str = "auto") -> np.ndarray:
    """Height x width smooth counts, as float64; +inf where a pixel does not escape."""
    return _done(lambda renderer: _whole(renderer, scene, _size(size), 1, RAW, backend))


def export(
    scene: Scene,
    path: Path | str,
    size: tuple[int, int],
    *,
    samples: int = USUAL_SAMPLES,
    bits: int = 8,
    dpi: float | None = None,
    backend: str = "auto",
    cluster: str | None = None,
) -> Scene:
    """Returns the scene that the file carries, whose limit and colour range are resolved.

    `cluster` is the address of a Dask scheduler, whose workers then draw the picture.
    """

    def task(renderer: Renderer) -> Work[Exported]:
        image = functools.partial(export_image, renderer, scene, _size(size), path, samples=samples, bits=bits, dpi=dpi)
        return spread(image, renderer, backend, cluster)

    return _done(task).scene


def video(
    scene: Scene,
    path: Path | str,
    size: tuple[int, int],
    *,
    start: View | None = None,
    seconds: float = Flight.seconds,
    fps: float = Flight.fps,
    easing: str = Flight.easing,
    turns: float = Flight.turns,
    samples: int = USUAL_SAMPLES,
    backend: str = "auto",
    cluster: str | None = None,
) -> None:
    """A flight to the scene from `start`, or from its formula's home."""
    flight = Flight(start or scene.formula.home, scene, seconds, fps, easing, turns)

    def task(renderer: Renderer) -> Work[Filmed]:
        film = functools.partial(export_video, renderer, flight, _size(size), path, samples=samples)
        return spread(film, renderer, backend, cluster)

    _done(task)


def _size(size: tuple[int, int]) -> Size:
    """In Python's own integers: numpy's overflow, and would be spelt out in an .npz's header."""
    try:
        return Size(*map(operator.index, size))
    except TypeError:
        raise FractalviewError(f"size must be two whole numbers, (width, height), not {size!r}") from None


def _done(task: Callable[[Renderer], Work[Result]]) -> Result:
    with _turn:
        return finish(task(Renderer(_processors())))


def _whole(renderer: Renderer, scene: Scene, size: Size, samples: int, bits: int, backend: str) -> Work[np.ndarray]:
    require_room(size, 8 if bits == RAW else 3 * bits // 8)
    resolved = (yield from renderer.survey(scene, size, backend)).resolve(scene)
    picture = np.empty(size[::-1]) if bits == RAW else np.empty((*size[::-1], 3), f"u{bits // 8}")
    for rows in band_rows(LocalCrew(renderer, backend), size, 8):
        pixels = (yield from Order(resolved, size, rows, samples, bits).fill(renderer, backend)).pixels
        if bits == RAW:
            picture[rows.start : rows.stop] = pixels
        else:
            copy_rgb(pixels, picture[rows.start : rows.stop])
    return picture
