import os
import re
import shutil
import subprocess
import sys
from unittest import mock

import pytest
from imports import import_path

from fractalview import kernel_cache
from fractalview.kernel_cache import KERNEL_SOURCES, PACKAGE
from fractalview.kernels.image.yuv import LUMA

KERNEL = """
import ctypes
from numba import types
from fractalview.jit import compile_for_cpu
from fractalview.{} import ANSWER

def write(into):
    into[0] = ANSWER

kernel, found = compile_for_cpu(write, (types.CPointer(types.int64),), cache=True), ctypes.c_int64()
kernel.ctypes(ctypes.byref(found))
"""
ASK = "from fractalview.deep.asking import found, kernel; print(found.value, kernel.cache_hits)"
CALLER = """
import os, sys

def numba_state():
    from numba import config
    from numba.core import caching
    return config.CACHE_DIR, dict(vars(caching)), list(caching.CacheImpl._locator_classes)

environment, before = dict(os.environ), numba_state() if sys.argv[1] == "numba first" else None
from fractalview import api
api.counts(api.Scene(iterations=20), (8, 8), backend="cpu")
import numba

@numba.njit(cache=True)
def own():
    return 1

own()
assert dict(os.environ) == environment
assert before in (None, numba_state())
"""


def python(folder, *words, source=PACKAGE.parent, **variables):
    environment = os.environ | {"PYTHONPATH": import_path(source), "PYTHONDONTWRITEBYTECODE": "1"} | variables
    done = subprocess.run([sys.executable, *words], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
@pytest.mark.parametrize(
    ("first", "module"), [("import numba; ", "kernels.nested.deeply.constants"), ("", "formula.constants")]
)
def test_an_edit_to_any_source_of_a_kernel_compiles_it_again(tmp_path, first, module):
    package = shutil.copytree(PACKAGE, tmp_path / "fractalview", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "deep" / "asking.py").write_text(KERNEL.format(module))
    constants = package.joinpath(*module.split(".")).with_suffix(".py")
    constants.parent.mkdir(parents=True, exist_ok=True)
    answers = []
    for answer in (1, 1, 2):
        constants.write_text(f"ANSWER = {answer}")
        answers.append(python(tmp_path, "-c", first + ASK, source=tmp_path, XDG_CACHE_HOME=str(tmp_path / "cache")))
    assert answers == ["1 0", "1 1", "2 0"]  # each with its cache hits


@pytest.mark.parametrize("order", ["numba first", "fractalview first"])
@pytest.mark.parametrize("folder", ["", "chosen"])
def test_the_callers_numba_keeps_its_own_cache(tmp_path, order, folder):
    (tmp_path / "caller.py").write_text(CALLER)
    python(tmp_path, "caller.py", order, NUMBA_CACHE_DIR=folder)
    cached = [path for path in (tmp_path / (folder or "__pycache__")).rglob("*") if path.is_file()]
    assert sorted(path.suffix for path in cached) == [".nbc", ".nbi"]
    assert all(path.name.startswith("caller.own") for path in cached)


def test_a_gpu_kernel_is_written_once_and_then_read_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "cache_folder", lambda: tmp_path)
    write = mock.Mock(side_effect=["first", "second"])
    assert [kernel_cache.cached_source(LUMA, "ptx", write) for _ in range(2)] == ["first", "first"]
    assert [path.suffix for path in tmp_path.iterdir()] == [".ptx"]


def modules_with(pattern):
    paths = (path for path in PACKAGE.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(PACKAGE).parts[0] for path in paths}


def test_numbas_private_parts_and_its_own_cache_are_used_nowhere_else():
    # `cgutils` is how numba's manual writes an intrinsic.
    assert modules_with(r"(from|import) numba\.(?!extending|core import cgutils)|cache=True") == {"jit.py"}


def test_the_stamp_covers_every_package_that_is_compiled():
    assert modules_with(r"from (numba|fractalview\.jit)\b") - {"bench"} <= set(KERNEL_SOURCES)


def test_the_cpus_features_are_those_that_numba_compiles_for(tmp_path):
    ask = "from fractalview.jit import cpu_features; print(*cpu_features())"
    assert python(tmp_path, "-c", ask, NUMBA_CPU_FEATURES="+sse2,-avx2") == "+sse2 -avx2"
