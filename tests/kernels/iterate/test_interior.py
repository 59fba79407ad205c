"""Pixels that are proved interior before they are iterated, against cycles that are found for each on its own."""

import cmath
import pickle
import random
from dataclasses import replace

import gmpy2
import numpy as np
import pytest
from places import scene_at
from roots import attracts, beside_root, component
from truth import NEAR, point

from fractalview.engine import make_plan
from fractalview.engine.device import iteration
from fractalview.progress import finish
from fractalview.scene import RAW, Formula, Size, Skew

LIMIT = 10**5


def plan_of(renderer, scene, size, backend="cpu"):
    return finish(make_plan(scene, size, finish(renderer.profile(backend)), renderer.references))


def proved(renderer, plan, backend, monkeypatch):
    """Which pixels are interior after one step."""
    arguments = iteration._plan_arguments

    def telling(*given):
        args = arguments(*given)
        args["undecided"] = -1
        return args

    monkeypatch.setattr(iteration, "_plan_arguments", telling)
    return np.isinf(finish(renderer.draw(plan.with_limit(1), backend, bits=RAW)).pixels)


def multipliers(c):
    """Of the cycles of periods 1, 2 and 3, which have closed forms."""
    fixed, third = gmpy2.sqrt(1 - 4 * c), gmpy2.sqrt(-4 * c - 7)
    return 1 - fixed, 4 * (c + 1), 8 + 4 * c + 4 * c * third, 8 + 4 * c - 4 * c * third


def edge_pixels(inside, count=40):
    """Some on either side of the edge, and some anywhere."""
    edge = np.zeros_like(inside)
    for axis in 0, 1:
        for side in -1, 1:
            edge |= inside != np.roll(inside, side, axis)
    edge[[0, -1]] = edge[:, [0, -1]] = False
    rng, places = (
        random.Random(0),
        (np.argwhere(mask).tolist() for mask in (edge & inside, edge & ~inside, edge | True)),
    )
    return [pixel for pixels in places for pixel in rng.sample(pixels, min(count, len(pixels)))]


def check_proofs(scene, size, inside, is_interior, count=40):
    """Proved where it is interior, and nowhere further off than a hundredth of a pixel."""
    around = [0] + [cmath.rect(NEAR, turn * cmath.tau / 8) for turn in range(8)]
    for row, column in edge_pixels(inside, count):
        near = (is_interior(point(scene.view, size, column + step.real, row + step.imag)) for step in around)
        assert any(near) if inside[row, column] else not next(near), (column, row)


@pytest.mark.parametrize("size", [Size(160, 90), Size(161, 91)])
@pytest.mark.parametrize(
    ("re", "im", "zoom", "power"),
    [
        ("-0.75", "0", "1e30", 2),
        ("0.25", "0", "1e16", 2),
        ("-1.25", "1e-22", "1e20", 2),
        ("-1.75", "0", "1e400", 2),
        ("0.25", "0.5", "1e10", 2),
        ("0.384900179459750509672765853667971637098", "0", "1e25", 3),
    ],
)
def test_a_view_that_is_all_interior_needs_no_orbit(renderer, backend, monkeypatch, re, im, zoom, power, size):
    plan = plan_of(renderer, scene_at(re, im, zoom, 10**12, Formula(power=power)), size, backend)
    assert renderer.references.reference is None
    assert proved(renderer, pickle.loads(pickle.dumps(plan)), backend, monkeypatch).all()


@pytest.mark.parametrize(("turns", "petals"), [(0, 1), (1, 2)])
@pytest.mark.parametrize("depth", [3, 4, 30])
def test_so_is_a_deep_view_of_a_minibrots_cusp_or_neck(renderer, monkeypatch, depth, turns, petals):
    with gmpy2.context(precision=1000):
        centre, _ = beside_root(f"minibrot {depth}", turns, petals)
    plan = plan_of(renderer, scene_at(*centre, f"1e{2 * depth + 30}", 10**12), Size(161, 91))
    assert not plan.table
    assert proved(renderer, plan, "cpu", monkeypatch).all()


@pytest.mark.parametrize(
    ("re", "im", "zoom", "turned"),
    [
        ("-0.75", "0.0001", "5e7", {}),
        ("-0.75", "1e-12", "1e23", {"rotate": 31}),
        ("-0.75", "0", "300", {"rotate": 1}),
        ("0.25", "0", "3e3", {"rotate": 2, "flip": True}),
        ("0.2500001", "0", "1e7", {}),
        ("0.250000000001", "0", "1e17", {"skew": Skew(3, 20)}),
        ("-1.75", "0", "1e5", {}),
        ("-1.7499999999", "1e-15", "1e14", {"rotate": 75}),
        ("-0.85", "0.2", "1e60", {}),
    ],
)
def test_proofs_agree_with_closed_forms(renderer, backend, precision, monkeypatch, re, im, zoom, turned):
    scene, size = scene_at(re, im, zoom, LIMIT, **turned), Size(321, 181)
    inside = proved(renderer, plan_of(renderer, scene, size, backend), backend, monkeypatch)
    assert 0 < inside.mean() < 1
    with gmpy2.context(precision=400):
        check_proofs(scene, size, inside, lambda c: min(map(abs, multipliers(c))) < 1)


@pytest.mark.parametrize(
    ("name", "turns", "petals", "angle", "zoom"),
    [
        ("disc", 1, 2, "1e-5", "1e10"),
        ("cardioid", 2, 5, "-1e-7", "1e12"),
        ("cardioid", 5, 17, "1e-6", "1e9"),
        ("power 5", 1, 3, "1e-6", "1e12"),
        ("power 4", 0, 1, "1e-4", "1e12"),
        ("minibrot 12", 0, 1, "1e-3", "1e33"),
        ("minibrot 30", 1, 2, "1e-9", "1e76"),
    ],
)
def test_proofs_at_other_roots(renderer, backend, monkeypatch, name, turns, petals, angle, zoom):
    _, period, power = component(name)
    with gmpy2.context(precision=1000):
        centre, z = beside_root(name, turns, petals, angle)
        scene, size = scene_at(*centre, zoom, LIMIT, Formula(power=power)), Size(96, 54)
        inside = proved(renderer, plan_of(renderer, scene, size, backend), backend, monkeypatch)
        assert 0.5 < inside.mean() < 1

        def is_interior(c):
            return attracts(c, z, period, power) or attracts(c, gmpy2.mpc(z / 16), period * petals, power)

        check_proofs(scene, size, inside, is_interior, count=3)


def test_proofs_hold_beside_an_earlier_views_reference(renderer, monkeypatch):
    first, size = scene_at("-0.85", "0.2", "1e40", LIMIT), Size(161, 91)
    plan_of(renderer, first, size)
    scene = replace(first, view=first.view.centred_on(0.3 + 0.2j))
    plan = plan_of(renderer, scene, size)
    assert plan.grid.shift
    with gmpy2.context(precision=400):
        inside = proved(renderer, plan, "cpu", monkeypatch)
        check_proofs(scene, size, inside, lambda c: abs(c + 1) < 0.25)


def test_planning_leaves_the_callers_precision_alone(renderer):
    work = make_plan(
        scene_at("-0.85", "0.2", "1e60", LIMIT), Size(64, 36), finish(renderer.profile("cpu")), renderer.references
    )
    assert {gmpy2.get_context().precision for _ in work} == {53}
