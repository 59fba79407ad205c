import random
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from places import landing_point, minibrot_near_i, scene_at
from truth import check_against_truth, disagreement

from fractalview.engine import Processors, ReferenceCache, Renderer
from fractalview.errors import FractalviewError, TooLargeError
from fractalview.progress import finish
from fractalview.scene import Colouring, CountRange, Formula, Palette, Scene, Size

SIZE = Size(160, 100)
VALLEY = scene_at("-0.743643887037158704752191506114774", "0.131825904205311970493132056385139", "1e20")


def julia(re, im):
    return Formula(julia=(Decimal(re), Decimal(im)))


def stages(work):
    return [progress.stage for progress in work]


def test_shallow_views_use_float32_and_deeper_ones_widen(renderer):
    views = [scene_at("-0.75", "0.1", zoom, 100) for zoom in ("1", "1e5")]
    assert [finish(renderer.field(scene, SIZE, "cpu")).precision for scene in views] == ["float32", "float64"]


def test_single_precision_holds_at_depth_and_widens_for_a_huge_picture(renderer, monkeypatch):
    monkeypatch.setenv("FRACTALVIEW_PRECISION", "single")
    scene = scene_at(0, 1, "1e400", 2000)
    assert finish(renderer.field(scene, SIZE, "cpu")).precision == "float32"
    assert finish(renderer.field(scene, Size(100_000, 1), "cpu")).precision == "float64"


def test_an_unknown_precision_is_refused(renderer, monkeypatch):
    monkeypatch.setenv("FRACTALVIEW_PRECISION", "half")
    with pytest.raises(FractalviewError, match="single or double"):
        finish(renderer.field(Scene(), SIZE, "cpu"))


@pytest.mark.parametrize(
    "scene",
    [Scene(), VALLEY, scene_at("0.2501", "0", "1e4"), scene_at(0, 0, 1, formula=julia("0.2500001", 0))],
    ids=["home", "deep", "cusp", "gate"],
)
def test_the_automatic_limit_blacks_out_nothing(renderer, scene):
    automatic = finish(renderer.field(scene, SIZE, "cpu"))
    black, limit = np.isinf(automatic.smooth).sum(), automatic.scene.iterations
    truly = np.isinf(finish(renderer.field(replace(scene, iterations=100 * limit), SIZE, "cpu")).smooth).sum()
    assert black - truly <= 2


def test_the_automatic_limit_rises_with_depth_and_falls_again(renderer):
    nucleus, period, size = minibrot_near_i(170)
    limits = [
        finish(renderer.field(scene_at(*nucleus, zoom), SIZE, "cpu")).scene.iterations for zoom in (1 / size, 1000)
    ]
    assert limits[0] > 100 * period > limits[1]


def test_the_automatic_limit_gives_up_on_chaos(renderer):
    ship = Formula("burning-ship")
    frame = finish(renderer.render(Scene(ship.home, ship), SIZE, "cpu"))
    assert frame.undecided > 0
    assert frame.scene.iterations <= 200_000


def test_a_view_where_nothing_ever_decides_gets_a_low_limit(renderer):
    siegel_disc = scene_at("-0.368684", "-0.337745", 40, formula=julia("-0.3905408702184", "-0.586787907346969"))
    assert finish(renderer.field(siegel_disc, Size(8, 8), "cpu")).scene.iterations == 5000


def test_an_endless_orbit_is_not_built_where_plain_iteration_is_right(renderer):
    assert "table" not in stages(renderer.field(scene_at("0.25", "0", "1e10", 10**6), Size(8, 8), "cpu"))


@pytest.mark.parametrize("seed", ["0", "-1"])
def test_a_superattracting_interior_is_found_at_depth(renderer, precision, seed):
    assert finish(renderer.render(scene_at(0, 0, "1e20", 10**5, julia(seed, 0)), Size(8, 8), "cpu")).undecided == 0


def test_a_julia_orbit_from_a_deeper_view_serves_a_wider_one(renderer):
    finish(renderer.field(scene_at("1e-30", 0, "1e35", 900, julia(0, 1)), SIZE, "cpu"))
    wider = scene_at("1e-30", 0, "1e29", 900, julia(0, 1))
    assert check_against_truth(wider, finish(renderer.field(wider, SIZE, "cpu")).smooth, SIZE) == 12


def test_pixels_that_hit_a_manual_limit_are_counted_and_the_interior_is_not(renderer):
    assert finish(renderer.render(replace(VALLEY, iterations=100), SIZE, "cpu")).undecided == 1
    inside = finish(renderer.render(scene_at("-0.12", "0.75", "1e30", 10**15), SIZE, "cpu"))
    assert inside.undecided == 0
    assert (inside.pixels[..., :3] == 0).all()


def test_a_field_does_not_depend_on_the_number_of_threads(renderer):
    with closing(Processors(7)) as more:
        other = finish(Renderer(more).field(VALLEY, SIZE, "cpu")).smooth
        assert np.array_equal(finish(renderer.field(VALLEY, SIZE, "cpu")).smooth, other)


@pytest.mark.parametrize("formula", [Formula(), Formula("burning-ship")], ids=lambda formula: formula.name)
def test_wandering_to_a_place_agrees_with_opening_it(processors, backend, precision, formula):
    rng, wanderer = random.Random(3), Renderer(processors)
    target = landing_point(formula, 340)
    scene = scene_at(*target, "1e3", 3000, formula)
    for move in range(150):
        about = scene.view.offset_of(*target)
        view = scene.view.zoomed(2 ** rng.uniform(-2, 4), about)
        scene = replace(scene, view=view.centred_on(about / 2 + complex(rng.gauss(0, 0.2), rng.gauss(0, 0.2))))
        smooth = finish(wanderer.field(scene, SIZE, backend)).smooth
        if move % 15 == 14:
            opened = finish(Renderer(processors).field(scene, SIZE, "cpu", channels=("gradient",)))
            assert disagreement(opened.smooth, smooth, opened.gradient) <= 0.001


def test_the_orbit_is_reused_while_the_view_pans_and_zooms(renderer):
    scene = replace(VALLEY, iterations=20000)
    finish(renderer.field(scene, SIZE, "cpu"))
    orbit = renderer.references.reference.centre_orbit
    steps = orbit.steps
    finish(renderer.field(replace(scene, view=scene.view.centred_on(0.2).zoomed(0.8)), SIZE, "cpu"))
    assert renderer.references.reference.centre_orbit is orbit
    assert orbit.steps == steps


def test_cancelling_at_any_slice_leaves_the_renderer_sound(processors, backend):
    expected, renderer = finish(Renderer(processors).render(VALLEY, SIZE, backend)).pixels, Renderer(processors)
    for slices in range(1, 40, 3):
        renderer.references = ReferenceCache()
        with closing(renderer.render(VALLEY, SIZE, backend)) as work:
            for _ in zip(range(slices), work, strict=False):
                pass
        assert np.array_equal(finish(renderer.render(VALLEY, SIZE, backend)).pixels, expected)


def test_colours_follow_the_palette_and_the_count(renderer, backend):
    palette = Palette("ramp", ((0.0, "#000000"), (0.5, "#ff8000")))
    scene = Scene(iterations=200, colouring=Colouring(palette, 0.5, 0.1, "#0102ff", CountRange(-5, 4)))
    smooth = finish(renderer.field(scene, SIZE, backend)).smooth.copy()
    blue, green, red, alpha = np.moveaxis(finish(renderer.render(scene, SIZE, backend)).pixels.astype(int), 2, 0)
    outside = np.isfinite(smooth)
    turns = (0.1 + 0.5 * 0.36 * np.log2(1 + (smooth[outside] + 5) / 4)) % 1
    assert np.abs(red[outside] - 255 * (1 - abs(2 * turns - 1))).max() < 1
    assert (set(blue[outside]), set(blue[~outside]), set(green[~outside]), set(alpha.flat)) == ({0}, {255}, {2}, {255})


def test_anti_aliasing_averages_edges_in_linear_light(renderer, backend):
    """A white outside and a black inside: the light of a picture is then the area outside the set."""
    scene = Scene(iterations=5000, colouring=Colouring(Palette("white", ((0.0, "#ffffff"),))))
    fine = np.isfinite(finish(renderer.field(scene, Size(640, 400), backend)).smooth)
    coverage = fine.reshape(50, 8, 80, 8).mean(axis=(1, 3))
    grey = finish(renderer.render(scene, Size(80, 50), backend, samples=64)).pixels[..., 0]
    partial = (grey > 0) & (grey < 255)
    assert partial.sum() > 80
    assert np.abs(((grey[partial] / 255 + 0.055) / 1.055) ** 2.4 - coverage[partial]).mean() < 0.03


def test_a_picture_too_large_is_refused_before_any_work(renderer):
    with pytest.raises(TooLargeError, match="megapixels"):
        next(renderer.render(Scene(), Size(10**6, 10**6), "cpu"))
