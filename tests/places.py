"""Places on a set's boundary, found to any depth by Newton's method in big numbers."""

import functools
import random
from decimal import Decimal

import gmpy2
import numpy as np
from gmpy2 import mpc, mpfr
from truth import STEPS

from fractalview.scene import Formula, Scene, View


def scene_at(re, im, zoom, iterations=None, formula=None, **turned):
    return Scene(View(Decimal(re), Decimal(im), Decimal(zoom), **turned), formula or Formula(), iterations)


def orbit_of(formula, pixel, steps):
    z, c = (pixel, mpc(*(mpfr(str(part)) for part in formula.julia))) if formula.julia else (mpc(0), pixel)
    return iterated(formula, z, c, steps)


def iterated(formula, z, c, steps):
    orbit, step = [z], STEPS[formula.name]
    for _ in range(steps):
        orbit.append(z := z if abs(complex(z)) > 1e10 else step(z, formula.power) + c)
    return orbit


def solve(function, guess, rounds):
    """In two real unknowns, since folds are not complex-differentiable."""
    for _ in range(rounds):
        value, x, y = linearised(function, guess)
        step = mpc((value.conjugate() * y).imag, (x.conjugate() * value).imag) / (x.conjugate() * y).imag
        guess -= step
        if not _nudge() < abs(step) < 4:
            break
    return guess


def linearised(function, point):
    """The value there, and its slopes along Re and Im."""
    value = function(point)
    return value, *((function(point + _nudge() * axis) - value) / _nudge() for axis in (1, 1j))


def _nudge():
    return mpfr(2) ** -(gmpy2.get_context().precision // 2)


def decimals(point, digits):
    return Decimal(f"{point.real:.{digits}f}"), Decimal(f"{point.imag:.{digits}f}")


@functools.cache
def landing_point(formula, digits):
    """A point whose orbit lands on a repelling cycle, so that there is detail around it at every depth."""
    rng = random.Random(1)

    def miss(pixel):
        orbit = orbit_of(formula, pixel, 5)
        return orbit[5] - orbit[3]

    for _ in range(400):
        with gmpy2.context(precision=200):
            point = solve(miss, mpc(gmpy2.rect(rng.uniform(0.7, 1.3), rng.uniform(0, 6.3))), 25)
            orbit = orbit_of(formula, point, 5)
            repels = abs(formula.power**2 * (orbit[3] * orbit[4]) ** (formula.power - 1)) > 2
            off_folds = all(min(abs(z.real), abs(z.imag)) > 0.01 for z in orbit[1:])
            around = (orbit_of(formula, point + 1e-12 * 1j**turn, 150) for turn in range(4))
            escapes = (any(abs(z) > 100 for z in orbit) for orbit in around)
            if not (abs(miss(point)) < 1e-40 and repels and off_folds and all(escapes)):
                continue
        with gmpy2.context(precision=8 * digits + 200):
            return decimals(solve(miss, point, digits.bit_length()), digits)
    raise AssertionError(f"no landing point found for {formula}")


@functools.cache
def minibrot_near_i(depth):
    """The nucleus, period and size of a minibrot about 10^-depth from i."""
    return in_minibrot(depth, 0)


def in_minibrot(depth, place):
    """The same, with the point that lies in that minibrot as `place` does in the whole set."""
    with gmpy2.context(precision=8 * depth + 200):
        c, z, slope, period = mpc(0, 1), mpc(0), mpc(0), 0
        while abs(slope) < mpfr(10) ** depth:
            z, slope, period = z * z + c, 2 * z * slope + 1, period + 1
        for _ in range(60):
            z, slope, product = c, mpc(1), mpc(1)
            for _ in range(period - 1):
                z, slope, product = z * z + c, 2 * z * slope + 1, 2 * z * product
            c -= z / slope
        return (
            decimals(c + place / (product * slope), 2 * depth + 30),
            period,
            Decimal(f"{1 / abs(product * slope):.6e}"),
        )


def steps_at(orbit):
    """How many steps lead to each of an orbit's points."""
    return np.append(0, orbit.approaches["sums"]["steps"][orbit.points["jump"][:-1]].cumsum())
