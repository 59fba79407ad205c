"""Where numba keeps compiled kernels."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
COMPILED = ("lanes", "kernels", "deep", "backends", "scene")
STALE_SECONDS = 30 * 24 * 3600  # after which another version's kernels are deleted


def choose_kernel_cache() -> None:
    """Numba notices a change only in a kernel's own file, so the folder is named after all that kernels use."""
    sources = sorted(path for folder in COMPILED for path in (PACKAGE / folder).glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    os.environ["NUMBA_CACHE_DIR"] = str(platformdirs.user_cache_path("fractalview") / "kernels" / digest)


def warm_up_in_background() -> subprocess.Popen[bytes] | None:
    """Start a child that compiles what zooming will need, unless one already has. The caller must end it."""
    if _warm_mark().exists():
        return None
    command = [sys.executable, "-m", "fractalview.engine.warm_up"]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def mark_warm() -> None:
    _warm_mark().touch()
    for folder in _warm_mark().parents[1].iterdir():
        if time.time() - folder.stat().st_mtime > STALE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _warm_mark() -> Path:
    return Path(os.environ["NUMBA_CACHE_DIR"], "warm")
