"""A small second picture, with a caption."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout

from fractalview.ui.canvas import Canvas
from fractalview.ui.worker import Worker

ITERATIONS = 1000  # an automatic limit would climb, and lag, just where Julia sets are most interesting


class Inset(QFrame):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.canvas = Canvas(worker, dissolves=False)
        self.canvas.setFixedSize(280, 210)
        self.caption = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, margin=3)
        column = QVBoxLayout(self)
        column.setContentsMargins(1, 1, 1, 1)
        column.setSpacing(0)
        column.addWidget(self.canvas)
        column.addWidget(self.caption)
        self.setAutoFillBackground(True)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
