import importlib
import os
from pathlib import Path

import pytest

from fractalview.backends import diagnosis
from fractalview.backends.kernel_files import KernelFiles, use_kernel_files


def test_every_cut_and_every_changed_byte_is_a_miss(tmp_path):
    files = KernelFiles(tmp_path, "function", None)
    files.save("key", b"machine code")
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    assert files.load("key") == b"machine code"
    for place in range(len(whole)):
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            path.write_bytes(content)
            assert files.load("key") is None


def test_a_kernel_is_found_only_by_its_own_key_and_source(tmp_path):
    files = KernelFiles(tmp_path, "function", "source")
    files.save("single", 32)
    files.save("double", 64)
    assert [files.load(key) for key in ("single", "double", "half")] == [32, 64, None]
    assert KernelFiles(tmp_path, "function", "edited source").load("single") is None
    first, second = tmp_path.iterdir()
    first.write_bytes(second.read_bytes())
    assert [files.load("single"), files.load("double")] in ([32, None], [None, 64])


def test_a_folder_that_cannot_be_made_is_a_miss(tmp_path):
    (tmp_path / "file").touch()
    files = KernelFiles(tmp_path / "file" / "folder", "function", None)
    files.save("key", 1)
    assert files.load("key") is None


def test_cuda_kernels_are_kept_in_the_same_way():
    pytest.importorskip("numba_cuda")
    from numba.cuda.dispatcher import CUDACache

    use_kernel_files(importlib.import_module("numba.cuda.core.caching"))
    cache = CUDACache(diagnosis.open_gpu)  # any function of the package
    assert isinstance(cache._cache_file, KernelFiles)
    assert Path(cache.cache_path).parent == Path(os.environ["NUMBA_CACHE_DIR"])
