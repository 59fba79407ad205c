"""The files of the kernel cache. No trouble with them costs more than a compile.

Numba's own files would not do. It fails on one that is damaged or cannot be written, it runs damaged machine code,
and two processes that update one index can leave it naming the wrong kernel.
"""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.serialize import dumps

from fractalview.atomic import replacing
from fractalview.errors import FractalviewError
from fractalview.kernel_cache import PACKAGE

CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelFiles:
    """In place of numba's `IndexDataCacheFile`: a file for each kernel, which begins with its checksum. No index."""

    def __init__(self, cache_path: str, filename_base: str, source_stamp: object) -> None:
        self._folder, self._function, self._stamp = Path(cache_path), filename_base, source_stamp

    def load(self, key: object) -> Any:
        """None unless the kernel is there, whole and fresh."""
        path = self._path(key)
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum, pickled = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
        return pickle.loads(pickled) if checksum == self._checksum(path, pickled) else None

    def save(self, key: object, kernel: object) -> None:
        path, pickled = self._path(key), dumps(kernel)
        with suppress(OSError, FractalviewError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(self._checksum(path, pickled) + pickled)

    def flush(self) -> None:
        for path in self._folder.glob(f"{self._function}.*.kernel"):
            path.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr((numba.__version__, key)).encode()).hexdigest()[:16]
        return self._folder / f"{self._function}.{digest}.kernel"

    def _checksum(self, path: Path, pickled: bytes) -> bytes:
        return hashlib.sha256(repr((path.name, self._stamp)).encode() + pickled).digest()


def use_kernel_files(caching: Any) -> None:
    """For functions decorated from now on. `caching` is numba's module of that name, or numba-cuda's copy of it."""
    if caching.IndexDataCacheFile is KernelFiles:
        return

    class Locator(caching.CacheImpl._locator_classes[0]):  # the one that reads NUMBA_CACHE_DIR
        @classmethod
        def from_function(cls, function: object, source: str) -> Any:
            return super().from_function(function, source) if Path(source).is_relative_to(PACKAGE) else None

        def ensure_cache_path(self) -> None:
            """Numba would turn to other folders, where kernels go stale, and fail if it could write to none."""

        def get_source_stamp(self) -> None:
            """The folder's name stands for the sources. In a frozen build, numba would hash the whole launcher."""

    caching.IndexDataCacheFile = KernelFiles
    caching.CacheImpl._locator_classes.insert(0, Locator)
