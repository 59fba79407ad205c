from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fractalview.errors import SceneError
from fractalview.scene import Colouring, Formula, Palette, Scene, Skew, View
from fractalview.scene.decimals import parse_decimal, parse_whole, split_binary

offsets = st.builds(complex, st.floats(-1, 1), st.floats(-0.5, 0.5))
views = st.builds(
    View,
    st.decimals(-2, 2, places=30),
    st.decimals(-2, 2, places=30),
    st.integers(0, 6000).map(lambda exponent: Decimal(f"3e{exponent}")),
    st.floats(-360, 360),
    st.booleans(),
    st.builds(Skew, st.floats(1, 50), st.floats(0, 180)),
)


@given(views, offsets)
def test_an_offset_and_its_point_are_inverses(view, offset):
    assert view.offset_of(*view.point_at(offset)) == pytest.approx(offset, abs=1e-9)


@given(views, offsets, st.floats(0.1, 10))
def test_zooming_holds_the_chosen_point_still(view, about, factor):
    assert view.zoomed(factor, about).offset_of(*view.point_at(about)) == pytest.approx(about, abs=1e-8)


def test_an_offset_is_skewed_then_flipped_then_rotated():
    view = View(zoom=Decimal(4), rotate=90, flip=True, skew=Skew(2, 0))
    assert complex(*map(float, view.point_at(1 + 1j))) == pytest.approx((2 - 0.5j) * 1j)


def test_a_pan_at_depth_changes_only_the_last_digits():
    view = View(Decimal("-1.25"), Decimal(0), Decimal("4e5000")).centred_on(0.5)
    assert Fraction(view.re) == Fraction(-5, 4) + Fraction(1, 2 * 10**5000)


def test_zooming_stops_at_the_limits():
    assert View().zoomed(1e-9).zoom == Decimal("0.001")
    assert View(zoom=Decimal("1e1000000")).zoomed(10).zoom == Decimal("1e1000000")


def test_a_number_past_a_float_splits_exactly():
    mantissa, exponent = split_binary(Decimal("3e-5000"))
    assert Fraction(mantissa) * Fraction(2) ** exponent / Fraction(3, 10**5000) == pytest.approx(1, rel=1e-15)


def test_numbers_read_as_people_paste_them():
    assert parse_decimal(" \N{MINUS SIGN}1.2\r\n34E+002 ", "re") == Decimal("-123.4")
    assert parse_whole("1e12", "iterations") == 10**12


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda: View(zoom=Decimal(0)), "zoom"),
        (lambda: View(zoom=Decimal("1e1000001")), "zoom"),
        (lambda: View(re=Decimal("nan")), "re"),
        (lambda: View(im=Decimal("0." + "1" * 1_100_000)), "digits"),
        (lambda: View(rotate=float("inf")), "rotate"),
        (lambda: Skew(0.5), "stretch"),
        (lambda: Formula("celtic", 3), "power"),
        (lambda: Formula("newton"), "newton"),
        (lambda: Formula(julia=(Decimal(99), Decimal(0))), "seed"),
        (lambda: Scene(iterations=10**15 + 1), "iterations"),
        (lambda: parse_decimal("1,5", "re"), "decimal mark"),
        (lambda: parse_whole("2.5", "iterations"), "whole"),
    ],
)
def test_bad_values_are_refused_by_name(make, names):
    with pytest.raises(SceneError, match=names):
        make()


def test_a_script_may_give_the_values_that_come_naturally():
    assert Formula(julia=-0.8 + 0.1j) == Formula(julia=["-0.8", "0.1"])
    assert type(Scene(iterations=np.int64(1000)).iterations) is type(Scene(iterations=1e3).iterations) is int
    assert hash(Palette("", [[0, "#000000"]])) == hash(Palette("", ((0.0, "#000000"),)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Formula(julia=(1, 2, 3)),
        lambda: Colouring("ember"),
        lambda: Colouring(density="high"),
        lambda: Scene(iterations=10.5),
    ],
)
def test_other_values_are_refused_at_once(make):
    with pytest.raises(SceneError):
        make()
