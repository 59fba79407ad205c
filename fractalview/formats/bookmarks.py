"""The user's bookmarks. Each has a file of its own, so that no window can write over another's."""

import secrets
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fractalview.errors import FractalviewError
from fractalview.formats import fractal, stored
from fractalview.scene import Scene


@dataclass(frozen=True)
class Place:
    name: str
    scene: Scene
    thumbnail: bytes = field(repr=False)  # a JPEG file
    credit: str = ""


class Bookmarks:
    """A bookmark is known by its path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self) -> tuple[dict[Path, Place], list[str]]:
        """The bookmarks, newest first, and what is wrong with any others."""
        places, problems = {}, []
        for path in sorted(self._folder.glob("*.toml"), reverse=True):
            try:
                if place := stored.read(path, _parse):
                    places[path] = place
            except FractalviewError as problem:
                problems.append(str(problem))
        return places, problems

    def add(self, place: Place) -> Path:
        path = self._folder / f"{time.time_ns()}-{secrets.token_hex(4)}.toml"
        self.replace(path, place)
        return path

    def replace(self, path: Path, place: Place) -> None:
        thumbnail = b64encode(place.thumbnail).decode()
        stored.write(path, {"name": place.name, "scene": fractal.dumps(place.scene), "thumbnail": thumbnail})

    def remove(self, path: Path) -> None:
        try:
            path.unlink(missing_ok=True)
        except OSError as failure:
            raise FractalviewError(f"{path} cannot be removed: {failure.strerror or failure}") from failure


def _parse(table: dict[str, Any]) -> Place:
    name, scene, thumbnail = (stored.field(table, key, str) for key in ("name", "scene", "thumbnail"))
    return Place(name, fractal.loads(scene), b64decode(thumbnail))
