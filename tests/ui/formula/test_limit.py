from decimal import Decimal

import pytest
from PySide6.QtCore import Qt

from fractalview.scene import MOST_ITERATIONS, Colouring, CountRange, Formula, Scene, View

OUTSIDE = View(Decimal(3), Decimal(3), Decimal(10))  # quick at any limit


def test_auto_is_the_default_and_shows_the_limit_it_found(user):
    assert user.window.limit.auto.isChecked()
    assert user.window.limit.box.text() == f"{user.frame().scene.iterations:,}"


@pytest.mark.parametrize(("text", "limit"), [("777", 777), ("12,000", 12_000), ("1e15", MOST_ITERATIONS)])
def test_a_typed_limit_is_used_and_kept(open_window, text, limit):
    user = open_window(Scene(OUTSIDE))
    user.type_into(user.window.limit.box, text)
    assert user.canvas.hasFocus()
    user.scroll(10, 10)
    assert user.frame().scene.iterations == limit
    assert not user.window.limit.auto.isChecked()


@pytest.mark.parametrize("text", ["0", "-5", "1.5", "lots", "1e16", "nan"])
def test_a_bad_limit_is_explained_and_changes_nothing(user, text):
    shown = user.window.limit.box.text()
    user.type_into(user.window.limit.box, text)
    assert user.window.status.currentMessage().startswith("The iteration limit must be")
    assert (user.scene.iterations, user.window.limit.box.text()) == (None, shown)


def test_keys_double_and_halve_the_limit_and_return_to_auto(user):
    found = user.frame().scene.iterations
    user.press(Qt.Key.Key_I)
    assert user.scene.iterations == 2 * found
    user.press(Qt.Key.Key_I, Qt.KeyboardModifier.ShiftModifier)
    assert user.scene.iterations == found
    user.press(Qt.Key.Key_A)
    assert user.scene.iterations is None


def test_the_limit_stops_at_its_largest(open_window):
    user = open_window(Scene(OUTSIDE, iterations=MOST_ITERATIONS - 1))
    user.press(Qt.Key.Key_I)
    assert user.scene.iterations == MOST_ITERATIONS


def test_a_notice_says_when_many_pixels_hit_a_manual_limit(open_window):
    user = open_window(Scene(View(Decimal("-0.7462"), Decimal("-0.0959"), Decimal(1000)), iterations=20))
    user.frame()
    assert "100% of the pixels hit" in user.window.status.limit_notice.text()
    user.press(Qt.Key.Key_A)
    user.frame()
    assert not user.window.status.limit_notice.text()


def test_a_notice_says_when_pixels_stay_undecided_at_the_automatic_limit(open_window):
    user = open_window(Scene(View(Decimal("0.3"), Decimal("-0.9"), Decimal(10_000)), Formula("burning-ship")))
    user.frame()
    assert user.window.status.limit_notice.text() == "100% of the pixels stay undecided"


@pytest.mark.parametrize(("hold_limit", "after_moving"), [(False, None), (True, 321)])
def test_a_files_limit_and_colour_range_last_until_the_view_moves(open_window, hold_limit, after_moving):
    scene = Scene(iterations=321, colouring=Colouring(counts=CountRange(2, 30)))
    user = open_window(scene, hold_limit=hold_limit)
    assert user.frame().scene == scene
    assert user.window.limit.box.text() == "321"
    user.scroll(10, 10)
    assert (user.scene.iterations, user.scene.colouring.counts) == (after_moving, None)
