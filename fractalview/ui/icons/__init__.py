"""The program's icon, and line drawings for the toolbar in the theme's text colour."""

import itertools
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

FOLDER = Path(__file__).parent
SIDE = 18
OPACITIES = {QIcon.Mode.Normal: 1.0, QIcon.Mode.Disabled: 0.3}


def application_icon() -> QIcon:
    return QIcon(str(FOLDER / "fractalview.svg"))


def line_icon(name: str, colour: QColor) -> QIcon:
    drawing = QSvgRenderer((FOLDER / f"{name}.svg").read_bytes().replace(b"currentColor", colour.name().encode()))
    icon = QIcon()
    for scale, (mode, opacity) in itertools.product((1, 2, 3), OPACITIES.items()):
        pixmap = QPixmap(SIDE * scale, SIDE * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            drawing.render(painter)
        icon.addPixmap(pixmap, mode)
    return icon
