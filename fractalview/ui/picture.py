"""A frame, and how to draw it under a view that has since moved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from fractalview.scene import Scene, Size

if TYPE_CHECKING:
    from fractalview.engine import Frame

# Magnified, shrunk or moved by more picture heights than this, a frame shows nothing of the new view.
FARTHEST_REUSE = 1e4
FADED = 0.3
IN_PLACE: list[complex] = [0, 1, 1j]


@dataclass(frozen=True)
class Request:
    scene: Scene
    size: Size
    backend: str

    def alike(self, other: Request) -> bool:
        """Whether both ask for the same picture, from whichever processor."""
        return (self.scene, self.size) == (other.scene, other.size)


@dataclass(frozen=True, eq=False)
class Picture:
    request: Request
    frame: Frame
    afresh: bool = False  # whether it owes nothing to earlier frames

    def image(self) -> QImage:
        """The frame's own memory, not a copy."""
        width, height = self.frame.size
        return QImage(self.frame.pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)

    def resembles(self, request: Request) -> bool:
        """Whether it shows the same set, or a Julia set of the same formula."""
        old, new = self.request.scene.formula, request.scene.formula
        return (old.name, old.power, old.julia is None) == (new.name, new.power, new.julia is None)

    def is_near(self, request: Request) -> bool:
        """Whether it can be moved to where `request` looks."""
        return self._axes(request) is not None

    def placement(self, request: Request) -> QTransform:
        """From this picture's pixels to those of `request`. One that is not near stays in place until replaced."""
        axes = self._axes(request) or IN_PLACE
        middle, right, up = axes[0], axes[1] - axes[0], axes[2] - axes[0]
        between = QTransform(right.real, right.imag, up.real, up.imag, middle.real, middle.imag)
        return pixels_from_offsets(self.request.size).inverted()[0] * between * pixels_from_offsets(request.size)

    def draw(self, painter: QPainter, request: Request) -> None:
        """Cover the whole of `request`, in whose pixels the painter works."""
        placement, whole = self.placement(request), QRectF(0, 0, *request.size)
        needed = placement.inverted()[0].mapRect(whole).adjusted(0.01, 0.01, -0.01, -0.01)
        if not (QRectF(0, 0, *self.request.size).contains(needed) and self.resembles(request)):
            painter.fillRect(whole, self._rim_colour())
        painter.setOpacity(1 if self.resembles(request) else FADED)
        unscaled = (placement.m11() - 1, placement.m12(), placement.m21(), placement.m22() - 1)
        if max(map(abs, unscaled)) < 1e-6:
            # A shift by whole pixels is a plain copy, and stays sharp.
            painter.drawImage(round(placement.dx()), round(placement.dy()), self.image())
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(placement, combine=True)
            painter.drawImage(0, 0, self.image())

    def _axes(self, request: Request) -> list[complex] | None:
        old, new = self.request.scene, request.scene
        if old.formula != new.formula:
            return None
        if old.view == new.view:
            return IN_PLACE
        moved = [new.view.offset_of(*old.view.point_at(offset)) for offset in IN_PLACE]
        near = all(abs(end.real) + abs(end.imag) < FARTHEST_REUSE for end in moved)
        return moved if near and abs(moved[1] - moved[0]) > 1 / FARTHEST_REUSE else None

    def _rim_colour(self) -> QColor:
        """The best guess at what lies outside the picture."""
        pixels = self.frame.pixels
        edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
        blue, green, red, _ = (int(channel) for channel in sum(edge[::32].mean(axis=0) for edge in edges) / 4)
        return QColor(red, green, blue)


def offset_at(pixel: QPointF, size: Size) -> complex:
    return complex(pixel.x() - size.width / 2, size.height / 2 - pixel.y()) / size.height


def pixels_from_offsets(size: Size) -> QTransform:
    return QTransform(size.height, 0, 0, -size.height, size.width / 2, size.height / 2)
