"""Keeping the colour range as it is while the view moves."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLabel

from fractalview.ui.actions import add_action
from fractalview.ui.canvas import Canvas
from fractalview.ui.exploration import Exploration


class RangeLock(QObject):
    def __init__(self, exploration: Exploration, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._exploration, self._canvas = exploration, canvas
        self.action = add_action(canvas, "Lock the colour range", ["L"], self._toggle)
        self.action.setCheckable(True)
        self.notice = QLabel(indent=8)
        self.notice.setToolTip("L lets the colours follow the view again.")
        exploration.changed.connect(self._show)
        self._show()

    def _toggle(self) -> None:
        exploration, picture = self._exploration, self._canvas.picture
        shown = exploration.scene.colouring.counts or (picture.frame.scene.colouring.counts if picture else None)
        exploration.set_range(None if exploration.lock_range else shown)
        self._show()

    def _show(self) -> None:
        self.action.setChecked(self._exploration.lock_range)
        self.notice.setText("Colour range locked" if self._exploration.lock_range else "")
