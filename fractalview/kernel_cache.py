"""Where numba keeps compiled kernels. This must run before numba is imported."""

import hashlib
import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
COMPILED = ("lanes", "kernels", "deep", "backends", "scene")


def choose_kernel_cache() -> None:
    """Numba notices a change only in a kernel's own file, so the folder is named after all that kernels use."""
    sources = sorted(path for folder in COMPILED for path in (PACKAGE / folder).glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    os.environ["NUMBA_CACHE_DIR"] = str(platformdirs.user_cache_path("fractalview") / "kernels" / digest)
