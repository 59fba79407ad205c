"""One frame's time, stage by stage."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from fractalview.ui.controls.backend_switch import NO_TIME, duration
from fractalview.ui.speed.figures import COLOURS, NUMBERS, draw_bar, faded
from fractalview.ui.speed.log import PAINT, STAGES, Entry

NAMES = (*STAGES.values(), PAINT)
TIP = """Orbit and table: the reference orbit and its skips, made on the CPU and kept while they serve
Survey: a sample on the CPU, which settles the limit and the colour range
Set-up: choosing the method, and reserving and clearing memory
Kernel: iterating the pixels
Colour: from counts to colours, on the same processor
Copy: bringing the colours from the GPU
Paint: drawing them in the window"""


class Breakdown(QWidget):
    """Painted in one piece: a label for each figure would lay the panel out again at every frame."""

    def __init__(self) -> None:
        super().__init__()
        self.entry: Entry | None = None
        self.setFixedHeight(len(NAMES) * (self.fontMetrics().height() + 4))
        self.setToolTip(TIP)

    def show_entry(self, entry: Entry) -> None:
        self.entry = entry
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        entry, height = self.entry, self.height() / len(NAMES)
        left, right = (self.fontMetrics().horizontalAdvance(text) + 10 for text in ("Survey", "00.0 ms"))
        with QPainter(self) as painter:
            for index, name in enumerate(NAMES):
                row = QRectF(0, index * height, self.width(), height)
                track = QRectF(left, row.center().y() - 4, row.width() - left - right, 8)
                seconds = entry.parts.get(name) if entry else None
                painter.fillRect(track, faded(self.palette().windowText().color(), 0.07))
                painter.drawText(row, Qt.AlignmentFlag.AlignVCenter, name)
                painter.drawText(row, NUMBERS, duration(seconds) if seconds else NO_TIME)
                if entry and seconds:
                    draw_bar(painter, track, seconds / entry.seconds, COLOURS[entry.backend])
