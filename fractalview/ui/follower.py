"""Keeping a panel up to date without holding up the picture."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer, SignalInstance
from PySide6.QtWidgets import QWidget


class Follower(QTimer):
    """Calls `update` when the panel comes into sight, and while it is there, soon after each burst of `changed`."""

    def __init__(
        self, panel: QWidget, changed: SignalInstance, update: Callable[[], None], delay_ms: int = 100
    ) -> None:
        super().__init__(panel, singleShot=True, interval=delay_ms)
        self._panel, self._update = panel, update
        self.timeout.connect(update)
        changed.connect(self._on_changed)
        panel.installEventFilter(self)

    def eventFilter(self, panel: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._update()
        return False

    def _on_changed(self) -> None:
        if self._panel.isVisible() and not self.isActive():
            self.start()
