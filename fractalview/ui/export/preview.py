"""A small rendering of just what will be exported."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from fractalview.scene import Size
from fractalview.ui.canvas import Canvas
from fractalview.ui.worker import Worker


class Preview(QFrame):
    def __init__(self, worker: Worker, room: QSize) -> None:
        super().__init__()
        self.canvas = Canvas(worker, dissolves=False)
        self.setFixedSize(room)
        self.setObjectName("mount")
        self.setStyleSheet("#mount { background: #3a3c42 }")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.canvas, 0, 0, Qt.AlignmentFlag.AlignCenter)

    def take_shape(self, size: Size) -> None:
        """The width follows from a whole height, since the height is what the zoom fixes."""
        height = max(1, min(self.height(), self.width() * size.height // size.width))
        self.canvas.setFixedSize(max(1, min(self.width(), round(height * size.width / size.height))), height)


def framing_text(size: Size, window: Size) -> str:
    ratio = size.width * window.height / (size.height * window.width)
    if abs(ratio - 1) < 0.005:
        return "Just what the window shows."
    if ratio < 1:
        return f"The window's full height, and the middle {ratio:.0%} of its width."
    return f"The window's full height, and {ratio - 1:,.0%} more at the sides."
