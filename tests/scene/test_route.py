import itertools
from decimal import Decimal

import pytest

from fractalview.gallery import read_gallery
from fractalview.scene import Scene, View
from fractalview.scene.route import LONGEST, Route

SCENES = [
    Scene(),
    Scene(View(Decimal(5000), zoom=Decimal("0.001"))),
    *(place.scene for place in read_gallery().values()),
]
STEPS = 200


def jumps(route):
    """How many steps move the picture by more than a fraction of itself."""
    scenes = [route.scene(step / STEPS) for step in range(STEPS + 1)]
    return sum(
        old.formula != new.formula
        or not all(abs(new.view.offset_of(*old.view.point_at(offset)) - offset) < 0.2 for offset in (0, 0.5))
        for old, new in itertools.pairwise(scenes)
    )


@pytest.mark.parametrize("start", [SCENES[0], SCENES[1], SCENES[7], SCENES[-1]], ids=["home", "far", "shallow", "deep"])
def test_every_route_is_short_ends_exactly_and_has_at_most_one_cut(start):
    for goal in SCENES:
        route = Route(start, goal)
        assert route.length <= LONGEST
        assert route.scene(1) == goal
        assert jumps(route) <= (route.cut > 0)


def test_neighbours_at_any_depth_are_joined_without_a_cut():
    start = SCENES[-1]
    route = Route(start, Scene(start.view.centred_on(300).zoomed(10)))
    assert route.scene(0).view.offset_of(start.view.re, start.view.im) == 0
    assert route.scene(0.4).view.zoom * 100 < start.view.zoom
    assert jumps(route) == 0
