"""The life of the process that shows the window."""

import gc
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QMessageLogContext, QSocketNotifier, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from fractalview.kernel_cache import PACKAGE, needs_warming
from fractalview.scene import Scene
from fractalview.signals import stop_signals
from fractalview.ui.app.desktop import WITHOUT_A_WINDOW
from fractalview.ui.app.error_dialog import ErrorDialog, remember_view
from fractalview.ui.app.window import Window
from fractalview.ui.icons import application_icon
from fractalview.ui.rendering.worker import Worker

GC_THRESHOLDS = 1000, 4, 3  # a full collection then comes after some 20,000 new objects
SECONDS_TO_STOP = 0.4
SECONDS_TO_CLEAN_UP = 30  # with the window already gone; an export may first have to finish a compile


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
    if file and scene:
        window.user_data.note_recent(file)
    elif file:
        QTimer.singleShot(0, window, partial(window.locations.take, file))
    worker.on_bug = ErrorDialog(window).report
    window.show()
    worker.start()
    with _warming_up(), _quitting_on_signals(window):
        status = application.exec()
    exporting = window.exports.picture.job.busy or window.exports.video.job.busy
    stopped = worker.stop(SECONDS_TO_CLEAN_UP if exporting else SECONDS_TO_STOP)
    if window.backends.refusal:
        raise window.backends.refusal
    if not stopped:
        _exit_now(status)  # a compile cannot be interrupted, and Python cannot safely shut down around one
    return status


def start_qt() -> QApplication:
    if isinstance(started := QApplication.instance(), QApplication):
        return started
    # Python would see Ctrl+C only at the next event.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # While the worker imports or compiles, the window waits this long each time it needs the GIL.
    sys.setswitchinterval(0.0005)
    _keep_collections_short()
    qInstallMessageHandler(_on_start_up_message)
    application = QApplication(["fractalview"])
    qInstallMessageHandler(None)
    application.setDesktopFileName("fractalview")
    application.setWindowIcon(application_icon())
    return application


def _keep_collections_short() -> None:
    """A collection holds the GIL, for 0.2 s once numba has compiled. So what outlives a full one is left out after."""

    def freeze_survivors(phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] == 2:
            gc.freeze()

    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    gc.callbacks.append(freeze_survivors)


@contextmanager
def _warming_up() -> Iterator[None]:
    """Meanwhile a child compiles what zooming will need, unless one already has."""
    if not needs_warming():
        yield
        return
    command = [sys.executable, *([] if getattr(sys, "frozen", False) else ["-m", "fractalview"]), "warm-up"]
    quiet = subprocess.DEVNULL
    # `-m` imports from the working folder first, which must not be one of the user's.
    with subprocess.Popen(command, cwd=PACKAGE.parent, stdin=quiet, stdout=quiet, stderr=quiet) as child:
        try:
            yield
        finally:
            child.kill()


@contextmanager
def _quitting_on_signals(window: Window) -> Iterator[None]:
    """Ctrl+C and `kill` keep the view and remove unfinished files, without asking. A second signal ends the process."""

    def quit_window(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        remember_view(window)
        QApplication.exit(128 + number)

    # Python handles a signal only when it next runs, so the signal must wake Qt's loop.
    listener, sender = socket.socketpair()
    sender.setblocking(False)
    notifier = QSocketNotifier(listener.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(lambda: listener.recv(1))
    signal.set_wakeup_fd(sender.fileno())
    before = {number: signal.signal(number, quit_window) for number in stop_signals()}
    with listener, sender:
        yield
        notifier.setEnabled(False)
        signal.set_wakeup_fd(-1)
    for number, handler in before.items():
        signal.signal(number, handler)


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
