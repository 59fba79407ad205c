"""The life of the process that shows the window."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from fractalview.kernel_cache import warm_up_in_background
from fractalview.scene import Scene
from fractalview.ui.desktop import WITHOUT_A_WINDOW
from fractalview.ui.icons import application_icon
from fractalview.ui.window import Window
from fractalview.ui.worker import Worker

SECONDS_TO_STOP = 0.4


def run(
    application: QApplication,
    scene: Scene | None,
    backend: str,
    hold_limit: bool,
    folder: Path,
    file: Path | None = None,
) -> int:
    worker = Worker()
    window = Window(scene, hold_limit, worker, backend, folder)
    if file:
        window.memory.note_recent(file)
    window.show()
    worker.start()
    warm_up = warm_up_in_background()
    status = application.exec()
    if warm_up:
        warm_up.kill()
        warm_up.wait()
    stopped = worker.stop(SECONDS_TO_STOP)
    if window.backends.refusal:
        raise window.backends.refusal
    if not stopped:
        _exit_now(status)  # a compile cannot be interrupted, and Python cannot safely shut down around one
    return status


def start_qt() -> QApplication:
    # Python would see Ctrl+C only at the next event.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # While the worker imports or compiles, the window waits this long each time it needs the GIL.
    sys.setswitchinterval(0.0005)
    qInstallMessageHandler(_on_start_up_message)
    application = QApplication(["fractalview"])
    qInstallMessageHandler(None)
    application.setDesktopFileName("fractalview")
    application.setWindowIcon(application_icon())
    return application


def _on_start_up_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind != QtMsgType.QtFatalMsg:
        print(message, file=sys.stderr)
        return
    print(f"Qt cannot open a window on this display. {WITHOUT_A_WINDOW}", file=sys.stderr)
    _exit_now(1)  # Qt aborts if this handler returns or raises


def _exit_now(status: int) -> NoReturn:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
