"""An inset that shows the Julia set of the point under the cursor."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout

from fractalview.scene import Formula, Scene
from fractalview.ui.backend_choice import BackendChoice
from fractalview.ui.canvas import Canvas
from fractalview.ui.exploration import Exploration
from fractalview.ui.motion.navigation import Navigation
from fractalview.ui.worker import Worker

ITERATIONS = 1000  # an automatic limit would climb, and lag, just where the sets are most interesting


class JuliaPreview(QFrame):
    def __init__(
        self, exploration: Exploration, navigation: Navigation, backends: BackendChoice, worker: Worker
    ) -> None:
        super().__init__()
        self._exploration, self._navigation, self._backends = exploration, navigation, backends
        self._wanted = False
        self.canvas = Canvas(worker)
        self.canvas.setFixedSize(280, 210)
        self._caption = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, margin=3)
        column = QVBoxLayout(self)
        column.setContentsMargins(1, 1, 1, 1)
        column.setSpacing(0)
        column.addWidget(self.canvas)
        column.addWidget(self._caption)
        self.setAutoFillBackground(True)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        navigation.pointed.connect(self._follow)
        exploration.changed.connect(self._follow)

    def toggle(self) -> None:
        self._wanted = not self._wanted
        self._follow()

    def _follow(self) -> None:
        scene = self._exploration.scene
        shown = self._wanted and not scene.formula.julia
        if shown and (formula := self._exploration.julia_at(self._navigation.pointer)):
            home = Scene(formula.home, formula, ITERATIONS, replace(scene.colouring, counts=None))
            self.canvas.show_scene(home, self._backends.backend)
            self._caption.setText(seed_text(formula))
        self.setVisible(shown)


def seed_text(formula: Formula) -> str:
    assert formula.julia
    re, im = formula.julia
    return f"c = {re:.6f} {'-' if im < 0 else '+'} {im.copy_abs():.6f}i".replace("-", "\N{MINUS SIGN}")
