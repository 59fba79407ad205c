"""Rendered counts against big-number iteration."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from places import landing_point, minibrot_near_i, scene_at
from truth import check_against_truth, smooth_count, stripes

from fractalview.engine import make_plan
from fractalview.engine.device.tiles import Tile
from fractalview.formula.catalogue import FAMILIES
from fractalview.progress import finish
from fractalview.scene import RAW, Formula, Scene, Size, Skew

SIZE = Size(1280, 24)  # as far from its centre to its edge as a real picture
SEED = (Decimal("-0.9"), Decimal("-1.1"))
FORMULAS = [
    *(Formula(name, 2, julia) for name in FAMILIES for julia in (None, SEED)),
    Formula("mandelbrot", 3),
    Formula("mandelbrot", 16),
    Formula("burning-ship", 5),
    Formula("tricorn", 6, SEED),
]
SEAHORSE = "-0.743643887037158704752191506114774", "0.131825904205311970493132056385139"


def julia(re, im):
    return Formula(julia=(Decimal(re), Decimal(im)))


def title(formula):
    return f"{formula.name}-{formula.power}{'-julia' if formula.julia else ''}"


def check(renderer, scene, backend, size=SIZE, **options):
    field = finish(renderer.field(scene, size, backend))
    assert field.backend == backend
    assert check_against_truth(scene, field.smooth, size, **options) > 0
    return field


@pytest.mark.parametrize("formula", FORMULAS, ids=title)
def test_every_formula_at_home(renderer, backend, formula):
    check(renderer, Scene(formula.home, formula, 300), backend, Size(150, 100), samples=60)


@pytest.mark.parametrize("formula", FORMULAS, ids=title)
def test_every_formula_past_float64(renderer, backend, precision, formula):
    check(renderer, scene_at(*landing_point(formula, 340), "1e320", 4000, formula), backend, samples=6)


# Float32 ends at 230, skips begin near 1e7 and float64 ends at 1.2e11, for 720 rows; this picture has a thirtieth.
@pytest.mark.parametrize("zoom", ["6000", "8000", "1e8", "8e8", "3e12", "5e12", "1e18", "1e26"])
def test_both_sides_of_each_change_of_method(renderer, backend, precision, zoom):
    check(renderer, scene_at(*SEAHORSE, zoom, 30000), backend, samples=10)


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(scene_at("-2", "0", "1e400", 2000), id="tip of the needle"),
        pytest.param(scene_at("-1.99999999999999999999999999999", "1e-31", "1e31", 2000), id="beside the needle"),
        pytest.param(scene_at("0.00000000000000000003", "1", "1e21", 2000), id="the reference escapes first"),
        pytest.param(scene_at("0.250001", "0", "1e13", 9000), id="a slow passage"),
        pytest.param(scene_at("4.5e-12", "0", "3e13", 900, julia("0", "1")), id="beside a critical point"),
        pytest.param(scene_at("0", "0", "40", 20000, julia("0.2500001", "0")), id="a Julia set's slow drift"),
        pytest.param(scene_at("0", "0", "40", 2000, julia("0.25001", "0")), id="a seed that float32 would move"),
        pytest.param(scene_at("9000", "0", "0.001", 50), id="far outside"),
        pytest.param(scene_at("0", "1", "1e50", 900, rotate=33, flip=True, skew=Skew(5, 70)), id="turned"),
        pytest.param(scene_at("-2", "1e-402", "1e400", 2000, Formula("burning-ship")), id="along a fold"),
        pytest.param(
            scene_at("0", "0", "1e170", 4000, julia("0", "1")),
            id="a Julia set's critical point",
        ),
    ],
)
def test_hard_places(renderer, backend, precision, scene):
    check(renderer, scene, backend, samples=6)


@pytest.mark.parametrize("depth", [12, 170])
@pytest.mark.parametrize("aside", [0, 0.4 + 0.3j])
def test_a_minibrot_from_its_nucleus_and_beside_it(renderer, backend, precision, depth, aside):
    nucleus, period, size = minibrot_near_i(depth)
    scene = scene_at(*nucleus, 1 / size, 60 * period)
    scene = replace(scene, view=scene.view.centred_on(aside))
    field = check(renderer, scene, backend, Size(96, 64), samples=12)
    assert 0.04 < np.isinf(field.smooth).mean() < 0.08  # the set's area is 1.5, in a view of 24


@pytest.mark.usefixtures("precision")
def test_counts_pass_32_bits(renderer):
    """No test could wait for that, so the pixels' counts are moved on between two slices."""
    nucleus, period, size = minibrot_near_i(170)
    scene, device = scene_at(*nucleus, 1 / size, 10**15), finish(renderer.profile("cpu"))
    plan = finish(make_plan(scene, Size(256, 256), device, renderer.references))
    counts = finish(renderer.draw(plan, "cpu", bits=RAW)).pixels.ravel()
    workspace, tile = renderer.workspace(renderer.processors.cpu), Tile(0, 0, 256, 256)
    expected, pool = counts.copy(), workspace.scheduler.pools[0]

    workspace.field.reserve(plan.size, plan.channels)
    arguments = finish(workspace.scheduler.arguments(plan, plan.grid, 0, workspace.field))
    pool.prepare(plan.variant, arguments, tile, pauses=True)
    rounds = pool.slices(tile)
    next(left for left in rounds if left)
    waiting = pool.waiting()
    waiting["n"] += 2**40
    expected[waiting["row"] * 256 + waiting["column"]] += 2**40
    list(rounds)

    counts = workspace.field.read_counts().ravel()
    assert np.count_nonzero((counts > 2**40 + period) & np.isfinite(counts)) > 5
    assert counts == pytest.approx(expected, abs=1e-3, rel=0)


def test_the_limit_counts_the_step_that_passes_the_radius(renderer, backend):
    # From c = 1 the orbit is 1, 2, 5, 26, 677.
    counts = [finish(renderer.field(scene_at("1", "0", "100", n), Size(1, 1), backend)).smooth[0, 0] for n in (4, 5)]
    assert counts == [np.inf, pytest.approx(5 - np.log2(np.log(677)), abs=1e-4)]


@pytest.mark.parametrize("power", [2, 3, 16])
def test_the_smooth_count_is_continuous_across_bands(renderer, backend, power):
    scene = scene_at("2.2", "0", "8000", 50, Formula("mandelbrot", power))
    line = finish(renderer.field(scene, Size(4000, 1), backend)).smooth[0]
    assert np.abs(np.diff(line, 2)).max() < 5e-4 < np.ptp(line)


@pytest.mark.parametrize("formula", [Formula(), Formula("burning-ship"), Formula(julia=SEED)], ids=title)
def test_gradients_are_the_true_slopes_through_skips(renderer, backend, formula):
    scene, size = scene_at(*landing_point(formula, 340), "1e320", 4000, formula, rotate=20), Size(33, 21)
    gradient = finish(renderer.field(scene, size, backend, channels=("gradient",))).gradient
    for column, row in (3, 4), (30, 2), (9, 18):
        here, right, below = (smooth_count(scene, size, column + x, row + y) for x, y in ((0, 0), (1e-6, 0), (0, 1e-6)))
        assert gradient[row, column] == pytest.approx(complex(right - here, below - here) * 1e6, rel=0.01)


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(scene_at("0.6", "0.7", "10", 500), id="direct"),
        pytest.param(scene_at(*landing_point(Formula(), 340), "1e320", 4000), id="deep"),
        pytest.param(scene_at("0.4", "0.5", "1e40", 500), id="skips that reach the escape"),
        pytest.param(
            scene_at(*landing_point(Formula(julia=SEED), 340), "1e320", 4000, Formula(julia=SEED)), id="Julia"
        ),
    ],
)
def test_stripes_are_the_true_sums_through_skips(renderer, backend, precision, scene):
    size = Size(33, 21)
    found = finish(renderer.field(scene, size, backend, channels=("stripes",))).planes["stripes"]
    for column, row in (3, 4), (30, 2), (9, 18):
        assert found[row, column] == pytest.approx(stripes(scene, size, column, row), abs=0.01)


def test_the_survey_tells_executed_steps_from_skipped_ones(renderer):
    size = Size(128, 96)
    for scene, most_executed in (scene_at("0.7", "0.8", "20", 500), 1), (scene_at(0, 1, "1e300", 2000), 0.1):
        steps = finish(renderer.render(scene, size, "cpu")).steps
        counts = finish(renderer.field(scene, size, "cpu")).smooth
        assert np.isfinite(counts).all()
        assert sum(steps) == pytest.approx(counts.sum(), abs=8 * size.pixels)  # z runs a few steps past the radius
        assert 0 < steps.executed <= most_executed * sum(steps)
