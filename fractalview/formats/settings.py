"""What the window remembers from one start to the next."""

import os
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

import platformdirs

from fractalview.formats import fractal, stored
from fractalview.scene import Colouring, Scene


@dataclass(frozen=True)
class Settings:
    scene: Scene = field(default_factory=Scene)
    hold_limit: bool = False
    geometry: bytes = b""
    layout: bytes = b""
    recent: tuple[Path, ...] = ()  # newest first
    lock_range: bool = False
    own: Colouring = field(default_factory=Colouring)  # as the user set it, whatever came with the scene


def user_folder() -> Path:
    return platformdirs.user_config_path("fractalview")


def read(path: Path) -> Settings:
    return stored.read(path, _parse) or Settings()


def update(path: Path, change: Callable[[Settings], Settings]) -> None:
    """It starts from the file as it now is, which another window may have changed."""
    settings = change(read(path))
    table = {
        "hold_limit": settings.hold_limit,
        "lock_range": settings.lock_range,
        "geometry": b64encode(settings.geometry).decode(),
        "layout": b64encode(settings.layout).decode(),
        "recent": [path_to_text(recent) for recent in settings.recent],
        "scene": fractal.dumps(settings.scene),
        "own": fractal.dumps(Scene(colouring=settings.own)),
    }
    stored.write(path, table)


def path_to_text(path: Path) -> str:
    """A path is not always Unicode."""
    return quote(os.fsencode(path), safe="/\\: ")


def path_from_text(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text)))


def _parse(table: dict[str, Any]) -> Settings:
    table = {"lock_range": False, "own": fractal.dumps(Scene())} | table
    scene, own, geometry, layout = (stored.field(table, key, str) for key in ("scene", "own", "geometry", "layout"))
    recent = tuple(path_from_text(str(name)) for name in stored.field(table, "recent", list))
    hold_limit, lock_range = (stored.field(table, key, bool) for key in ("hold_limit", "lock_range"))
    window = b64decode(geometry), b64decode(layout)
    return Settings(fractal.loads(scene), hold_limit, *window, recent, lock_range, fractal.loads(own).colouring)
