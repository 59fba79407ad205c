"""The automatic limit: what finding it may cost, and how steady it is."""

import random
from dataclasses import replace

import numpy as np
import pytest
from places import minibrot_near_i, scene_at

from fractalview.engine import ReferenceCache
from fractalview.engine.device import sampling
from fractalview.engine.planning import allowance
from fractalview.progress import finish
from fractalview.scene import Formula, Scene, Size

SIZE = Size(160, 90)
SHIP = Formula("burning-ship")
FEIGENBAUM = "-1.401155189092050600523826787893861292226308043397319608937261"


@pytest.fixture
def survey(renderer):
    def take(scene, references=None, effort=1):
        device = finish(renderer.profile("cpu"))
        return finish(renderer.survey(scene, SIZE, device, references or ReferenceCache(), effort))

    return take


@pytest.mark.parametrize("zoom", ["1e4", "1e30"])
def test_chaos_gets_no_more_than_the_usual_work(survey, zoom):
    chaos = survey(scene_at("0.3", "-0.9", zoom, formula=SHIP))
    assert (chaos.exhausted, chaos.undecided, chaos.limit) == (True, 1, 5000)
    assert allowance.USUAL_WORK / 2 < chaos.tallies["steps"].sum() < 1.01 * allowance.USUAL_WORK


def test_more_effort_goes_further(survey, monkeypatch):
    monkeypatch.setattr(allowance, "USUAL_WORK", 10**8)
    chaos = scene_at("0.3", "-0.9", "1e4", formula=SHIP)
    assert survey(chaos, effort=8).reached > 4 * survey(chaos).reached


@pytest.mark.parametrize("place", ["-0.75 1e-9 1e30", "-0.75 1e-9 1e1000", "-1.25 1.321e-6 5e26"])
def test_an_orbit_in_a_neck_or_cusp_stays_short_however_often_it_is_surveyed(survey, place):
    references = ReferenceCache()
    first, *again = (survey(scene_at(*place.split()), references) for _ in range(3))
    assert {(each.limit, each.reached) for each in again} == {(first.limit, first.reached)}
    assert allowance.stored_points(references.reference) < 1.5 * allowance.PASSAGE_POINTS


def test_any_other_orbit_may_grow_only_as_it_gains_depth(survey, monkeypatch):
    monkeypatch.setattr(sampling, "FIRST_ORBIT", 256)
    monkeypatch.setattr(allowance, "USUAL_POINTS", 1024)
    monkeypatch.setattr(allowance, "POINTS_A_BIT", 16)
    references = ReferenceCache()
    assert survey(scene_at(FEIGENBAUM, 0, "1e30"), references).exhausted
    assert allowance.stored_points(references.reference) < 2000
    assert survey(scene_at(0, 1, "1e2000"), references).undecided == 0
    assert allowance.stored_points(references.reference) > 4000


def test_a_deep_view_is_allowed_work_by_the_length_of_its_orbit(survey, monkeypatch):
    nucleus, period, size = minibrot_near_i(170)
    scene = scene_at(*nucleus, 1 / size)
    usual = survey(scene)
    monkeypatch.setattr(allowance, "USUAL_WORK", 0)
    frugal = survey(scene)
    assert frugal.escaped.size > 0.95 * usual.escaped.size > 1000
    assert frugal.limit > 10 * period


def test_the_limit_goes_little_further_than_samples_that_spent_their_allowance(survey):
    valley = survey(scene_at("-0.75", "0.1", 30))
    stopped = replace(valley, escaped=valley.escaped[valley.escaped < 5100], reached=5140, waiting=~valley.waiting)
    assert (stopped.limit, replace(stopped, exhausted=True).limit) == (10_000, 5200)


def test_a_sample_that_lags_does_not_black_out_those_that_escaped(survey):
    deep = survey(scene_at(0, 1, "1e3000"))
    lagging = replace(deep, reached=5000, waiting=np.arange(deep.waiting.size) == 0, exhausted=True)
    assert lagging.limit >= deep.highest > 5000


def test_samples_that_escape_past_the_limit_count_as_undecided(survey):
    valley = survey(scene_at("-0.75", "0.1", 30))
    assert valley.undecided_at(1) == pytest.approx(valley.undecided + valley.escaped.size / valley.waiting.size)


@pytest.mark.parametrize(
    "scene", [Scene(), scene_at("-1.7549", "0", 80), scene_at("0.27", "0.005", 100)], ids=["home", "minibrot", "valley"]
)
def test_moving_by_a_pixel_hardly_changes_the_limit(survey, scene):
    rng = random.Random(1)
    views = [scene.view.centred_on(complex(rng.gauss(0, 0.002), rng.gauss(0, 0.002))) for _ in range(20)]
    limits = [survey(replace(scene, view=view)).limit for view in views]
    assert max(limits) <= 2.5 * min(limits)
