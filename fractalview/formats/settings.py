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
from fractalview.scene import Scene


@dataclass(frozen=True)
class Settings:
    scene: Scene = field(default_factory=Scene)
    hold_limit: bool = False
    geometry: bytes = b""
    layout: bytes = b""
    recent: tuple[Path, ...] = ()  # newest first


def user_folder() -> Path:
    return platformdirs.user_config_path("fractalview")


def read(path: Path) -> Settings:
    return stored.read(path, _parse) or Settings()


def update(path: Path, change: Callable[[Settings], Settings]) -> None:
    """It starts from the file as it now is, which another window may have changed."""
    settings = change(read(path))
    table = {
        "hold_limit": settings.hold_limit,
        "geometry": b64encode(settings.geometry).decode(),
        "layout": b64encode(settings.layout).decode(),
        "recent": [quote(os.fsencode(recent), safe="/\\: ") for recent in settings.recent],  # not always Unicode
        "scene": fractal.dumps(settings.scene),
    }
    stored.write(path, table)


def _parse(table: dict[str, Any]) -> Settings:
    scene, geometry, layout = (stored.field(table, key, str) for key in ("scene", "geometry", "layout"))
    recent = tuple(Path(os.fsdecode(unquote_to_bytes(str(name)))) for name in stored.field(table, "recent", list))
    hold_limit = stored.field(table, "hold_limit", bool)
    return Settings(fractal.loads(scene), hold_limit, b64decode(geometry), b64decode(layout), recent)
