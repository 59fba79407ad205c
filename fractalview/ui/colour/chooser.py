"""Choosing a palette."""

from PySide6.QtWidgets import QComboBox

from fractalview.ui.colour.shelf import Shelf
from fractalview.ui.colour.swatch import SWATCH


class PaletteChooser(QComboBox):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__(iconSize=SWATCH, maxVisibleItems=30, minimumContentsLength=7)
        self._shelf = shelf
        self.setAccessibleName("Palette")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setModel(shelf)
        self.setCurrentIndex(shelf.row)
        self.activated.connect(shelf.choose)
        shelf.shown.connect(self.setCurrentIndex)

    def showPopup(self) -> None:
        self._shelf.read()  # another window may have saved some
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + SWATCH.height())
        super().showPopup()
