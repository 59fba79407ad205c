"""Commands with a key, which their tooltip names."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget


def add_action(widget: QWidget, text: str, keys: list[str], command: Callable[[], object], tip: str = "") -> QAction:
    action = QAction(text, widget)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setToolTip(f"{tip or text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    action.triggered.connect(lambda: command())
    widget.addAction(action)
    return action
