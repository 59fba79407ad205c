"""The CPU and GPU buttons, each with its time for the picture on show."""

from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from fractalview.ui.actions import add_action
from fractalview.ui.backend_choice import BackendChoice
from fractalview.ui.canvas import Canvas
from fractalview.ui.picture import Picture

# Compiling happens once, and the orbit and its table are shared between the processors.
TIMED_STAGES = ("limit", "pixels", "colour")
NO_TIME = "\N{EN DASH}"


class BackendSwitch(QWidget):
    def __init__(self, choice: BackendChoice, canvas: Canvas) -> None:
        super().__init__()
        self._choice, self._canvas = choice, canvas
        self._pictures: dict[str, Picture] = {}
        self.buttons = {"cpu": QToolButton(), "gpu": QToolButton()}
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addStretch()
        for button in self.buttons.values():
            button.setCheckable(True)
            button.setFixedWidth(self.fontMetrics().horizontalAdvance("GPU  (00.0 ms)") + 14)
            row.addWidget(button)
        self.buttons["cpu"].clicked.connect(lambda: choice.choose(gpu=False))
        self.buttons["gpu"].clicked.connect(lambda: choice.choose(gpu=True))
        self.buttons["cpu"].setToolTip("Render on the CPU (G switches)")
        add_action(canvas, "Switch between CPU and GPU", ["G"], choice.toggle)
        choice.changed.connect(self._show_choice)
        canvas.changed.connect(self._show_times)
        self._show_choice()
        self._show_times()

    def _show_choice(self) -> None:
        choice, gpu = self._choice, self.buttons["gpu"]
        self.buttons["cpu"].setChecked(not choice.on_gpu)
        gpu.setChecked(choice.on_gpu)
        gpu.setEnabled(not choice.gpu_error)
        gpu.setToolTip(str(choice.gpu_error or f"Render on the {choice.gpu_name or 'GPU'} (G switches)"))

    def _show_times(self) -> None:
        """A time from another view is never shown beside a current one. Alone, it stays, in brackets."""
        latest, request = self._canvas.picture, self._canvas.request
        current = latest and request and latest.shows(request)
        if latest:
            self._pictures = {
                name: old for name, old in self._pictures.items() if current and old.shows(latest.request)
            }
            self._pictures[latest.frame.backend] = latest
        for name, button in self.buttons.items():
            time = NO_TIME
            if name in self._pictures:
                time = duration(sum(self._pictures[name].frame.seconds[stage] for stage in TIMED_STAGES))
                time = time if current else f"({time})"
            button.setText(f"{name.upper()}  {time}")


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.{1 if seconds < 99.95 else 0}f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.09995 else 0}f} ms"
