"""A video's frames, one after another."""

from collections.abc import Callable, Sequence

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.engine.projector import Projector, Slide
from fractalview.export.crew import Crew, Order, band_rows, next_band
from fractalview.export.storyboard import Shot, seen_from
from fractalview.progress import Work, part_of
from fractalview.scene import Scene, Size
from fractalview.scene.flight import Flight

# Projector.pixels or Projector.planes.
Develop = Callable[[Projector, Slide, Scene, Size], Work[np.ndarray]]


class Film:
    """Its shots are taken in order, from any one on. Close it when done."""

    def __init__(
        self, crew: Crew, backend: Backend, flight: Flight, size: Size, shots: Sequence[Shot], samples: int
    ) -> None:
        self._crew, self._projector, self._flight, self._size = crew, Projector(backend), flight, size
        self._coming = iter(shots)
        self._bands = crew.bands(order for shot in shots for order in self._orders(shot, samples))
        self._slides: list[Slide] = []

    def next_shot(self) -> Work[None]:
        """Its keyframe needs the one after it too."""
        self._slides = self._slides[1:]
        while len(self._slides) < 2 and (shot := next(self._coming, None)):
            self._slides.append((yield from self._keyframe(shot)))
        if len(self._slides) == 2:
            yield from self._projector.inlay(*self._slides)

    def scene(self, frame: int) -> Scene:
        keyframe = self._slides[0].scene
        return seen_from(keyframe, self._flight.view(frame), keyframe.iterations)

    def frame(self, scene: Scene, develop: Develop) -> Work[np.ndarray]:
        return develop(self._projector, self._slides[0], scene, self._size)

    def close(self) -> None:
        self._bands.close()

    def _orders(self, shot: Shot, samples: int) -> list[Order]:
        # A frame's pixel covers several of a keyframe's, or of its inlay's, except at the very end.
        if shot.size.pixels > 2 * self._size.pixels and shot.frames.stop < self._flight.frames:
            samples = -(-samples // 2)
        return [Order(shot.scene, shot.size, rows, samples, 8) for rows in band_rows(self._crew, shot.size, 8)]

    def _keyframe(self, shot: Shot) -> Work[Slide]:
        slide, (width, height) = self._projector.blank(shot.scene, shot.size), shot.size
        for rows in band_rows(self._crew, shot.size, 8):
            band = yield from part_of(next_band(self._bands), rows.start / height, len(rows) / height)
            slide.pixels.write_at(4 * width * rows.start, band.pixels)
        return slide
