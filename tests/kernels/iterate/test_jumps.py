"""Pixels beside an orbit whose points are not all stored."""

import numpy as np
import pytest
from places import in_minibrot, scene_at
from truth import check_against_truth, stripes

from fractalview.engine import make_plan
from fractalview.kernels.iterate.table_layout import NO_JUMP
from fractalview.progress import finish
from fractalview.scene import RAW, Size

SIZE = Size(48, 32)
pytestmark = pytest.mark.usefixtures("eager_jumps")


def plan_with_jumps(renderer, backend, depth, channels=()):
    point, period, size = in_minibrot(depth, -0.75 + 0.15j)
    scene = scene_at(*point, 40 / size, 100 * period)
    plan = finish(make_plan(scene, SIZE, finish(renderer.profile(backend)), renderer.references, channels))
    assert plan.table.arguments["first_jump"] != NO_JUMP
    return plan


@pytest.mark.parametrize("depth", [12, 170])
def test_counts_are_true_across_jumps(renderer, backend, precision, depth):
    plan = plan_with_jumps(renderer, backend, depth)
    counts = finish(renderer.draw(plan, backend, bits=RAW)).pixels
    assert check_against_truth(plan.scene, counts, SIZE, samples=30) > 10


def test_stripes_are_true_across_jumps(renderer, backend):
    plan = plan_with_jumps(renderer, backend, 12, ("stripes",))
    band = finish(renderer.draw(plan, backend, bits=RAW))
    row, column = np.unravel_index(band.pixels.argmin(), band.pixels.shape)
    assert band.planes["stripes"][row, column] == pytest.approx(
        stripes(plan.scene, SIZE, int(column), int(row)), abs=0.01
    )
