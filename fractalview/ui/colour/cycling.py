"""Turning the palette round and round."""

import time

from PySide6.QtCore import QObject, Qt, QTimer

from fractalview.ui.actions import add_action
from fractalview.ui.canvas import Canvas
from fractalview.ui.exploration import Exploration

LONGEST_STEP_SECONDS = 0.1


class Cycling(QObject):
    """A whole run is one entry in the history."""

    def __init__(self, exploration: Exploration, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._exploration, self._canvas = exploration, canvas
        self.speed = 0.1  # in turns a second
        self._stepped_at = 0.0
        self._ticks = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._ticks.timeout.connect(self._step)
        self.action = add_action(canvas, "Cycle the colours", ["Y"], lambda: None)
        self.action.setCheckable(True)
        self.action.toggled.connect(self._switch)

    def _switch(self, on: bool) -> None:
        if on:
            self._exploration.checkpoint()
            self._stepped_at = time.perf_counter()
            self._ticks.start(int(1000 / self._canvas.screen().refreshRate()))
        else:
            self._ticks.stop()

    def _step(self) -> None:
        if self._canvas.settled:  # each step would interrupt a picture that is still being computed
            before, self._stepped_at = self._stepped_at, time.perf_counter()
            self._exploration.cycle(self.speed * min(self._stepped_at - before, LONGEST_STEP_SECONDS))
