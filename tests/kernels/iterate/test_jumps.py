"""Pixels beside an orbit whose points are not all stored."""

from itertools import accumulate

import numpy as np
import pytest
from places import in_minibrot, orbit_of, scene_at, steps_at
from truth import check_against_truth, point, stripes
from truth import precision as enough_bits

from fractalview.engine import make_plan
from fractalview.kernels.accumulators.stripes import FADE, Stripes, stripe_of
from fractalview.kernels.iterate.table_layout import NO_JUMP
from fractalview.lanes.complexes import Complex
from fractalview.progress import finish
from fractalview.scene import RAW, Formula, Size

SIZE = Size(48, 32)
pytestmark = pytest.mark.usefixtures("eager_jumps")


def plan_with_jumps(renderer, backend, depth, channels=()):
    centre, period, size = in_minibrot(depth, -0.75 + 0.15j)
    scene = scene_at(*centre, 40 / size, 100 * period)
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


def test_the_references_stripes_are_those_of_all_its_steps(renderer):
    plan = plan_with_jumps(renderer, "cpu", 12)
    orbit, steps = plan.table.arrays["orbit"][0], steps_at(renderer.references.reference.centre_orbit)
    with enough_bits(plan.scene):
        every = np.array(orbit_of(Formula(), point(plan.scene.view, Size(1, 1), 0, 0), steps[-1]), complex)
    true = np.array(list(accumulate(stripe_of(Complex(every.real, every.imag)), lambda sum_, term: sum_ * FADE + term)))
    at_points, before_next = Stripes().along_reference(orbit, plan.table.jumps).reshape(-1, 2).T
    assert at_points == pytest.approx(true[steps], abs=1e-3)
    assert before_next[:-1] == pytest.approx(true[steps[1:] - 1], abs=1e-3)
