"""Jumping through the slow passage of a neck or a cusp, against big numbers that take every step."""

import math
import pickle
import random
from dataclasses import replace

import gmpy2
import numpy as np
import pytest
from places import scene_at
from roots import beside_root, component
from truth import judge, smooth_count, stripes

from fractalview import api
from fractalview.engine import make_plan
from fractalview.kernels.iterate.pixel import iteration_program
from fractalview.kernels.iterate.records import Variant
from fractalview.lanes.emitters.ptx import ptx_of
from fractalview.progress import finish
from fractalview.scene import RAW, Formula, Size, Skew

SIZE = Size(96, 54)


def drawn(renderer, scene, backend="cpu", channels=(), size=SIZE):
    plan = finish(make_plan(scene, size, finish(renderer.profile(backend)), renderer.references, channels))
    assert plan.passage
    band = finish(renderer.draw(pickle.loads(pickle.dumps(plan)), backend, bits=RAW))
    return band.pixels.copy(), band.planes


def smooth_pixels(counts, among):
    """Those whose count changes too slowly to be chaotic, so that a wrong one cannot pass for that."""
    with np.errstate(invalid="ignore"):
        down, across = np.gradient(counts)
        places = np.argwhere(among & (np.hypot(down, across) < 10)).tolist()
    random.Random(0).shuffle(places)
    return places


def scene_beside(name, turns, petals, angle, zoom, limit):
    with gmpy2.context(precision=600):
        centre, _ = beside_root(name, turns, petals, angle)
    return scene_at(*centre, zoom, limit, Formula(power=component(name)[2]), rotate=20)


@pytest.mark.parametrize(
    ("name", "turns", "petals", "angle", "zoom"),
    [
        ("cardioid", 1, 2, "7e-4", "1e7"),
        ("cardioid", 0, 1, "-2e-3", "1e9"),
        ("cardioid", 1, 3, "-3e-4", "3e7"),
        ("cardioid", 2, 5, "1e-4", "5e8"),
        ("disc", 1, 2, "-7e-4", "3e7"),
        ("needle", 0, 1, "2e-3", "5e10"),
        ("cubic", 1, 2, "7e-4", "2e7"),
    ],
)
def test_counts_are_true_after_one_passage_or_several(renderer, backend, name, turns, petals, angle, zoom):
    passage = math.tau / abs(float(angle)) / petals * component(name)[1]
    scene = scene_beside(name, turns, petals, angle, zoom, round(6.5 * passage))
    counts, _ = drawn(renderer, scene, backend)
    passes, verdicts = np.round(counts / passage), []
    for among in passes == 1, passes == 2, (passes > 2) & (passes < 7):
        places = smooth_pixels(counts, among)[:2] or np.argwhere(among)[:1].tolist()
        verdicts += [judge(scene, SIZE, column, row, counts[row, column]) for row, column in places]
    assert "wrong" not in verdicts
    assert verdicts.count("right") > 1
    for row, column in random.Random(0).sample(np.argwhere(np.isinf(counts)).tolist(), 2):
        assert judge(scene, SIZE, column, row, math.inf) == "right"


@pytest.mark.parametrize(
    ("re", "im", "zoom"),
    [("-0.7499997549", "0.0007", "1e11"), ("0.25000099", "1e-11", "3e13")],
)
def test_counts_are_true_in_a_view_that_is_small_beside_the_neck(renderer, backend, re, im, zoom):
    scene = scene_at(re, im, zoom, 50000, flip=True, skew=Skew(2, 30))
    counts, _ = drawn(renderer, scene, backend)
    places = smooth_pixels(counts, np.isfinite(counts))[:4]
    assert [judge(scene, SIZE, column, row, counts[row, column]) for row, column in places] == ["right"] * 4


def test_an_orbit_may_go_round_either_cycle_many_times(renderer):
    """Such orbits come close to a repelling cycle, and are found in the eyes of spirals."""
    scene, size = scene_beside("cardioid", 1, 3, "3e-4", "1e8", 150000), Size(320, 180)
    counts, _ = drawn(renderer, scene, size=size)
    for row, column in smooth_pixels(counts, counts > 40000)[:6]:
        assert judge(scene, size, column, row, counts[row, column]) == "right"
    assert smooth_pixels(counts, counts > 40000)


@pytest.mark.parametrize(("re", "im", "zoom"), [("-0.75", "1e-11", "1e26"), ("0.25" + "0" * 19 + "1", "0", "1e37")])
def test_the_count_beside_a_root_gives_the_digits_of_pi(renderer, backend, re, im, zoom):
    """Boll's discovery, which Klebanoff proved for the cusp: the count is pi / 1e-11, give or take a few."""
    counts, _ = drawn(renderer, scene_at(re, im, zoom, 10**13), backend, size=Size(9, 9))
    assert counts[4, 4] == pytest.approx(math.pi * 1e11, abs=5)


def test_effects_are_carried_through(renderer, backend):
    scene = scene_at("-0.75", "0.0007", "1e7", 20000)
    counts, planes = drawn(renderer, scene, backend, ("gradient", "stripes"))
    places = smooth_pixels(counts, counts < 6000)[:2] + smooth_pixels(counts, counts > 6000)[:2]
    assert len(places) == 4
    for row, column in places:
        here = smooth_count(scene, SIZE, column, row)
        slopes = [(smooth_count(scene, SIZE, column + x, row + y) - here) * 1e5 for x, y in ((1e-5, 0), (0, 1e-5))]
        assert [planes[name][row, column] for name in ("across", "down")] == pytest.approx(slopes, rel=0.01, abs=1e-3)
        assert planes["stripes"][row, column] == pytest.approx(stripes(scene, SIZE, column, row), abs=0.02)


def test_the_automatic_limit_decides_a_neck_with_little_work(renderer):
    scene = scene_at("-0.75", "1e-8", "5e15")
    frame = finish(renderer.render(scene, SIZE, "cpu"))
    assert frame.scene.iterations > math.pi * 1e8
    assert frame.undecided < 0.002
    assert frame.steps.executed < 10**4 * SIZE.pixels
    assert renderer.references.reference is None


def test_a_pixel_that_is_still_in_the_passage_at_the_limit_has_not_escaped(renderer, backend):
    scene = scene_at("-0.75", "0.0001", "5e8", 31400)
    assert np.isinf(drawn(renderer, scene, backend)[0]).all()
    assert np.isfinite(drawn(renderer, replace(scene, iterations=31450), backend)[0]).any()


def test_uneven_petals_do_not_leave_the_exit_unchecked():
    """At this neck of seven petals, the first gate's exit lies outside the circle that its coordinate is fitted on."""
    centre, size = ("0.4773430899739948366680886", "0.0628686801914779011727464"), Size(1280, 3)
    scene = scene_at(*centre, "7.4428e10", 40000, Formula(power=3), rotate=143.13522318328356)
    counts = api.counts(scene, size, backend="cpu")
    assert [judge(scene, size, x, y, counts[y, x]) for x, y in ((1237, 1), (1145, 0))] == ["right"] * 2


def test_the_kernel_needs_no_library_on_cuda():
    variant = Variant(Formula().recurrence, False, np.float64, False, ("gradient", "stripes"), passage=True)
    ptx = ptx_of(iteration_program(variant))
    assert "sqrt.rn.f64" in ptx
    assert ".extern" not in ptx
