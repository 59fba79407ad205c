"""Orbits that jump, against plain iteration."""

import math
import random
from decimal import Decimal

import gmpy2
import numpy as np
import pytest
from gmpy2 import mpc, mpfr
from places import in_minibrot, iterated, scene_at, steps_at
from random_scenes import EVERY_FORMULA, Case, random_case
from skip_errors import skip_errors

from fractalview.deep.orbit import Orbit
from fractalview.engine.planning.references import Reference
from fractalview.progress import finish
from fractalview.scene import Formula, Size

SEAHORSES = -0.7436438870371587 + 0.1318259042053119j
FEW_FORMULAS = [formula for formula in EVERY_FORMULA if formula.power <= 3]


def case_that_jumps(seed, formula):
    for attempt in range(1000):
        case = random_case(1000 * seed + attempt, [formula], ["minibrot"])
        reference = Reference(case.scene.formula, case.scene.view, case.size)
        grid = reference.grid(case.scene.view, case.size)
        finish(reference.extend(grid, case.scene.iterations))
        if reference.centre_orbit.points["jump"].any():
            return case, reference.centre_orbit, grid
    raise AssertionError("none jumps")


@pytest.mark.usefixtures("eager_jumps")
@pytest.mark.parametrize("formula", FEW_FORMULAS, ids=lambda formula: f"{formula.name} {formula.power}")
def test_every_point_and_skip_is_right(formula):
    case, orbit, grid = case_that_jumps(1, formula)
    steps, view = steps_at(orbit), case.scene.view
    with gmpy2.context(precision=400 - 4 * int(grid.log_gap)):
        c = mpc(mpfr(str(view.re)), mpfr(str(view.im)))
        true, beside = (iterated(formula, mpc(0), c + d, steps[-1]) for d in (0, mpfr(2) ** grid.log_gap / 1e9))
        for point, step in zip(orbit.points[1:], steps[1:], strict=True):
            error = abs(mpc(complex(point["z"])) * mpfr(2) ** int(point["exponent"]) - true[step])
            assert error < 1e-15 * abs(true[step]) + abs(beside[step] - true[step])
    assert np.max(list(skip_errors(case, random.Random(1), 25))) < 2


@pytest.mark.usefixtures("eager_jumps")
def test_skips_over_the_shortest_jumps_are_right():
    point, period, size = in_minibrot(12, SEAHORSES)
    case = Case("", scene_at(*point, size**-1 * 10**6, 400 * period), Size(640, 480))
    assert np.max(list(skip_errors(case, random.Random(1), 60))) < 2


def test_in_a_minibrot_a_period_takes_one_point():
    point, period, size = in_minibrot(170, SEAHORSES)
    log_gap = float(size.ln() / Decimal(2).ln()) - 50
    jumping, plain = (Orbit(Formula().recurrence, point, log_gap, least_margin=margin) for margin in (16, math.inf))
    for orbit in jumping, plain:
        finish(orbit.extend(log_gap + 10, 10**15))
    assert jumping.steps == plain.steps == plain.last > 900 * period
    assert jumping.last < plain.last / 20
    assert jumping.sensitivity == pytest.approx(plain.sensitivity, rel=0.1)


def test_how_it_was_extended_changes_nothing():
    point, _, size = in_minibrot(170, SEAHORSES)
    log_gap = float(size.ln() / Decimal(2).ln()) - 50
    whole, bit_by_bit = (Orbit(Formula().recurrence, point, log_gap) for _ in range(2))
    finish(whole.extend(log_gap + 10, 10**15))
    for steps in range(1, whole.steps + 7001, 7001):
        work = bit_by_bit.extend(log_gap + 10, steps)
        next(work), next(work, None), work.close()
        finish(bit_by_bit.extend(log_gap + 10, steps))
    assert (whole.points == bit_by_bit.points).all()


@pytest.mark.usefixtures("eager_jumps")
def test_a_series_is_built_for_the_approach_that_takes_the_last_room(monkeypatch):
    monkeypatch.setattr("fractalview.deep.orbit.FIRST_APPROACHES", 2)
    point, period, _ = in_minibrot(170, SEAHORSES)
    orbit = Orbit(Formula().recurrence, point, -1200)
    finish(orbit.extend(-1190, 5 * period))
    assert (orbit.steps, orbit.last) == (5 * period, period + 4)
