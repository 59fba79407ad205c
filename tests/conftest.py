import os
from contextlib import closing

import numpy as np
import pytest
from hypothesis import settings

from fractalview.backends.gpu import Gpu
from fractalview.backends.interface import Backend
from fractalview.engine import Processors, Renderer

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.pop("FRACTALVIEW_PRECISION", None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def processors():
    with closing(Processors(threads=2)) as both:
        yield both


@pytest.fixture
def renderer(processors):
    return Renderer(processors)


@pytest.fixture(autouse=True)
def log(monkeypatch, tmp_path_factory):
    """In place of the user's own."""
    path = tmp_path_factory.mktemp("log") / "errors.log"
    monkeypatch.setattr("fractalview.log.log_path", lambda: path)
    return path


@pytest.fixture(autouse=True)
def _skip_without_gpu(request, monkeypatch):
    if not request.node.get_closest_marker("gpu"):
        return
    processors = request.getfixturevalue("processors")
    if error := processors.gpu_error():
        # A GPU that has been asked for must work, or a bug that failed its trial would skip every test.
        (pytest.fail if os.environ.get("FRACTALVIEW_GPU") else pytest.skip)(error.reason)
    if not processors.choose("gpu").has_float64 and not request.node.get_closest_marker("widens"):
        monkeypatch.setattr(Processors, "run", _run_unless_float64)
        monkeypatch.setattr(Gpu, "kernel", _kernel_unless_float64)


def _run_unless_float64(processors, backend, work, plan=None, run=Processors.run):
    if backend != "cpu" and plan and plan.real is np.float64:
        pytest.skip("the CPU draws this for a GPU without float64")
    return run(processors, backend, work, plan)


def _kernel_unless_float64(gpu, program):
    if program.in_rounds and program.real is np.float64 and not gpu.has_float64:
        pytest.skip("a GPU without float64 is never asked to iterate in it")
    return Backend.kernel(gpu, program)


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture(params=["double", "single"])
def precision(request, monkeypatch):
    monkeypatch.setenv("FRACTALVIEW_PRECISION", request.param)
    return request.param


@pytest.fixture
def eager_jumps(monkeypatch):
    """So that orbits short enough to be checked have jumps too."""
    monkeypatch.setattr("fractalview.deep.orbit.CAUTION", 0)
