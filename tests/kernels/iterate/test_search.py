"""A slice of the random search, and one scene for each kind of wrong picture that a search has found."""

import math
from dataclasses import replace

import numpy as np
import pytest
from places import scene_at
from random_scenes import EVERY_FORMULA, Case, random_case
from random_search import examine, search
from truth import judge, smooth_count

from fractalview import api
from fractalview.scene import Formula, Size, Skew

SHIP = Formula("burning-ship")
DEEP_SEED = "-0.10109636384551415866672915710206174060635", "-0.95628651080896428285132256240987909815063"
SPIRAL_SEED = "-0.16109653364938320454099719", "0.65019536920246741103699061"
QUARTIC_SEED = "0.6053546226653795622", "0.1231223516753570203"
NECK_SEED = "0.35672025382838615376503", "0.32871264387207234763018"

# The size, then the centre, the zoom, the limit and any formula.
FOUND = {
    "at a deep minibrot's edge": (
        (96, 54), "-0.2217220240480869228366319834", "-1.1195049403153627611971944434", "1.2e23", 20000
    ),
    "inside a deep minibrot's Julia set": (
        (7, 720), "3.12177127e-14", "4.14496576e-14", "6.706e13", 11724, Formula(julia=DEEP_SEED)
    ),
    "a seed far from 0": (
        (1280, 36), "2.330483032306905574", "-4.370431115069025306", "2.4e12", 1000, Formula(julia=(16, 16))
    ),
    "twice through a slow passage": ((1280, 4), "0.2500001", "6.325e-11", "1.8e12", 25000),
    "a cycle that rounds one way": ((7, 720), "-0.74926238060613", "-0.05285011963991", "5.239e5", 30000),
    "the same in a Julia set": (
        (1, 1081), "-0.16109653364938320454", "0.65019536920246741104", "2.626e11", 30000, Formula(julia=SPIRAL_SEED)
    ),
    "a reference that settles slowly": ((1921, 3), "0.249990214622", "0.000003896694", "3901551", 5769),
    "a reference that ends in a passage": ((1280, 5), "-0.749993432470", "-0.002959165818", "2076160", 5460),
    "a passage that only the seed meets": ((97, 61), "0", "0", "2.12", 30000, Formula(julia=NECK_SEED)),
    "many skips at the edge of their range": (
        (240, 135), "-0.6301053054786537876377431043128926", "-0.4448624125960699977220140929549431", "1.75e22", 30000
    ),
    "sheared by folds": (
        (3840, 2), "-0.9387742997522894300", "-0.2898565872951358471", "502471973786.88", 30000,
        Formula("perpendicular-ship"),
    ),
    "a Ship's minibrot on the needle": (
        (1921, 3), "-1.543689012692076361111092163649201423853058093457", "-1.6849023741e-38", "1.55e42", 10968, SHIP
    ),
    "sheared, with no reference": (
        (97, 61), "-1.456232320527337", "-0.634375055853984", "2183.295081967213114754098361", 420, Formula("celtic")
    ),
    "a Julia set's pixel right on 0": (
        (1921, 3), "0", "0", "853.5643333333333333333333333", 476, Formula(power=4, julia=QUARTIC_SEED)
    ),
    "a gap that shrinks while delta is large": (
        (240, 135), "0.8107711109724879163432972", "0.0219966665099985108435321", "5.728e16", 30000, Formula(power=15)
    ),
    "lingering at the heart of a spiral": (
        (1280, 5), "-0.40704184676025051413", "-0.57840540817199443534", "208880374903.040", 30000
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", FOUND)
def test_what_a_search_once_found(backend, precision, kind):
    size, *place = FOUND[kind]
    finding = examine(Case(kind, scene_at(*place), Size(*size)), backend, precision)
    assert not finding.faults, str(finding)
    assert finding.verdicts["right"] > 1


@pytest.mark.parametrize(
    "scene",
    [
        scene_at("-0.221722024048086922836724256", "-1.119504940315362761196939551", "1.1e23", 5000),
        scene_at("1.071435335056521239702395828", "-1.056708367318314038021963901", "2.9e21", 8000, SHIP),
    ],
    ids=["mandelbrot", "ship"],
)
def test_the_inside_of_a_deep_minibrot_is_inside(backend, precision, scene):
    assert smooth_count(scene, Size(64, 36), 0, 0) == math.inf
    assert np.isinf(api.counts(scene, (64, 36), backend=backend)).all()


def test_a_pixel_in_the_neck_stays_for_as_long_as_it_should(backend, precision):
    scene, size = scene_at("-0.75", "1e-3", "3e5", 21000), Size(320, 180)
    assert api.counts(scene, size, backend=backend)[162, 134] == smooth_count(scene, size, 134, 162) == math.inf


# The size, the pixel, the scene, and how its view is turned.
FOUND_PIXELS = {
    "wandering in a folded minibrot": (
        (240, 135), (71, 74),
        ("-1.5434635667852430728385674", "-2.360351652446e-13", "12620444444444.44444444444444", 4087, SHIP),
        {"rotate": 90},
    ),
    "sheared more than its reference": (
        (1280, 5), (194, 1),
        ("-1.697555675992719940602379853543653341519", "1.70287287972444e-25", "3.91936e27", 6531, SHIP),
        {"rotate": 90, "flip": True, "skew": Skew(2.0608432025087713, 167.48199291044406)},
    ),
    "skipping at the edge of the range for many periods": (
        (1280, 5), (0, 0),
        (
            "-1.2810925234858545823689893532449164337729", "-0.4352107804397372920033823185421847853741",
            "5.9500733389312e28", 30000,
        ),
        {"rotate": 60.25441965440888},
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", FOUND_PIXELS)
def test_a_pixel_that_a_search_once_found(backend, precision, kind):
    size, (column, row), place, turn = FOUND_PIXELS[kind]
    scene = scene_at(*place)
    scene = replace(scene, view=replace(scene.view, **turn))
    got = api.counts(scene, size, backend=backend)[row, column]
    assert judge(scene, Size(*size), column, row, got) == "right"


def test_an_orbit_that_runs_along_a_crease(backend, precision):
    case = random_case(661909219, [formula for formula in EVERY_FORMULA if formula.power in (2, 3, 5)])
    counts = api.counts(case.scene, case.size, backend=backend)
    assert "wrong" not in [judge(case.scene, case.size, column, 1, counts[1, column]) for column in (56, 1719)]


@pytest.mark.parametrize("seed", range(60))
def test_random_scenes(backend, seed):
    """At power 2, whose kernels other tests compile anyway."""
    finding = search(seed, backend, formulas=[formula for formula in EVERY_FORMULA if formula.power == 2])
    assert not finding.faults, str(finding)
