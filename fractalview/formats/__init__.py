"""Files that describe a scene or a palette, one module for each format."""

import warnings
from pathlib import Path

from fractalview.formats.document import Document, load, save
from fractalview.scene import Palette, Scene


class DroppedWarning(UserWarning):
    """Lists all that could not be carried over from a file, or into one."""


def read_scene(path: Path | str, entry: str | None = None) -> Scene:
    """The scene in a location file or a saved picture. `entry` chooses among those of a Fractint .par."""
    scene, warning = load(path, entry)
    _warn(warning)
    return scene


def read_palette(path: Path | str, entry: str | None = None) -> Palette:
    """The palette in a palette file, a location file or a saved picture. `entry` chooses in a .ugr or a .par."""
    document = Document.open(path)
    palette, warning = document.palette(document.entry(entry))
    _warn(warning)
    return palette


def write_scene(path: Path | str, scene: Scene) -> None:
    """Write a .fractal, a .kfr or an .f3.toml. The file takes its name only when it is whole."""
    _warn(save(path, scene))


def _warn(warning: str) -> None:
    if warning:
        warnings.warn(warning, DroppedWarning, stacklevel=3)
