"""Moving the view with the mouse and the keyboard."""

import cmath
import math
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from fractalview.ui.actions import add_action
from fractalview.ui.canvas import Canvas
from fractalview.ui.exploration import Exploration
from fractalview.ui.motion.turning import turned

WHEEL_NOTCH = 120  # Qt's unit; a high-resolution wheel sends fractions of it
ZOOM_PER_NOTCH = math.sqrt(2)
ZOOM_PER_KEY = 2
HEIGHTS_PER_KEY = 0.1
DEGREES_PER_KEY = 15


class Navigation(QObject):
    pointed = Signal()

    def __init__(self, canvas: Canvas, exploration: Exploration) -> None:
        super().__init__(canvas)
        self._canvas, self._exploration = canvas, exploration
        self._cursor: QPointF | None = None
        canvas.setMouseTracking(True)
        canvas.setFocusPolicy(Qt.FocusPolicy.WheelFocus)
        canvas.setCursor(Qt.CursorShape.CrossCursor)
        canvas.installEventFilter(self)
        for key, direction in {"Left": -1, "Right": 1, "Up": 1j, "Down": -1j}.items():
            add_action(canvas, f"Pan {key.lower()}", [key], partial(self._pan, direction * HEIGHTS_PER_KEY))
        add_action(canvas, "Zoom in", ["+", "=", "PgUp"], partial(self._zoom, ZOOM_PER_KEY))
        add_action(canvas, "Zoom out", ["-", "PgDown"], partial(self._zoom, 1 / ZOOM_PER_KEY))
        add_action(canvas, "Turn anticlockwise", ["["], partial(self._turn, -DEGREES_PER_KEY))
        add_action(canvas, "Turn clockwise", ["]"], partial(self._turn, DEGREES_PER_KEY))

    @property
    def pointer(self) -> complex:
        """The offset under the cursor, or the middle when the cursor is elsewhere."""
        return 0j if self._cursor is None else self._canvas.offset_at(self._cursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._point(event.position())
            self._zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / WHEEL_NOTCH), self.pointer)
        elif isinstance(event, QMouseEvent):
            self._on_mouse(event)
        elif event.type() == QEvent.Type.Leave:
            self._point(None)
        return False

    def _on_mouse(self, event: QMouseEvent) -> None:
        before, now = self.pointer, self._canvas.offset_at(event.position())
        dragged = event.type() == QEvent.Type.MouseMove and self._cursor is not None
        if dragged and event.buttons() & Qt.MouseButton.LeftButton:
            self._pan(before - now)
        elif dragged and event.buttons() & Qt.MouseButton.RightButton:
            self._turn(math.degrees(cmath.phase(before * now.conjugate())))
        held = event.buttons() != Qt.MouseButton.NoButton
        self._canvas.setCursor(Qt.CursorShape.ClosedHandCursor if held else Qt.CursorShape.CrossCursor)
        self._point(event.position())

    def _point(self, cursor: QPointF | None) -> None:
        self._cursor = cursor
        self.pointed.emit()

    def _pan(self, offset: complex) -> None:
        self._exploration.move_to(self._exploration.view.centred_on(offset))

    def _zoom(self, factor: float, about: complex = 0j) -> None:
        self._exploration.move_to(self._exploration.view.zoomed(factor, about))

    def _turn(self, degrees: float) -> None:
        self._exploration.move_to(turned(self._exploration.view, degrees))
