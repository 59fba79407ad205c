"""Where numba keeps compiled kernels."""

import hashlib
import os
import shutil
import sys
import time
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
COMPILED = ("lanes", "kernels", "deep", "backends", "scene")
STALE_SECONDS = 30 * 24 * 3600  # after which another version's kernels are deleted


def choose_kernel_cache() -> None:
    """Numba notices a change only in a kernel's own file, so the folder is named after all that kernels use.

    It keeps the kernels of each install and each Python apart, so they too have a folder and a warm-up each.
    """
    sources = sorted(path for folder in COMPILED for path in (PACKAGE / folder).glob("*.py"))
    parts = (bytes(PACKAGE), sys.version.encode(), *(path.read_bytes() for path in sources))
    digest = hashlib.sha256(b"".join(parts)).hexdigest()[:16]
    os.environ["NUMBA_CACHE_DIR"] = str(platformdirs.user_cache_path("fractalview") / "kernels" / digest)


def cache_folder() -> Path:
    return Path(os.environ["NUMBA_CACHE_DIR"])


def is_writable() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(cache_folder(), os.W_OK | os.X_OK)


def needs_warming() -> bool:
    return is_writable() and not _warm_mark().exists()


def mark_warm() -> None:
    _warm_mark().touch()
    for folder in cache_folder().parent.iterdir():
        if time.time() - folder.stat().st_mtime > STALE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _warm_mark() -> Path:
    return cache_folder() / "warm"
