"""Saving the picture on show as a PNG, in the background."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QWidget

from fractalview.progress import Work
from fractalview.ui.canvas import Canvas
from fractalview.ui.dialogs import confirm, warn
from fractalview.ui.files.naming import ask_for_path
from fractalview.ui.job import Job
from fractalview.ui.picture import Request
from fractalview.ui.worker import Worker

if TYPE_CHECKING:
    from fractalview.engine import Renderer


class Saving(QObject):
    announced = Signal(str)

    def __init__(self, canvas: Canvas, worker: Worker, window: QWidget) -> None:
        super().__init__(window)
        self._canvas, self._window = canvas, window
        pictures = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))
        self._folder = pictures if pictures.is_dir() else Path.home()
        self.job = Job(worker, self)
        self.job.finished.connect(self._on_job_finished)
        self.job.failed.connect(self._on_job_failed)

    def save_as(self) -> None:
        if self.job.busy:
            self.announced.emit("The last picture is still being saved.")
        elif request := self._canvas.request:
            suggestion = self._folder / f"{request.scene.formula.name}.png"
            if path := ask_for_path(self._window, "Save picture", "PNG image", suggestion):
                self._folder = path.parent
                self.job.submit(partial(_export, replace(request, scene=self._canvas.as_shown(request.scene)), path))

    def may_abandon(self) -> bool:
        return not self.job.busy or confirm(self._window, "A picture is still being saved. Quit without it?")

    def _on_job_finished(self, path: Path) -> None:
        self.announced.emit(f"Saved {path}")

    def _on_job_failed(self, reason: str) -> None:
        warn(self._window, f"The picture was not saved.\n\n{reason}")


def _export(request: Request, path: Path, renderer: Renderer) -> Work[Path]:
    from fractalview.export.image import export_image

    yield from export_image(renderer, request.scene, request.size, path, request.backend)
    return path
