"""Questions and warnings. They quote names and errors, so their text is always plain."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def confirm(parent: QWidget, question: str) -> bool:
    return _tell(parent, QMessageBox.Icon.Question, question, Button.Yes | Button.No) == Button.Yes


def warn(parent: QWidget, text: str) -> None:
    _tell(parent, QMessageBox.Icon.Warning, text, Button.Ok)


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Tooltips have no plain mode."""
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>"


def _tell(parent: QWidget, icon: QMessageBox.Icon, text: str, buttons: QMessageBox.StandardButton) -> int:
    box = QMessageBox(icon, "Fractalview", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(Button.No)
    answer = box.exec()
    box.deleteLater()
    return answer
