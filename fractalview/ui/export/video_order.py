"""Everything that decides a video. It is kept on disk until the video is done, so that a later start can resume it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fractalview.errors import FractalviewError
from fractalview.formats import fractal, stored
from fractalview.formats.settings import path_from_text, path_to_text
from fractalview.progress import Work
from fractalview.scene import Scene, Size
from fractalview.scene.flight import Flight

if TYPE_CHECKING:
    from fractalview.engine import Renderer


@dataclass(frozen=True)
class VideoOrder:
    flight: Flight
    size: Size
    samples: int
    path: Path

    def fill(self, note: Path, backend: str, renderer: Renderer) -> Work[Path]:
        from fractalview.export.video import export_video

        # Segments are known by the flight's text, in which 0 and 0.0 differ: always use the order as it reads back.
        order = _parse(table := self._table())
        with suppress(FractalviewError):  # settings that cannot be written should not cost the video
            stored.write(note, table)
        yield from export_video(renderer, order.flight, order.size, order.path, backend, order.samples)
        with suppress(FractalviewError, OSError):
            if unfinished(note) == order:
                note.unlink()
        return self.path.with_stem(f"{self.path.stem}-*") if self.path.suffix.lower() == ".png" else self.path

    def _table(self) -> dict[str, Any]:
        flight = self.flight
        return {
            "path": path_to_text(self.path),
            "size": list(self.size),
            "samples": self.samples,
            **{name: getattr(flight, name) for name in ("seconds", "fps", "easing", "turns")},
            "start": fractal.dumps(Scene(flight.start)),
            "goal": fractal.dumps(flight.goal),
        }


def unfinished(note: Path) -> VideoOrder | None:
    return stored.read(note, _parse)


def _parse(table: dict[str, Any]) -> VideoOrder:
    start, goal = (fractal.loads(stored.field(table, key, str)) for key in ("start", "goal"))
    seconds, fps, turns = (float(table[key]) for key in ("seconds", "fps", "turns"))
    flight = Flight(start.view, goal, seconds, fps, table["easing"], turns)
    path = path_from_text(stored.field(table, "path", str))
    return VideoOrder(flight, Size(*map(int, table["size"])), stored.field(table, "samples", int), path)
