"""The log of unexpected errors. It is written only when there is one."""

import os
import platform
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import platformdirs

from fractalview import __version__

MOST_BYTES = 2**20  # a longer log is set aside, in place of the one before


def log_path() -> Path:
    return platformdirs.user_log_path("fractalview") / "errors.log"


def log_error(error: BaseException, circumstances: str = "") -> str:
    """Returns one line for the user, which names the error and the log."""
    heading = f"{time.strftime('%Y-%m-%d %H:%M:%S')} fractalview {__version__}, Python {platform.python_version()}"
    parts = (f"== {heading}, {platform.platform()}", repr(sys.argv), "".join(traceback.format_exception(error)))
    entry = "\n".join((*parts, circumstances, "")).encode(errors="backslashreplace")
    summary = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    for write in (_append, _write_temporary):
        with suppress(OSError):
            return f"An unexpected error occurred ({summary}). The details are in {write(entry)}"
    return f"An unexpected error occurred ({summary}), and no log could be written."


def _append(entry: bytes) -> Path:
    path = log_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > MOST_BYTES:
        path.replace(path.with_stem("older-errors"))
    with path.open("ab") as file:
        file.write(entry)
    return path


def _write_temporary(entry: bytes) -> Path:
    descriptor, name = tempfile.mkstemp(".log", "fractalview-")
    with os.fdopen(descriptor, "wb") as file:
        file.write(entry)
    return Path(name)
