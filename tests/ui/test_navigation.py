from dataclasses import replace
from decimal import Decimal

import pytest
from PySide6.QtCore import QPointF, Qt

from fractalview.scene import Scene, Skew, View

TWISTED = View(Decimal("-0.75"), Decimal("0.1"), Decimal(20), rotate=35, flip=True, skew=Skew(2, 60))
DEEP = View(Decimal(0), Decimal(1), Decimal("1e500"))


def assert_under(user, point, x, y):
    assert user.scene.view.offset_of(*point) == pytest.approx(user.canvas.offset_at(QPointF(x, y)), abs=1e-6)


@pytest.mark.parametrize("view", [View(), TWISTED, DEEP], ids=["upright", "twisted", "deep"])
def test_a_dragged_point_follows_the_cursor(open_window, view):
    user = open_window(Scene(view))
    point = user.point_under(50, 40)
    user.drag((50, 40), (130, 90))
    assert_under(user, point, 130, 90)
    assert user.frame().scene.view == user.scene.view


@pytest.mark.parametrize("view", [View(), TWISTED, DEEP], ids=["upright", "twisted", "deep"])
def test_the_wheel_zooms_about_the_cursor(open_window, view):
    user = open_window(Scene(view))
    point = user.point_under(200, 30)
    user.scroll(200, 30, angle=240)
    assert float(user.scene.view.zoom / view.zoom) == pytest.approx(2)
    assert_under(user, point, 200, 30)


def test_small_steps_of_a_fine_wheel_add_up_to_notches(user):
    zoom = user.scene.view.zoom
    for _ in range(30):
        user.scroll(100, 100, angle=-8)
    assert float(user.scene.view.zoom / zoom) == pytest.approx(0.5)


def test_a_right_drag_turns_the_picture_with_the_cursor(user):
    point = user.point_under(170, 80)
    user.drag((170, 80), (120, 130), Qt.MouseButton.RightButton)
    assert_under(user, point, 120, 130)


def test_hovering_moves_nothing(user):
    user.hover(10, 10)
    user.hover(90, 90)
    assert user.scene == Scene()


def test_keys_pan_zoom_and_go_home(user):
    home = user.scene.view
    user.press(Qt.Key.Key_Right)
    user.press(Qt.Key.Key_Up)
    user.press(Qt.Key.Key_Plus)
    assert user.scene.view == replace(home.centred_on(0.1).centred_on(0.1j), zoom=home.zoom * 2)
    user.press(Qt.Key.Key_Home)
    assert user.scene.view == home
