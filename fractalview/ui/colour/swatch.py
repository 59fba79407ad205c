"""A palette as a strip of pixels."""

from itertools import chain

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QImage, QPixmap

from fractalview.scene import Palette

SWATCH = QSize(48, 14)


def strip(palette: Palette, width: int) -> QImage:
    """Once round, one pixel high."""
    pixels = bytes(chain.from_iterable(palette.colours_at((column + 0.5) / width for column in range(width))))
    return QImage(pixels, width, 1, len(pixels), QImage.Format.Format_RGB888).copy()


def swatch(palette: Palette) -> QIcon:
    pixmap, icon = QPixmap.fromImage(strip(palette, SWATCH.width()).scaled(SWATCH * 3)), QIcon()
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or a highlight would tint it
        icon.addPixmap(pixmap, mode)
    return icon
