"""Choosing a size in pixels: a preset, a sheet of paper at some dpi, or any width and height."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QPageSize
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSpinBox, QToolButton, QWidget

from fractalview.export.kinds import MOST_DPI
from fractalview.scene import Size

CUSTOM = "Custom"
VIDEO_SIZES = {"Full HD": Size(1920, 1080), "4K": Size(3840, 2160), "8K": Size(7680, 4320)}
PAPERS = ("A5", "A4", "A3", "A2", "A1", "A0", "Letter", "Tabloid")
MOST_TYPED = 99_999_999  # past every format's limit, so that the refusal can say what that is


class SizeFields(QWidget):
    """It holds the width and the height. The dialog gives `preset` and `dpi` rows of their own."""

    changed = Signal()

    def __init__(self, sizes: dict[str, Size], papers: tuple[str, ...] = ()) -> None:
        super().__init__()
        self._sizes, self._papers = dict(sizes), papers
        self.preset, self.turn = QComboBox(maxVisibleItems=30), QToolButton()
        for group in filter(None, (sizes, papers)):
            self.preset.addItems(list(group))
            self.preset.insertSeparator(self.preset.count())
        self.preset.addItem(CUSTOM)
        self.across, self.down = _number("Width", MOST_TYPED), _number("Height", MOST_TYPED)
        self.dpi = _number("Dots an inch", MOST_DPI)
        self.dpi.setSuffix(" dpi")
        self.dpi.setValue(300)
        self.turn.setText("\N{RIGHTWARDS ARROW OVER LEFTWARDS ARROW}")
        self.turn.setToolTip("Swap the width and the height")
        self.turn.setAccessibleName(self.turn.toolTip())
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (self.across, QLabel("\N{MULTIPLICATION SIGN}"), self.down, self.turn):
            row.addWidget(part, isinstance(part, QSpinBox))
        self.preset.currentIndexChanged.connect(self._apply_preset)
        self.dpi.valueChanged.connect(self._apply_preset)
        self.across.valueChanged.connect(self._on_side_typed)
        self.down.valueChanged.connect(self._on_side_typed)
        self.turn.clicked.connect(self._turn)
        self._apply_preset()

    @property
    def chosen(self) -> Size:
        return Size(self.across.value(), self.down.value())

    @property
    def for_print(self) -> bool:
        return self.preset.currentText() not in self._sizes

    def revise(self, sizes: dict[str, Size]) -> None:
        """Give presets new sizes."""
        self._sizes |= sizes
        self._apply_preset()

    def _apply_preset(self) -> None:
        name, size = self.preset.currentText(), self.chosen
        if name in self._papers:
            inches = QPageSize(QPageSize.PageSizeId[name]).size(QPageSize.Unit.Millimeter) / 25.4
            short, long = (round(side * self.dpi.value()) for side in (inches.width(), inches.height()))
            size = Size(short, long) if size.width < size.height else Size(long, short)
        self._show(self._sizes.get(name, size))

    def _turn(self) -> None:
        self._show(Size(*self.chosen[::-1]))
        if self.preset.currentText() in self._sizes:
            self.preset.setCurrentText(CUSTOM)

    def _on_side_typed(self) -> None:
        with QSignalBlocker(self.preset):
            self.preset.setCurrentText(CUSTOM)
        self.changed.emit()

    def _show(self, size: Size) -> None:
        for field, side in zip((self.across, self.down), size, strict=True):
            with QSignalBlocker(field):
                field.setValue(side)
        self.changed.emit()


def _number(name: str, most: int) -> QSpinBox:
    field = QSpinBox(minimum=1, maximum=most)
    field.setAccessibleName(name)
    return field
