"""The known pixels, against big-number iteration."""

import math
from itertools import product

import numpy as np
import pytest
from truth import NEAR, SLACK, smooth_count

from fractalview.engine import DeviceProfile, ReferenceCache, make_plan, trials
from fractalview.progress import finish
from fractalview.scene import Size

KNOWN = {"shallow": trials.SHALLOW, "deep": trials.DEEP}


@pytest.mark.parametrize("name", KNOWN)
def test_the_counts_are_true_and_the_tolerances_allow_a_hundredth_of_a_pixel(name):
    scene, size, counts = KNOWN[name]
    for (column, row), (count, tolerance) in counts.items():
        assert count == pytest.approx(smooth_count(scene, size, column, row), abs=1e-4, rel=0)
        around = [smooth_count(scene, size, column + x, row + y) for x, y in product((-NEAR, NEAR), repeat=2)]
        if count == math.inf:
            assert min(around) == math.inf
        else:
            change = max(abs(each - count) for each in around)
            assert change / 2 <= tolerance - SLACK <= change + 2e-4
    assert {count == math.inf for count, _ in counts.values()} == {False, True}


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("name", KNOWN)
def test_each_scene_is_planned_in_the_type_and_the_way_that_it_is_to_prove(name, real):
    scene, size, _ = KNOWN[name]
    plan = finish(make_plan(scene, size, DeviceProfile(real, real), ReferenceCache()))
    assert (plan.real, plan.variant.perturbed) == (real, name == "deep")


def test_the_timed_scene_takes_every_step_that_its_rate_counts(renderer):
    size = Size(64, 48)
    steps = finish(renderer.render(trials.ENDLESS, size, "cpu")).steps
    assert steps.executed == pytest.approx(size.pixels * trials.ENDLESS.iterations, rel=0.01)
