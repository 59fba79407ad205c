"""Labels that explain or object. They quote names and errors, so their text is plain."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel


class Hint(QLabel):
    def __init__(self, text: str = "") -> None:
        super().__init__(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        font = self.font()
        font.setPointSizeF(0.92 * font.pointSizeF())
        self.setFont(font)


class Problem(QLabel):
    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setStyleSheet("color: #d9412a")

    def tell(self, error: Exception) -> None:
        self.setText(f"{str(error)[:1].upper()}{str(error)[1:]}")
        self.show()
