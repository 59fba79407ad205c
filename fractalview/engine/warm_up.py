"""Filling the kernel cache ahead of need.

A first deep view compiles for some seconds, under a lock and partly under the GIL. So a child process does it.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import psutil

from fractalview.engine import Processors, Refiner
from fractalview.scene import Scene, Size, View

STALE_SECONDS = 30 * 24 * 3600  # after which another version's kernels are deleted


def _mark() -> Path:
    return Path(os.environ["NUMBA_CACHE_DIR"], "warm")


def warm_up_in_background() -> subprocess.Popen[bytes] | None:
    """The child, for the caller to end when it leaves; None if the cache is warm already."""
    if _mark().exists():
        return None
    return subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def warm_up() -> None:
    with closing(Processors(threads=1)) as processors:
        for zoom in ("1e20", "1e4"):
            scene = Scene(View(Decimal(0), Decimal(1), Decimal(zoom)))
            for backend in ("cpu", "auto"):
                for _ in Refiner(processors).refine(scene, Size(16, 16), backend):
                    pass
    _mark().touch()
    for folder in _mark().parents[1].iterdir():
        if time.time() - folder.stat().st_mtime > STALE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
    warm_up()
