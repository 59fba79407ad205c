"""Trying a processor before it is trusted: on pixels whose counts are known, and against the clock.

Shader compilers reorder arithmetic, and drivers have bugs. What a trial finds is kept beside the compiled kernels.
"""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.engine.device.workspace import Region, Workspace
from fractalview.engine.planning.accuracy import Real
from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.planner import DeviceProfile, make_plan
from fractalview.engine.planning.references import ReferenceCache
from fractalview.errors import GpuError
from fractalview.kernel_cache import cache_folder, read_kernel, write_kernel
from fractalview.progress import Seconds, Stage, finish, timed
from fractalview.scene import RAW, Colouring, CountRange, Scene, Size, View

TIMED_SECONDS = 0.004  # a rate is taken from a picture that lasts this long
LEAST_TIMED_SIDE, LARGEST_TIMED_SIDE = 128, 2048  # a smaller picture times the launch, or a hiccup, more than the steps


class KnownPixels(NamedTuple):
    scene: Scene
    size: Size
    counts: dict[tuple[int, int], tuple[float, float]]  # by column and row: the true count, and its tolerance


def _scene(re: str, im: str, zoom: str, limit: int) -> Scene:
    return Scene(
        View(Decimal(re), Decimal(im), Decimal(zoom)), iterations=limit, colouring=Colouring(counts=CountRange(0, 30))
    )


# From big-number iteration. A tolerance is the count's change over a hundredth of a pixel, plus 0.002.
SHALLOW = KnownPixels(
    _scene("-0.75", "0.2", "15", 900),
    Size(64, 32),
    {
        (3, 0): (12.452, 0.06),
        (17, 4): (9.9726, 0.0078),
        (21, 10): (12.8473, 0.0156),
        (26, 6): (10.1675, 0.0051),
        (31, 25): (25.2147, 0.0254),
        (37, 1): (16.6442, 0.0232),
        (60, 24): (math.inf, 0),
    },
)
# Across a minibrot, and as wide as a real picture: it takes skips, rebasing and the cycle test.
DEEP = KnownPixels(
    _scene("-0.221722024048086922836724256", "-1.119504940315362761196939551", "3e24", 9000),
    Size(1280, 2),
    {
        (45, 0): (252.7082, 0.0072),
        (275, 0): (math.inf, 0),
        (522, 0): (math.inf, 0),
        (1080, 0): (379.1862, 0.0315),
        (1123, 1): (319.8025, 0.0113),
        (1132, 0): (315.2368, 0.0493),
        (1203, 1): (270.3011, 0.0075),
        (1206, 0): (271.292, 0.0139),
        (1244, 0): (260.2073, 0.0275),
    },
)
# Just inside the bulb of period 3, where no pixel escapes or settles in time.
ENDLESS = _scene("-0.0563215", "-0.8090235", "1e5", 4000)


def prove(gpu: Backend, identity: str, real: Real, deep: bool) -> None:
    """Raises GpuError unless the GPU gets the known pixels right, in this type."""

    def is_right() -> bool:
        known, workspace = DEEP if deep else SHALLOW, Workspace(gpu)
        plan = finish(make_plan(known.scene, known.size, DeviceProfile(real, real), ReferenceCache()))
        assert (plan.real, bool(plan.table)) == (real, deep)
        counts = finish(workspace.draw(plan, Region(), bits=RAW)).pixels
        right = all(
            math.isclose(counts[row, column], true, rel_tol=0, abs_tol=tolerance)
            for (column, row), (true, tolerance) in known.counts.items()
        )
        inside = np.isinf(counts)
        return right and bool(np.all(finish(workspace.draw(plan, Region())).pixels[..., :3].any(axis=2) != inside))

    if not _remembered(f"{identity} proof {real.__name__} {deep}", is_right):
        kind = f"{'deep' if deep else 'shallow'} test in {real.__name__}"
        raise GpuError(f"The {gpu.name} gave wrong answers to a {kind}.", "Update its driver.")


def measure_rate(backend: Backend, identity: str, real: Real) -> None:
    """Fill in how many plain steps it takes a second, by timing ever larger pictures."""
    name = real.__name__

    def rate() -> float:
        workspace, side, best = Workspace(backend), 16, 0.0
        while True:
            plan = finish(make_plan(ENDLESS, Size(side, side), DeviceProfile(np.float64, np.float64), ReferenceCache()))
            seconds = min(_iteration_seconds(workspace, replace(plan, real=real)) for _ in range(2))
            backend.rates[name] = best = max(best, side * side * plan.limit / seconds)  # so that launches can grow
            if (seconds > TIMED_SECONDS and side >= LEAST_TIMED_SIDE) or side >= LARGEST_TIMED_SIDE:
                return best
            side *= 2

    backend.rates[name] = _remembered(f"{identity} rate {name}", rate)


def _iteration_seconds(workspace: Workspace, plan: Plan) -> float:
    seconds = Seconds()
    finish(timed(workspace.draw(plan, Region(), bits=RAW), seconds))
    return seconds[Stage.PIXELS]


def _remembered(question: str, answer: Callable[[], Any]) -> Any:
    """A failed trial is not kept, so that it is made again."""
    path = cache_folder() / f"trial.{hashlib.sha256(question.encode()).hexdigest()[:16]}.json"
    if stored := read_kernel(path):
        return json.loads(stored)
    if found := answer():
        write_kernel(path, json.dumps(found).encode())
    return found
