"""A finished frame, and how to draw it under a view that has since moved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QTransform

from fractalview.progress import Work
from fractalview.scene import Scene, Size

if TYPE_CHECKING:
    from fractalview.engine import Frame, Renderer

# Magnified, shrunk or moved by more picture heights than this, a frame shows nothing of the new view.
FARTHEST_REUSE = 1e4


@dataclass(frozen=True)
class Request:
    scene: Scene
    size: Size
    backend: str

    def render(self, renderer: Renderer) -> Work[Picture]:
        return Picture(self, (yield from renderer.render(self.scene, self.size, self.backend)))


@dataclass(frozen=True, eq=False)
class Picture:
    request: Request
    frame: Frame

    def image(self) -> QImage:
        """The frame's own memory, not a copy."""
        width, height = self.frame.size
        return QImage(self.frame.pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)

    def shows(self, request: Request) -> bool:
        """Whether this is the picture asked for, whichever processor drew it."""
        return (self.request.scene, self.request.size) == (request.scene, request.size)

    def resembles(self, request: Request) -> bool:
        """Whether it shows the same set, or a Julia set of the same formula."""
        old, new = self.request.scene.formula, request.scene.formula
        return (old.name, old.power, old.julia is None) == (new.name, new.power, new.julia is None)

    def placement(self, request: Request) -> QTransform:
        """From this picture's pixels to those of `request`. An unrelated picture stays in place until replaced."""
        old, new = self.request.scene, request.scene
        axes = [0, 1, 1j]
        if old.formula == new.formula and old.view != new.view:
            moved = [new.view.offset_of(*old.view.point_at(offset)) for offset in axes]
            if abs(moved[1] - moved[0]) > 1 / FARTHEST_REUSE and all(abs(end) < FARTHEST_REUSE for end in moved):
                axes = moved
        middle, right, up = axes[0], axes[1] - axes[0], axes[2] - axes[0]
        between = QTransform(right.real, right.imag, up.real, up.imag, middle.real, middle.imag)
        return _pixels_from_offsets(self.request.size).inverted()[0] * between * _pixels_from_offsets(request.size)


def offset_at(pixel: QPointF, size: Size) -> complex:
    return complex(pixel.x() - size.width / 2, size.height / 2 - pixel.y()) / size.height


def _pixels_from_offsets(size: Size) -> QTransform:
    return QTransform(size.height, 0, 0, -size.height, size.width / 2, size.height / 2)
