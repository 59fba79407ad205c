"""What every reader takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fractalview.errors import SceneError
from fractalview.scene import Palette, Scene

MOST_BYTES = 16 * 2**20
LONGEST_NAME = 60

Dropped = list[str]  # readers and writers add a phrase for each thing that they cannot carry over


@dataclass(frozen=True)
class Source:
    """A file's text, with plain line ends. Pasted text has no path."""

    text: str
    path: Path | None = None

    @classmethod
    def of(cls, data: bytes, path: Path | None = None) -> "Source":
        require_small(len(data))
        return cls(data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n"), path)

    @classmethod
    def read(cls, path: Path) -> "Source":
        with path.open("rb") as file:
            return cls.of(file.read(MOST_BYTES + 1), path)

    @property
    def name(self) -> str:
        return plain(self.path.stem) if self.path else "pasted"


@dataclass(frozen=True)
class Entry:
    """A location, a palette, or a location with its palette. Each is read when wanted, since either may be refused."""

    scene: Callable[[Dropped], Scene] | None = None
    palette: Callable[[Dropped], Palette] | None = None
    name: str = ""  # where a file may hold many


def require_small(size: int) -> None:
    if size > MOST_BYTES:
        raise SceneError(f"parameters take at most {MOST_BYTES // 2**20} MB")


def plain(name: str) -> str:
    """A name from a file, fit for a terminal or a label."""
    return "".join(letter if letter.isprintable() else " " for letter in name.strip()[:LONGEST_NAME]).strip()


def lacking(feature: str) -> SceneError:
    return SceneError(f"fractalview does not have {feature}")
