"""The program's icon, and line drawings for the toolbar in the theme's text colour."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

FOLDER = Path(__file__).parent
SIDE = 18


def application_icon() -> QIcon:
    return QIcon(str(FOLDER / "fractalview.svg"))


def line_icon(name: str, colour: QColor) -> QIcon:
    drawing = QSvgRenderer((FOLDER / f"{name}.svg").read_bytes().replace(b"currentColor", colour.name().encode()))
    icon = QIcon()
    for scale in (1, 2, 3):
        pixmap = QPixmap(SIDE * scale, SIDE * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            drawing.render(painter)
        icon.addPixmap(pixmap)
    return icon
