"""The status bar: which processor is drawing and why, what is wrong with the picture, and how deep it is."""

from PySide6.QtCore import QDeadlineTimer
from PySide6.QtWidgets import QLabel, QStatusBar

from fractalview.errors import NoGpuError
from fractalview.ui.rendering.backend_choice import BackendChoice
from fractalview.ui.rendering.canvas import Canvas
from fractalview.ui.rendering.picture import Picture
from fractalview.ui.widgets.dialogs import plain_tip
from fractalview.ui.widgets.formatting import zoom_text
from fractalview.ui.widgets.labels import ElidedLabel
from fractalview.ui.widgets.refresh_timer import RefreshTimer

MESSAGE_MS = 6000
MANY_PIXELS = 0.01
STOPPED = "Stopped. F5 draws the picture again."


class StatusBar(QStatusBar):
    def __init__(self, canvas: Canvas, backends: BackendChoice) -> None:
        super().__init__()
        self._canvas, self._backends = canvas, backends
        self.notice, self.limit_notice, self.place = ElidedLabel(), QLabel(indent=8), QLabel(indent=8)
        self.smoothing = QLabel(indent=8)
        self.limit_notice.setToolTip("They are drawn as interior, but may be outside the set. I doubles the limit.")
        self._lasting, self._seen = "", QDeadlineTimer()
        self._no_gpu_seen: QDeadlineTimer | None = None
        self.setSizeGripEnabled(False)
        self.setContentsMargins(4, 0, 6, 0)
        self.addWidget(self.notice, 1)
        self.addPermanentWidget(self.smoothing)
        self.addPermanentWidget(self.limit_notice)
        self.addPermanentWidget(self.place)
        canvas.changed.connect(self._on_canvas_changed)
        canvas.changed.connect(self._show_smoothing)
        canvas.resumed.connect(self._show_smoothing)
        canvas.job.idle.connect(self._show_smoothing)
        canvas.job.started.connect(self._forget_message)
        canvas.job.failed.connect(self._show_notice)
        backends.changed.connect(self._on_canvas_changed)
        RefreshTimer(self, canvas.changed, self._show_zoom)  # a label's new text lays out the whole window again

    def announce(self, message: str) -> None:
        self.showMessage(message, MESSAGE_MS)

    def announce_until_seen(self, message: str) -> None:
        """The user may be away, so after the usual time it still waits for the picture to change."""
        self._lasting, self._seen = message, QDeadlineTimer(MESSAGE_MS)
        self.showMessage(message)

    def _forget_message(self) -> None:
        if self.currentMessage() == STOPPED or (self.currentMessage() == self._lasting and self._seen.hasExpired()):
            self.clearMessage()

    def _on_canvas_changed(self) -> None:
        picture = self._canvas.picture
        self._show_notice(self._processor_notice())
        self.limit_notice.setText(_limit_notice(picture) if picture else "")

    def _show_zoom(self) -> None:
        if request := self._canvas.request:
            self.place.setText(f"Zoom {zoom_text(request.scene.view.zoom)}")

    def _processor_notice(self) -> str:
        backends, picture = self._backends, self._canvas.picture
        if isinstance(backends.gpu_error, NoGpuError):  # which is no fault, so it is said once and then dropped
            self._no_gpu_seen = self._no_gpu_seen or QDeadlineTimer(MESSAGE_MS)
            if self._no_gpu_seen.hasExpired():
                return "Using the CPU."
        if backends.gpu_error:
            return f"Using the CPU. {backends.gpu_error}"
        if not (backends.gpu and backends.on_gpu):
            return "Using the CPU."
        if picture and picture.why_cpu and picture.request.backend == backends.backend:
            return f"The CPU drew this. {picture.why_cpu.reason}"
        return f"Using the {backends.gpu.name}."

    def _show_smoothing(self) -> None:
        picture, under_way = self._canvas.picture, self._canvas.smoothing and not self._canvas.job.paused
        self.smoothing.setText(f"Anti-aliasing: {picture.frame.samples}x…" if picture and under_way else "")

    def _show_notice(self, text: str) -> None:
        if text != self.notice.text():
            self.notice.setText(text)
            self.notice.setToolTip(plain_tip(text))


def _limit_notice(picture: Picture) -> str:
    if picture.frame.provisional:
        return "Still resolving…"
    if picture.frame.undecided <= MANY_PIXELS:
        return ""
    if picture.request.scene.iterations is None:
        return f"{picture.frame.undecided:.0%} of the pixels stay undecided"
    return f"\N{WARNING SIGN} {picture.frame.undecided:.0%} of the pixels hit the iteration limit"
