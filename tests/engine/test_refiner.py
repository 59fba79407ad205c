import math
import random
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from places import scene_at
from truth import disagreement

from fractalview.engine import Frame, Refiner, Renderer, refiner
from fractalview.engine.device import iteration, sampling
from fractalview.progress import finish
from fractalview.scene import PALETTES, Colouring, CountRange, Formula, Size

SIZE = Size(203, 117)
SCENE = scene_at("-0.743643887037158704752191506114774", "0.131825904205311970493132056385139", "1e14", 8000)


@pytest.fixture
def view(processors, monkeypatch):
    monkeypatch.setattr(refiner, "SURVEY_SECONDS", math.inf)  # so that a busy machine adds no frames
    return Refiner(Renderer(processors))


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(refiner, "FIRST_SECONDS", 1e-12)


def until(wanted, view, scene, backend, size=SIZE, **options):
    with closing(view.refine(scene, size, backend, **options)) as steps:
        return next(step for step in steps if isinstance(step, Frame) and wanted(step))


def exact(frame):
    return frame.exact


def mark_what_is_computed(monkeypatch):
    """From now on every pixel that iterates gives the same count, and can be told from those that were kept."""
    plan_arguments = iteration._plan_arguments

    def marked(*given):
        arguments = plan_arguments(*given)
        arguments["limit"], arguments["highest"], arguments["undecided"] = 1, 1, -77
        return arguments

    monkeypatch.setattr(iteration, "_plan_arguments", marked)


@pytest.mark.usefixtures("slow")
def test_frames_go_from_coarse_to_exact_to_anti_aliased(view, renderer, backend):
    frames = [replace(f, pixels=f.pixels.copy()) for f in view.refine(SCENE, SIZE, backend) if isinstance(f, Frame)]
    first_exact = [frame.exact for frame in frames].index(True)
    assert first_exact >= 3
    assert [frame.samples for frame in frames[first_exact:]] == [1, 4, 8, 16]
    assert np.array_equal(frames[first_exact].pixels, finish(renderer.render(SCENE, SIZE, backend)).pixels)
    assert np.array_equal(frames[-1].pixels, finish(renderer.render(SCENE, SIZE, backend, samples=16)).pixels)
    assert np.array_equal(frames[0].pixels[:16, :16], np.broadcast_to(frames[first_exact].pixels[0, 0], (16, 16, 4)))


def test_a_pan_computes_only_what_it_uncovers(view, backend, monkeypatch):
    until(exact, view, SCENE, backend)
    before = view.counts().copy()
    mark_what_is_computed(monkeypatch)
    until(exact, view, replace(SCENE, view=SCENE.view.centred_on((7 + 4j) / SIZE.height)), backend)
    assert np.array_equal(view.counts()[4:, :-7], before[:-4, 7:])
    assert (view.counts() == -77).sum() == SIZE.pixels - before[:-4, 7:].size


def test_a_new_palette_computes_nothing_and_afresh_computes_everything(view, backend, monkeypatch):
    old = until(exact, view, SCENE, backend).pixels.copy()
    mark_what_is_computed(monkeypatch)
    new = until(exact, view, replace(SCENE, colouring=Colouring(PALETTES["ember"])), backend).pixels
    assert not (view.counts() == -77).any()
    assert (new != old).any()
    assert until(lambda _: True, view, SCENE, backend, afresh=True).exact
    assert set(view.counts().flat) <= {-77, np.inf}  # a minibrot's interior is known without a step


@pytest.mark.usefixtures("slow")
def test_a_zoom_starts_from_the_old_picture(view, backend):
    until(exact, view, SCENE, backend)
    before = view.counts().copy()
    assert not until(lambda _: True, view, replace(SCENE, view=SCENE.view.zoomed(3)), backend).exact
    assert np.mean(view.counts()[1::3, 2::3] == before[39:78, 68:135]) > 0.99


@pytest.mark.usefixtures("slow")
def test_after_any_interrupted_moves_it_settles_on_the_fresh_field(view, renderer, backend):
    rng, scene, size = random.Random(5), SCENE, SIZE
    for move in range(60):
        moves = {
            "view": scene.view.zoomed(rng.uniform(0.7, 1.4), 0.1j),
            "iterations": rng.choice([None, 4500, 6000, 9000]),
        }
        if rng.random() < 0.6:
            moves["view"] = scene.view.centred_on(complex(rng.randint(-9, 9), rng.randint(-9, 9)) / size.height)
        scene = replace(scene, **dict([rng.choice(list(moves.items()))]))
        size = rng.choice([size, size, Size(205, 117), Size(150, 90)])
        with closing(view.refine(scene, size, rng.choice([backend, backend, "cpu"]))) as steps:
            for _ in zip(range(rng.randrange(90)), steps, strict=False):
                pass
        if move % 6 == 5:
            settled = until(exact, view, scene, backend, size)
            fresh = finish(renderer.field(settled.scene, size, "cpu", channels=("gradient",)))
            assert disagreement(fresh.smooth, view.counts(), fresh.gradient) <= 0.001
            assert np.mean(np.isinf(fresh.smooth) != np.isinf(view.counts())) < 0.01


@pytest.mark.parametrize("limit", [None, 10**6])
def test_a_slow_survey_shows_provisional_frames_and_ends_as_an_export_does(view, renderer, backend, monkeypatch, limit):
    monkeypatch.setattr(refiner, "SURVEY_SECONDS", 0)
    scene = scene_at("-0.743643887", "0.131825904", "1e6", limit)
    frames = [replace(f, pixels=f.pixels.copy()) for f in view.refine(scene, SIZE, backend) if isinstance(f, Frame)]
    assert frames[0].provisional
    assert not any(frame.exact for frame in frames if frame.provisional)
    final, exported = next(filter(exact, frames)), finish(renderer.render(scene, SIZE, backend))
    assert frames[0].scene.iterations < final.scene.iterations
    assert final.scene == exported.scene
    assert np.mean(final.pixels != exported.pixels) < 0.001


def test_a_provisional_frame_comes_before_a_survey_that_would_take_days(view, monkeypatch):
    monkeypatch.setattr(refiner, "SURVEY_SECONDS", 0)
    chaos = scene_at("0.3", "-0.9", "1e4", 10**12, Formula("burning-ship"))
    assert until(lambda _: True, view, chaos, "cpu").provisional


def test_a_deep_place_shows_no_blank_frame_while_its_orbit_grows(view, monkeypatch):
    monkeypatch.setattr(refiner, "SURVEY_SECONDS", 0)
    monkeypatch.setattr(sampling, "FIRST_ORBIT", 16)
    assert until(lambda _: True, view, scene_at(0, 1, "1e100"), "cpu").sample.size


def test_a_provisional_frame_keeps_the_limit_of_the_view_before(view, monkeypatch):
    scene = replace(SCENE, iterations=None)
    limit = until(exact, view, scene, "cpu").scene.iterations
    monkeypatch.setattr(refiner, "SURVEY_SECONDS", 0)
    moved = until(lambda _: True, view, replace(scene, view=scene.view.zoomed(1.1)), "cpu")
    assert (moved.provisional, moved.scene.iterations) == (True, limit)


def test_colours_hold_still_through_a_small_move(view):
    first = until(exact, view, SCENE, "cpu").scene.colouring
    assert until(exact, view, replace(SCENE, view=SCENE.view.centred_on(0.01)), "cpu").scene.colouring == first


def test_colours_reach_a_changed_range_in_small_steps(view):
    fitted = until(exact, view, SCENE, "cpu").scene.colouring.counts
    far = CountRange(fitted.low + 3 * fitted.spread, fitted.spread)
    until(exact, view, replace(SCENE, colouring=Colouring(counts=far)), "cpu")
    frames = [step for step in view.refine(SCENE, SIZE, "cpu") if isinstance(step, Frame)]
    lows = [(frame.scene.colouring.counts.low - fitted.low) / fitted.spread for frame in frames]
    assert -0.5 < np.diff([3, *lows]).min() <= np.diff(lows).max() <= 0
    assert 0 < lows[-1] <= 0.25
