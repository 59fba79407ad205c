import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from fractalview.scene import Scene
from fractalview.ui.exploration import Exploration
from fractalview.ui.window import Window
from fractalview.ui.worker import Worker

PATIENCE_MS = 120_000  # kernels compile on first use


class User:
    """Works a window through the events that a mouse and a keyboard send."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.canvas = qtbot, window, window.canvas

    @property
    def scene(self):
        return self.window.exploration.scene

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def frame(self):
        """The frame for the present scene, once it is there."""
        self.wait_until(lambda: self.canvas.settled)
        return self.canvas.picture.frame

    def screen(self):
        """What the canvas paints now, as rows of B, G, R, 255."""
        image = self.canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)

    def point_under(self, x, y):
        return self.scene.view.point_at(self.canvas.offset_at(QPointF(x, y)))

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.canvas, key, modifier)

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def hover(self, x, y, held=Qt.MouseButton.NoButton):
        place, nothing = QPointF(x, y), Qt.KeyboardModifier.NoModifier
        event = QMouseEvent(QEvent.Type.MouseMove, place, place, Qt.MouseButton.NoButton, held, nothing)
        QApplication.sendEvent(self.canvas, event)

    def drag(self, start, end, button=Qt.MouseButton.LeftButton):
        self.qtbot.mousePress(self.canvas, button, pos=QPoint(*start))
        self.hover(*end, held=button)
        self.qtbot.mouseRelease(self.canvas, button, pos=QPoint(*end))

    def scroll(self, x, y, angle=120):
        place, plain = QPointF(x, y), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        event = QWheelEvent(place, place, QPoint(), QPoint(0, angle), *plain, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(self.canvas, event)


@pytest.fixture
def worker(qapp):
    worker = Worker()
    worker.start()
    yield worker
    worker.stop()


@pytest.fixture
def open_window(qtbot, worker):
    windows = []

    def open_window(scene=None, backend="cpu", hold_limit=False):
        window = Window(Exploration(scene or Scene(), hold_limit), worker, backend)
        windows.append(window)
        window.canvas.setFixedSize(240, 160)
        window.resize(1200, 220)
        with qtbot.waitActive(window):
            window.show()
        return User(qtbot, window)

    yield open_window
    worker.stop()
    for window in windows:
        window.hide()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(open_window):
    """At a window that shows the home view."""
    user = open_window()
    user.frame()
    return user
