"""Pixels that make whole periods in a minibrot's own plane."""

import numpy as np
import pytest
from places import in_minibrot, scene_at
from truth import check_against_truth, smooth_count

from fractalview.engine import make_plan
from fractalview.progress import finish
from fractalview.scene import RAW, Formula, Size

SIZE = Size(1280, 6)
NECK, CUSP, TIP = -0.75 + 0.1j, 0.27, 1j


def scene_in(depth, place, zoom, periods):
    point, period, size = in_minibrot(depth, place)
    return scene_at(*point, zoom * SIZE.width // SIZE.height / size, periods * period), period


def check(renderer, backend, scene, period):
    plan = finish(make_plan(scene, SIZE, finish(renderer.profile(backend)), renderer.references))
    assert period in plan.table.arrays["minibrots"]["period"] or plan.real is np.float32
    assert check_against_truth(scene, finish(renderer.draw(plan, backend, bits=RAW)).pixels, SIZE, samples=10) > 0


@pytest.mark.parametrize("depth", [4, 12, 100])
@pytest.mark.parametrize(("place", "zoom"), [(0, 1), (NECK, 20), (CUSP, 300), (TIP, 10**3), (TIP, 10**9)])
def test_counts_are_true_whole_and_close_up(renderer, backend, precision, depth, place, zoom):
    check(renderer, backend, *scene_in(depth, place, zoom, 400))


def test_counts_are_true_in_a_julia_set(renderer, backend):
    seed, period, size = in_minibrot(12, 0.27)
    check(renderer, backend, scene_at(0, 0, 100 / size.sqrt(), 200 * period, Formula(julia=seed)), period)


def test_gradients_are_the_true_slopes(renderer):
    (scene, _), size = scene_in(12, 0.26, 10, 400), Size(33, 21)
    gradient = finish(renderer.field(scene, size, "cpu", channels=("gradient",))).gradient
    for column, row in (3, 4), (30, 2), (9, 18):
        here, right, below = (smooth_count(scene, size, column + x, row + y) for x, y in ((0, 0), (1e-8, 0), (0, 1e-8)))
        assert gradient[row, column] == pytest.approx(complex(right - here, below - here) * 1e8, rel=0.01)


def test_a_period_costs_far_less_than_a_skip(renderer):
    """Here every period passes too near 0 for a skip to cross, so each would be one."""
    (scene, period), size = scene_in(30, 0.2504, 3000, 1000), Size(64, 48)
    steps = finish(renderer.render(scene, size, "cpu")).steps
    assert sum(steps) > 100 * period * size.pixels
    assert steps.executed < sum(steps) / period / 2


def test_counts_do_not_depend_on_a_pixels_packet(renderer):
    scene, size = scene_in(12, NECK, 2, 3000)[0], Size(200, 120)
    plan = finish(make_plan(scene, size, finish(renderer.profile("cpu")), renderer.references))
    whole = finish(renderer.draw(plan, "cpu", bits=RAW)).pixels.copy()
    band = finish(renderer.draw(plan, "cpu", range(13, 110), bits=RAW)).pixels
    assert np.isfinite(band).any()
    assert (band == whole[13:110]).all()
