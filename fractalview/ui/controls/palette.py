"""Choosing a palette."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QLinearGradient, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QWidget

from fractalview.scene import PALETTES, Palette
from fractalview.ui.actions import add_action
from fractalview.ui.exploration import Exploration

SWATCH = QSize(36, 12)


class PaletteChooser(QComboBox):
    def __init__(self, exploration: Exploration, canvas: QWidget) -> None:
        super().__init__()
        self._exploration = exploration
        first = exploration.scene.colouring.palette
        self._palettes = list(dict.fromkeys([*PALETTES.values(), first]))  # a file may bring its own
        self.setIconSize(SWATCH)
        for palette in self._palettes:
            self.addItem(_swatch(palette), palette.name.capitalize()[:24])
        self.setCurrentIndex(self._palettes.index(first))
        self.currentIndexChanged.connect(self._choose)
        add_action(
            canvas, "Next palette", ["C"], lambda: self.setCurrentIndex((self.currentIndex() + 1) % self.count())
        )

    def _choose(self, index: int) -> None:
        self._exploration.set_palette(self._palettes[index])


def _swatch(palette: Palette) -> QIcon:
    pixmap = QPixmap(SWATCH * 3)
    gradient = QLinearGradient(0, 0, pixmap.width(), 0)
    for position, colour in palette.stops:
        gradient.setColorAt(position, QColor(colour))
    with QPainter(pixmap) as painter:
        painter.fillRect(pixmap.rect(), gradient)
    return QIcon(pixmap)
