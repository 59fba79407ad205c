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
        self._palettes: list[Palette] = []
        self.setIconSize(SWATCH)
        for palette in PALETTES.values():
            self._add(palette)
        self.activated.connect(self._choose)
        self.next = add_action(canvas, "Next palette", ["C"], lambda: self._choose(self.currentIndex() + 1))
        exploration.changed.connect(self._show)
        self._show()

    def _add(self, palette: Palette) -> None:
        self._palettes.append(palette)
        self.addItem(_swatch(palette), palette.name.capitalize()[:24])

    def _choose(self, index: int) -> None:
        self._exploration.set_palette(self._palettes[index % self.count()])

    def _show(self) -> None:
        palette = self._exploration.scene.colouring.palette
        if palette not in self._palettes:  # a file may bring its own
            self._add(palette)
        self.setCurrentIndex(self._palettes.index(palette))


def _swatch(palette: Palette) -> QIcon:
    pixmap = QPixmap(SWATCH * 3)
    gradient = QLinearGradient(0, 0, pixmap.width(), 0)
    for position, colour in palette.stops:
        gradient.setColorAt(position, QColor(colour))
    with QPainter(pixmap) as painter:
        painter.fillRect(pixmap.rect(), gradient)
    return QIcon(pixmap)
