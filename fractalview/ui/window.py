"""The main window: it puts the parts together."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QGridLayout, QMainWindow

from fractalview.ui.actions import add_action
from fractalview.ui.backend_choice import BackendChoice
from fractalview.ui.canvas import Canvas
from fractalview.ui.controls.backend_switch import BackendSwitch
from fractalview.ui.controls.formula import FormulaControls
from fractalview.ui.controls.limit import LimitControls
from fractalview.ui.controls.orientation import OrientationControls
from fractalview.ui.controls.palette import PaletteChooser
from fractalview.ui.controls.toolbar import Toolbar
from fractalview.ui.exploration import Exploration
from fractalview.ui.files.saving import Saving
from fractalview.ui.motion.navigation import Navigation
from fractalview.ui.overlays.activity import Activity
from fractalview.ui.overlays.julia_preview import JuliaPreview, seed_text
from fractalview.ui.status_bar import StatusBar
from fractalview.ui.worker import Worker

FIRST_SIZE = QSize(1200, 800)


class Window(QMainWindow):
    def __init__(self, exploration: Exploration, worker: Worker, backend: str) -> None:
        super().__init__()
        self.exploration = exploration
        self.backends = BackendChoice(worker, backend, self)
        self.canvas = Canvas(worker)
        self.navigation = Navigation(self.canvas, exploration)
        self.preview = JuliaPreview(exploration, self.navigation, self.backends, worker)
        self.saving = Saving(self.canvas, worker, self)
        self.activity = Activity()
        self.status = StatusBar(self.canvas, self.backends)
        self._add_toolbar(worker)
        self._lay_out()
        self._connect()
        self._show_scene()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.saving.may_abandon())

    def _add_toolbar(self, worker: Worker) -> None:
        exploration, canvas, toolbar = self.exploration, self.canvas, Toolbar(self.canvas)
        toolbar.add_button("Home", "Home", exploration.go_home, "home", "Show the whole set")
        toolbar.add_button("Save as PNG", "Ctrl+S", self.saving.save_as, "save")
        toolbar.addSeparator()
        self.formula = FormulaControls(toolbar, exploration, self.navigation, self.preview)
        toolbar.addSeparator()
        self.limit = LimitControls(toolbar, exploration, canvas)
        toolbar.addSeparator()
        self.palettes = PaletteChooser(exploration, canvas)
        toolbar.add_field(self.palettes, "Palette", "Palette (C for the next)")
        toolbar.addSeparator()
        self.orientation = OrientationControls(toolbar, exploration, canvas, worker)
        self.addToolBar(toolbar)
        # On a bar of its own, which a narrow window does not fold away.
        self.switch, end_bar = BackendSwitch(self.backends, canvas), Toolbar(canvas)
        end_bar.addWidget(self.switch)
        self.addToolBar(end_bar)
        add_action(self, "Quit", ["Ctrl+Q", "Ctrl+W"], self.close)

    def _lay_out(self) -> None:
        overlays = QGridLayout(self.canvas)
        overlays.setSizeConstraint(QGridLayout.SizeConstraint.SetNoConstraint)
        overlays.addWidget(self.preview, 0, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        overlays.addWidget(self.activity, 0, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter)
        self.canvas.setMinimumSize(160, 120)
        self.setCentralWidget(self.canvas)
        self.setStatusBar(self.status)
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.94))
        self.canvas.setFocus()

    def _connect(self) -> None:
        self.exploration.changed.connect(self._show_scene)
        self.backends.changed.connect(self._on_backends_changed)
        self.canvas.job.finished.connect(self.backends.notice_fallback)
        # The probe waits for the first picture, unless that is slow enough to be worth a GPU.
        self.canvas.painted.connect(self.backends.look_for_gpu)
        self.activity.heavy.connect(self.backends.look_for_gpu)
        self.activity.watch(self.backends.job, "Looking for a GPU")
        self.activity.watch(self.saving.job, "Saving")
        self.activity.watch(self.orientation.unskewing, "Unskewing")
        self.activity.watch(self.canvas.job)
        self.activity.watch(self.preview.canvas.job, "Julia preview")
        for job in (self.backends.job, self.orientation.unskewing, self.preview.canvas.job):
            job.failed.connect(self.status.announce)
        self.saving.announced.connect(self.status.announce)
        self.limit.box.rejected.connect(self.status.announce)

    def _show_scene(self) -> None:
        scene = self.exploration.scene
        formula = scene.formula
        name = formula.family.title + (f" of power {formula.power}" if formula.power != 2 else "")
        self.setWindowTitle(f"{name}{f', Julia set at {seed_text(formula)}' if formula.julia else ''} - Fractalview")
        if self.backends.ready:
            self.canvas.show_scene(scene, self.backends.backend)

    def _on_backends_changed(self) -> None:
        if self.backends.refusal:
            self.close()
        else:
            self._show_scene()
