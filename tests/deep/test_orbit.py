import cProfile
from decimal import Decimal, localcontext
from types import SimpleNamespace

import gmpy2
import psutil
import pytest
from places import minibrot_near_i

from fractalview.deep.orbit import Orbit
from fractalview.deep.points import plain_values
from fractalview.errors import TooLargeError
from fractalview.progress import finish
from fractalview.scene import Formula


def orbit_of(c, gap, length):
    orbit = Orbit(Formula().recurrence, tuple(map(Decimal, c)), gap)
    finish(orbit.extend(gap + 10, length))
    return orbit


def test_it_stops_at_the_period_with_every_point_right():
    nucleus, period, _ = minibrot_near_i(170)
    orbit = orbit_of(nucleus, -1140, 10**15)
    assert orbit.last == period
    with gmpy2.context(precision=3000):
        c = z = gmpy2.mpc(*(gmpy2.mpfr(str(part)) for part in nucleus))
        for value in plain_values(orbit.points[1:-1]):
            assert value == pytest.approx(complex(z), rel=1e-14)
            z = z * z + c


def test_it_stops_on_an_attracting_cycle():
    assert orbit_of(("-0.5", "0.3"), -100, 10**15).last < 1000


def test_inside_a_minibrot_it_stops_at_a_pass_near_0():
    (re, im), period, size = minibrot_near_i(12)
    with localcontext(prec=60):
        orbit = orbit_of((re + size / 10, im), -120, 10**15)
    assert orbit.last > period
    assert orbit.last % period == 0


def test_it_stops_on_escape():
    assert orbit_of(("1", "0"), -100, 10**15).last == 5


def test_it_grows_only_to_the_limit_and_can_go_on():
    orbit = orbit_of(("0.25", "0"), -100, 500)
    assert orbit.last == 500
    finish(orbit.extend(-90, 5000))
    assert (orbit.points == orbit_of(("0.25", "0"), -100, 5000).points).all()


def test_growing_leaves_a_reader_its_points():
    orbit = orbit_of(("0.25", "0"), -100, 500)
    read = orbit.points
    finish(orbit.extend(-90, 5000))
    whole = orbit_of(("0.25", "0"), -100, 5000).points
    assert (orbit.points == whole).all()
    assert (read == whole[:501]).all()


def test_it_grows_under_a_profiler():
    assert cProfile.Profile().runcall(orbit_of, ("0.25", "0"), -100, 5000).last == 5000


def test_one_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=50 * 2**20))
    with pytest.raises(TooLargeError, match="would not fit"):
        orbit_of(("0.25", "0"), -100, 10**12)
