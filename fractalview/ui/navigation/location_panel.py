"""The centre and the zoom as text, at any length."""

from dataclasses import replace
from decimal import Decimal

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QFontDatabase, QKeyEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from fractalview.errors import SceneError
from fractalview.scene.decimals import parse_decimal
from fractalview.ui.state.exploration import Exploration
from fractalview.ui.widgets.labels import ErrorLabel
from fractalview.ui.widgets.refresh_timer import RefreshTimer

TITLES = {"re": "Re", "im": "Im", "zoom": "Zoom"}
DIGITS_A_LINE = 30
MOST_ZEROS = 10_000
PIECE = 300 * DIGITS_A_LINE  # characters; Qt takes a tenth of a second over a million


class LocationPanel(QWidget):
    done = Signal()

    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self._exploration = exploration
        self.fields = {name: NumberField(title) for name, title in TITLES.items()}
        self.fields["zoom"].setFixedHeight(self.fontMetrics().height() + 16)
        self.error = ErrorLabel()
        self.go, self.revert = QPushButton("Go"), QPushButton("Revert")
        self.go.clicked.connect(self._go)
        self.revert.clicked.connect(self._revert)
        column, buttons = QVBoxLayout(self), QHBoxLayout()
        for field in self.fields.values():
            column.addWidget(field.caption)
            column.addWidget(field)
            field.entered.connect(self._go)
            field.abandoned.connect(self._revert)
            field.modificationChanged.connect(self._enable_buttons)
        buttons.addWidget(self.revert)
        buttons.addWidget(self.go)
        column.addWidget(self.error)
        column.addLayout(buttons)
        RefreshTimer(self, exploration.changed, self._show_view)
        self._revert()

    def _show_view(self) -> None:
        """What is being typed is left alone."""
        for name, field in self.fields.items():
            if not field.edited:
                field.show_number(getattr(self._exploration.view, name))

    def _go(self) -> None:
        edited = {name: field.toPlainText() for name, field in self.fields.items() if field.edited}
        try:
            numbers = {name: parse_decimal(text, name) for name, text in edited.items()}
            self._exploration.move_to(replace(self._exploration.view, **numbers))  # type: ignore[arg-type]
        except SceneError as error:
            self.error.show_error(error)
        else:
            self._revert()

    def _revert(self) -> None:
        for field in self.fields.values():
            field.document().setModified(False)
            field.moveCursor(QTextCursor.MoveOperation.Start)
        self.error.hide()
        self._show_view()
        self._enable_buttons()
        self.done.emit()

    def _enable_buttons(self) -> None:
        for button in (self.go, self.revert):
            button.setEnabled(any(field.edited for field in self.fields.values()))


class NumberField(QPlainTextEdit):
    """It holds a long number in short lines, of which Qt lays out only those in sight. A copy has no breaks.

    A very long number arrives a piece at a time, unless the field has the focus and could be copied or edited.
    """

    entered = Signal()
    abandoned = Signal()

    def __init__(self, title: str) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(title)
        self._title, self.caption = title, QLabel(title)
        self._text, self._written = "", 0  # what to show, and how many of its characters are in place
        self._writing = QTimer(self)
        self._writing.timeout.connect(self._write_piece)
        self.textChanged.connect(self._on_text_changed)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.setMinimumSize(
            self.fontMetrics().horizontalAdvance("0" * DIGITS_A_LINE) + 30, 2 * self.fontMetrics().height()
        )

    @property
    def edited(self) -> bool:
        return self.document().isModified()

    def show_number(self, number: Decimal) -> None:
        text = f"{number:g}".replace("+", "")
        mantissa, _, exponent = text.partition("e")
        digits = len(mantissa.replace(".", "").lstrip("-0"))
        if exponent and digits > DIGITS_A_LINE and abs(number.adjusted()) < MOST_ZEROS:
            text = f"{number:f}"  # an exponent at the end of a long number would be out of sight
        if text != (shown := self._text[: self._written]) or self._writing.isActive():
            # A move changes only the last digits.
            starts = range(0, min(len(text), len(shown)), PIECE)
            differing = (at for at in starts if text[at : at + PIECE] != shown[at : at + PIECE])
            self._text, self._written = text, next(differing, max(starts, default=0))
            self._writing.start()
            self._write_piece()
        if self.hasFocus():
            self._write_rest()
        self.caption.setText(f"{self._title} ({digits:,} digits)" if digits > DIGITS_A_LINE else self._title)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._write_rest()
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.abandoned.emit()
        else:
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(_in_lines(source.text()))

    def createMimeDataFromSelection(self) -> QMimeData:
        data = super().createMimeDataFromSelection()
        number = "".join(data.text().split())
        data.clear()  # of the rich forms, which keep the breaks
        data.setText(number)
        return data

    def _write_rest(self) -> None:
        while self._writing.isActive():
            self._write_piece()

    def _write_piece(self) -> None:
        """Remove a piece of the old number from the end, and once that is gone, add one of the new."""
        written, cursor, end = self._written, QTextCursor(self.document()), self.document().characterCount() - 1
        place = max(0, written + written // DIGITS_A_LINE - 1)  # with the line breaks, but for the last
        cursor.setPosition(max(place, end - 2 * PIECE))
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        piece = self._text[written : written + PIECE] if cursor.anchor() == place else ""
        self.setUndoRedoEnabled(False)
        cursor.insertText(("\n" if written and piece else "") + _in_lines(piece))
        self.setUndoRedoEnabled(True)
        self.document().setModified(False)
        if piece and not written:
            self.moveCursor(QTextCursor.MoveOperation.Start)
        self._written = written + len(piece)
        if self._written == len(self._text):
            self._writing.stop()

    def _on_text_changed(self) -> None:
        self._written = 0


def _in_lines(text: str) -> str:
    text = "".join(text.split())
    return "\n".join(text[start : start + DIGITS_A_LINE] for start in range(0, len(text), DIGITS_A_LINE))
