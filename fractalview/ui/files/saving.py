"""Saving the picture on show as a PNG, in the background."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from fractalview.progress import Work
from fractalview.ui.canvas import Canvas
from fractalview.ui.job import Job
from fractalview.ui.picture import Request
from fractalview.ui.worker import Worker

if TYPE_CHECKING:
    from fractalview.engine import Renderer

Button = QMessageBox.StandardButton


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
        elif self._canvas.request and (path := self._ask_for_path(self._canvas.request.scene.formula.name)):
            self._folder = path.parent
            self.job.submit(partial(_export, self._as_shown(self._canvas.request), path))

    def may_abandon(self) -> bool:
        return not self.job.busy or self._confirm("A picture is still being saved. Quit without it?")

    def _as_shown(self, request: Request) -> Request:
        """With the limit and colour range that the screen has, so that the file matches it."""
        picture = self._canvas.picture
        return replace(request, scene=picture.frame.scene) if picture and picture.shows(request) else request

    def _ask_for_path(self, stem: str) -> Path | None:
        suggestion = self._folder / f"{stem}.png"
        while True:
            # The dialog's own question would be about the name as typed, before it has its extension.
            options = QFileDialog.Option.DontConfirmOverwrite
            name, _ = QFileDialog.getSaveFileName(
                self._window, "Save as PNG", str(suggestion), "PNG image (*.png)", options=options
            )
            if not name:
                return None
            suggestion = Path(name if name.lower().endswith(".png") else f"{name}.png")
            if not os.path.lexists(suggestion) or self._confirm(f"{suggestion.name} already exists. Replace it?"):
                return suggestion

    def _confirm(self, question: str) -> bool:
        return self._tell(QMessageBox.Icon.Question, question, Button.Yes | Button.No) == Button.Yes

    def _tell(self, icon: QMessageBox.Icon, text: str, buttons: QMessageBox.StandardButton) -> int:
        box = QMessageBox(icon, "Fractalview", text, buttons, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(Button.No)
        answer = box.exec()
        box.deleteLater()
        return answer

    def _on_job_finished(self, path: Path) -> None:
        self.announced.emit(f"Saved {path}")

    def _on_job_failed(self, reason: str) -> None:
        self._tell(QMessageBox.Icon.Warning, f"The picture was not saved.\n\n{reason}", Button.Ok)


def _export(request: Request, path: Path, renderer: Renderer) -> Work[Path]:
    from fractalview.export import export_image

    yield from export_image(renderer, request.scene, request.size, path, request.backend)
    return path
