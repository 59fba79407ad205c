"""A clear sheet over a canvas, on which marks follow the plane."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QWidget

from fractalview.ui.canvas import Canvas

# A light line on a dark one shows on any palette.
PENS = (QPen(QColor(0, 0, 0, 210), 4), QPen(QColor("white"), 2))


class Sheet(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas = canvas
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(canvas.size())
        self.hide()
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.resize(self.canvas.size())
        return False
