import cmath
import math
from decimal import Decimal

import gmpy2
import pytest

from fractalview.analysis.minibrot import find_minibrot
from fractalview.errors import FractalviewError
from fractalview.gallery import read_gallery
from fractalview.progress import finish
from fractalview.scene import Formula, View

GALLERY = read_gallery()


def find(view, power=2, offset=0j):
    return finish(find_minibrot(Formula(power=power).recurrence, view, offset, 10**6))


def big(re, im="0"):
    return gmpy2.mpc(gmpy2.mpfr(str(re)), gmpy2.mpfr(str(im)))


def returns(c, power, period, count):
    """Every period-th point of the critical orbit."""
    z, points = big(0), []
    for _ in range(count):
        for _ in range(period):
            z = z**power + c
        points.append(z)
    return points


def assert_is_a_copy_of_the_set(minibrot, power):
    """At the copy's point C, the orbit's returns are those of w^power + C, to scale. At the nucleus they are 0."""
    with gmpy2.context(precision=200 - 4 * minibrot.size.adjusted()):
        nucleus, point = big(minibrot.re, minibrot.im), 0.3 + 0.8j
        unit = big(minibrot.size) * cmath.rect(1, math.radians(minibrot.degrees))
        first, second = returns(nucleus + unit * point, power, minibrot.period, 2)
        assert complex(second / first) == pytest.approx(point ** (power - 1) + 1, abs=1e-3)
        assert abs(returns(nucleus, power, minibrot.period, 1)[0] / first) < 1e-12


@pytest.mark.parametrize(
    ("power", "period", "nucleus"),
    [
        (2, 1, 0j),
        (2, 2, -1 + 0j),
        (2, 3, -1.7548776662466927 + 0j),
        (2, 3, -0.12256116687665362 + 0.7448617666197442j),
        (2, 4, -0.15652016683375508 + 1.0322471089228318j),
        (3, 2, 1j),
        (16, 2, -1 + 0j),
    ],
)
def test_known_nuclei_are_found_from_beside_them(power, period, nucleus):
    found = find(View(Decimal(nucleus.real), Decimal(nucleus.imag), Decimal(1000)), power, 0.01 + 0.005j)
    assert (found.period, complex(found.re, found.im)) == (period, pytest.approx(nucleus, abs=1e-14))


def test_the_last_minibrot_of_period_600_on_the_needle_is_where_theory_puts_it():
    """Its nucleus tends to -2 + 6 pi^2 / 4^(p + 1), and its size to 6 pi^2 / 16^p."""
    with gmpy2.context(precision=3000):
        gap = 6 * gmpy2.const_pi() ** 2 / 4**601
        found = find(View(Decimal(str(gap - 2)), Decimal(0), Decimal(str(1 / gap))), offset=0.003 + 0.002j)
        assert found.period == 600
        assert abs((big(found.re, found.im) + 2) / gap - 1) < 1e-300
        assert float(big(found.size).real * 16**600) == pytest.approx(6 * math.pi**2, rel=1e-5)
    assert_is_a_copy_of_the_set(found, 2)


@pytest.mark.parametrize("stem", ["cubic", "kf-1e14", "flake-4e157", "snake-4e533"])
def test_period_nucleus_size_and_orientation_hold_under_plain_iteration(stem):
    scene = GALLERY[stem].scene
    found = find(scene.view, scene.formula.power, 0.004j)
    assert abs(scene.view.offset_of(found.re, found.im)) < 0.1
    assert_is_a_copy_of_the_set(found, scene.formula.power)


def test_a_deep_minibrot_of_power_5_holds_under_plain_iteration():
    re, im = "0.715388705775101950069133864397063348265504396507", "0.528194989834962819232957945113871550631246342201"
    assert_is_a_copy_of_the_set(find(View(Decimal(re), Decimal(im), Decimal("1e40")), power=5), 5)


def test_going_there_frames_it_upright_and_halfway_is_in_log_zoom():
    view = GALLERY["kf-1e14"].scene.view
    found = find(view)
    there, halfway = found.seen_from(view), found.seen_from(view, 0.5)
    assert float(found.size / there.height) == pytest.approx(0.2, rel=1e-4)
    assert there.oriented(1) == pytest.approx(cmath.rect(1, math.radians(found.degrees)), abs=1e-4)
    assert float(halfway.zoom**2 / view.zoom / there.zoom) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize(("re", "hint"), [("1", "another point"), ("-0.2", "inside the set")])
def test_where_there_is_none_it_says_what_to_try(re, hint):
    with pytest.raises(FractalviewError, match=hint):
        find(View(Decimal(re), Decimal("0.1"), Decimal(1000)))


def test_a_long_search_comes_in_slices_and_leaves_the_precision_alone_between_them():
    steps = find_minibrot(Formula().recurrence, GALLERY["snake-4e533"].scene.view, 0j, 10**6)
    slices = [(progress.stage, gmpy2.get_context().precision) for progress in steps]
    assert len(slices) > 10
    assert set(slices) - {("compile", 53)} == {("period", 53), ("nucleus", 53)}
