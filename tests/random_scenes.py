"""Random scenes for the search: walks along the boundary, and views aimed at what is hard to get right.

An *aim* takes a random generator and a formula, and finds a `Place` in that formula's parameter plane.
"""

import cmath
import math
import random
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpc, mpfr
from places import decimals, iterated, linearised, orbit_of, solve

from fractalview import api
from fractalview.formula.catalogue import FAMILIES
from fractalview.scene import Formula, Scene, Size, Skew, View

EVERY_FORMULA = [Formula(name, power) for name, family in FAMILIES.items() for power in family.powers]
# Errors grow with the distance from the centre, so strips stand in for large pictures.
SIZES = [
    Size(1280, 5),
    Size(1921, 3),
    Size(7, 720),
    Size(3840, 2),
    Size(97, 61),
    Size(64, 64),
    Size(1, 1081),
    Size(240, 135),
]
MOST_STEPS = 30_000
MOST_BIT_STEPS = 40_000_000  # so that the truth stays affordable at any depth
MOST_TRIES = 60  # of one aim, which the formula may not offer
GOLDEN = (math.sqrt(5) - 1) / 2
WALK_SIZE = Size(24, 24)


class Place(NamedTuple):
    point: mpc
    width: mpfr  # of what is worth seeing there
    steps: int  # that its pixels take, roughly at most


class Case(NamedTuple):
    kind: str
    scene: Scene
    size: Size


class MissError(Exception):
    """Newton's method went astray, and the aim must be taken again."""


def random_case(seed, formulas=EVERY_FORMULA, kinds=None):
    rng = random.Random(seed)
    formula = rng.choices(formulas, [_popularity(formula) for formula in formulas])[0]
    aims = ANY_FORMULA + (HOLOMORPHIC if formula.name == "mandelbrot" else [])
    aims = [aim for aim in aims if not kinds or aim.__name__ in kinds]
    decades = rng.choices([6, 14, 30, 60, 400], [4, 5, 5, 2, 1])[0]
    while True:
        aim = rng.choice(aims)
        for _ in range(MOST_TRIES):
            with suppress(MissError), gmpy2.context(precision=12 * decades + 400):
                return _case(rng, aim, formula, rng.uniform(decades / 4, decades))


def _popularity(formula):
    return (3 if formula.name == "mandelbrot" else 1) * {2: 24, 3: 6, 4: 3, 5: 3}.get(formula.power, 1)


def _case(rng, aim, formula, decades):
    place, size, kind = aim(rng, formula, decades), rng.choice(SIZES), aim.__name__
    if aim is far_seed or (rng.random() < 0.3 and abs(place.point) < 16):
        formula = replace(formula, julia=_exact(place.point, place.width / 1e6))
        place, kind = _in_julia_set(rng, formula, place, decades), f"{kind}, Julia"
    if not (abs(place.point) < 30 and place.width < 1000):
        raise MissError
    turned = {
        "rotate": rng.choice([0, 0, 90, rng.uniform(0, 360)]),
        "flip": rng.random() < 0.2,
        "skew": Skew(10 ** rng.uniform(0, 2), rng.uniform(0, 180)) if rng.random() < 0.15 else Skew(),
    }
    view = View(*_exact(place.point, place.width), Decimal(f"{4 / place.width:.3e}"), **turned)
    scene = Scene(view, formula, max(100, min(MOST_STEPS, round(place.steps * rng.uniform(0.7, 2)))))
    if aim is boundary or rng.random() < 0.3:
        scene, kind = _walked(rng, scene, min(decades, 40) if aim is boundary else rng.uniform(0, 10)), f"{kind}, walk"
    bits = 4 * max(1, scene.view.zoom.adjusted()) * (formula.power if formula.julia else 1)
    scene = replace(scene, iterations=min(scene.iterations, MOST_BIT_STEPS // bits))
    zoom = max(scene.view.zoom * max(size) / size.height, Decimal("0.001"))
    aside = complex(*(rng.uniform(-0.5, 0.5) * (side - 1) for side in size)) / size.height * (rng.random() < 0.4)
    return Case(kind, replace(scene, view=replace(scene.view, zoom=zoom).centred_on(aside)), size)


def _exact(point, width):
    return decimals(point, max(0, -int(gmpy2.log10(width))) + 9)


def _around(rng, width):
    return width * mpc(cmath.rect(rng.random(), rng.uniform(0, math.tau)))


def _walked(rng, scene, decades):
    """Zoom in on slow pixels, as an explorer does."""
    while decades > 0:
        counts = api.counts(scene, WALK_SIZE, backend="cpu")
        escaped = np.argsort(np.where(counts < np.inf, -counts, np.inf), axis=None)[: np.isfinite(counts).sum()]
        if not escaped.size:
            break
        dust = np.ptp(counts.flat[escaped]) < 10  # where only the slowest pixel is near the set
        row, column = divmod(int(escaped[0 if dust else int(escaped.size * rng.random() ** 3 / 8)]), WALK_SIZE.width)
        offset, step = complex(column - 11.5, 11.5 - row) / WALK_SIZE.height, rng.uniform(0.5, 1.1)
        limit = min(MOST_STEPS, max(scene.iterations, 4 * int(counts[row, column])))
        scene = replace(scene, view=scene.view.centred_on(offset).zoomed(10**step), iterations=limit)
        decades -= step
    return scene


def _in_julia_set(rng, formula, seed, decades):
    """The whole set, or round the seed, the critical point or a cycle."""
    width = mpfr(10) ** -decades
    match rng.randrange(5) if abs(seed.point) < 2 else rng.choice([0, 3, 3, 3]):
        case 0:
            return Place(mpc(0), 3 * max(1, abs(seed.point)) ** (1 / formula.power), seed.steps)
        case 1:
            return seed._replace(width=seed.width * 10 ** rng.uniform(-2, 2))
        case 2:
            width = seed.width ** (1 / formula.power) * 10 ** rng.uniform(-3, 1)
            return Place(_around(rng, width) * rng.choice([0, 1]), width, seed.steps)
        case 4:  # where the orbit of 0 lingers, if it has a cycle or a slow passage
            point = rng.choice(orbit_of(formula, mpc(0), seed.steps // 40 + 2)[-2:])
            return Place(point if abs(point) < 2 else mpc(0), mpfr(10) ** -rng.uniform(0, 5), seed.steps)
    period, guess = rng.randint(1, 3), _around(rng, 1.5 * max(1, abs(seed.point)) ** (1 / formula.power))
    point = _root(lambda z: orbit_of(formula, z, period)[-1] - z, guess)
    return Place(point + _around(rng, width), width, seed.steps + int(20 * decades))


def _root(function, guess):
    root = solve(function, guess, 40)
    if not abs(function(root)) < mpfr(2) ** -(gmpy2.get_context().precision // 2):
        raise MissError
    return root


def boundary(rng, formula, decades):
    return Place(mpc(float(formula.home.re), float(formula.home.im)), mpfr(3), 1000)


def far_seed(rng, formula, decades):
    return Place(mpc(*(rng.choice([16, -16, rng.uniform(-16, 16)]) for _ in "xy")), mpfr(1), 300)


def _misiurewicz(formula, guess, before, period, least_multiplier=1.02):
    """A point whose orbit lands on a repelling cycle."""

    def miss(c):
        orbit = orbit_of(formula, c, before + period)
        return orbit[-1] - orbit[before]

    point = _root(miss, guess)
    orbit = orbit_of(formula, point, before + period)
    multiplier = math.prod(formula.power * abs(z) ** (formula.power - 1) for z in orbit[before:-1])
    if multiplier < least_multiplier or abs(orbit[-1]) > 2:
        raise MissError
    return point, period / float(gmpy2.log10(multiplier))  # the steps that a decade of zoom adds


def spiral(rng, formula, decades):
    point, steps = _misiurewicz(formula, _around(rng, 1.6), rng.randint(2, 7), rng.randint(1, 4))
    width = mpfr(10) ** -decades
    return Place(point + _around(rng, width) * rng.choice([0, 1]), width, int(300 + 3 * steps * (decades + 5)))


def _nucleus(rng, formula, decades, on_needle=False):
    """Of a minibrot about 10^-decades across, with its period and its size."""
    guess = mpc(rng.uniform(-2, -1.1)) if on_needle else _around(rng, 1.6)
    point, steps = _misiurewicz(formula, guess, rng.randint(2, 7), rng.randint(1, 4))
    width = mpfr(10) ** -(decades * (1 - 1 / formula.power))
    point += width * rng.uniform(-1, 1) if on_needle else _around(rng, width)
    orbit = orbit_of(formula, point, int(min(steps * (decades + 2) + 10, 1500)))
    period = min(range(1, len(orbit)), key=lambda n: abs(complex(orbit[n])))
    nucleus = _root(lambda c: orbit_of(formula, c, period)[-1], point)
    orbit = orbit_of(formula, nucleus, period)
    growth = math.prod((formula.power * abs(z) ** (formula.power - 1) for z in orbit[1:-1]), start=mpfr(1))
    _, x, y = linearised(lambda c: orbit_of(formula, c, period)[-1], nucleus)
    size = 1 / (gmpy2.sqrt(abs((x.conjugate() * y).imag)) * growth ** (1 / (formula.power - 1)))
    if not mpfr(2) ** -(gmpy2.get_context().precision // 3) < size < 2:
        raise MissError
    return nucleus, period, size


def minibrot(rng, formula, decades):
    """Whole, inside or at its edge."""
    nucleus, period, size = _nucleus(rng, formula, decades)
    width = size * 10 ** rng.choice([rng.uniform(-1.5, 1), rng.uniform(-8, 3)])
    return Place(nucleus + _around(rng, size) * rng.choice([0, 0.3, 1.3]), width, 100 * period)


def needle(rng, formula, decades):
    """Or whatever else the negative real axis passes through."""
    nucleus, period, size = _nucleus(rng, formula, decades, on_needle=True)
    width = size * 10 ** rng.choice([rng.uniform(-1.5, 1), rng.uniform(-10, 2)])
    along = rng.choice([0, 0.25, -0.75, -2, 2, rng.uniform(-2, 2)])
    return Place(nucleus + along * size + _around(rng, width) * rng.choice([0, 1]), width, 100 * period)


def axis(rng, formula, decades):
    """Where the set ends along an axis, which for a formula with folds is a crease."""
    direction, steps = rng.choice([1, -1, 1j, -1j]), rng.choice([100, 300, 1000])
    inside, outside = mpfr(0), mpfr(2.5)
    for _ in range(int(3.4 * min(decades, 25))):
        middle = (inside + outside) / 2
        escapes = abs(orbit_of(formula, middle * mpc(direction), steps)[-1]) > 2
        inside, outside = (inside, middle) if escapes else (middle, outside)
    return Place(outside * mpc(direction), outside - inside, 3 * steps)


def _with_multiplier(rng, formula, decades, multiplier):
    """The c in a minibrot, or in the whole set, whose cycle has this multiplier. With the period and the size."""
    power, whole = formula.power, rng.random() < 0.6
    nucleus, period, size = (mpc(0), 1, mpfr(1)) if whole else _nucleus(rng, formula, min(decades, 30))
    growth = math.prod((power * z ** (power - 1) for z in orbit_of(formula, nucleus, period)[1:-1]), start=mpc(1))

    def parameter(z):
        return _root(lambda c: iterated(formula, z, c, period)[-1] - z, nucleus)

    def miss(z):
        return math.prod(power * w ** (power - 1) for w in iterated(formula, z, parameter(z), period - 1)) - multiplier

    return parameter(solve(miss, (multiplier / power / growth) ** (1 / (power - 1)), 6)), period, size


def _beside_root(rng, formula, decades, turn, petals):
    """Orbits there creep past a cycle that is nearly parabolic."""
    slowness = 10 ** rng.uniform(1, 4.2)
    gap = cmath.rect(1 / slowness, rng.choice([rng.uniform(0, math.tau), math.pi / 2, rng.gauss(math.pi / 2, 0.05)]))
    point, period, size = _with_multiplier(rng, formula, decades, gmpy2.exp(mpc(0, math.tau * turn) + gap))
    width = size * slowness ** -(2 if petals == 1 else 1) * 10 ** rng.uniform(-5, 1.5)
    return Place(point, width, int(period * (100 + 20 * slowness)))


def cusp(rng, formula, decades):
    return _beside_root(rng, formula, decades, 0, 1)


def neck(rng, formula, decades):
    petals = rng.choice([2, 2, 3, 4, 5, 7, 12])
    return _beside_root(rng, formula, decades, 1 / petals, petals)


def slow_spiral(rng, formula, decades):
    """In a valley, where the orbit lands on a cycle that barely repels. Its rounding errors then recur."""
    petals = rng.choice([1, 2, 2, 3, 5])
    turn = 1 / petals + 10 ** rng.uniform(-2, -1) / petals
    guess, period, _ = _with_multiplier(
        rng, formula, decades, gmpy2.exp(mpc(10 ** rng.uniform(-3, -1), math.tau * turn))
    )
    orbit = orbit_of(formula, guess, min(400 * period, 3000))
    before = min(range(1, len(orbit) - period), key=lambda n: abs(orbit[n + period] - orbit[n]) + (abs(orbit[n]) > 2))
    point, steps = _misiurewicz(formula, guess, before, period, least_multiplier=1.0005)
    width = mpfr(10) ** -max(decades, 4)
    return Place(point + _around(rng, width) * rng.choice([0, 1]), width, int(before + 3 * steps * (decades + 5)))


def neutral(rng, formula, decades):
    """Exactly on the edge: a Siegel disc, or a parabolic point."""
    turn = rng.choice([GOLDEN, math.sqrt(2), rng.random(), 0, 1 / 2, 1 / 3])
    point, period, size = _with_multiplier(rng, formula, decades, gmpy2.exp(mpc(0, 2 * gmpy2.const_pi() * turn)))
    return Place(point, size * 10 ** -rng.uniform(0, 9), 5000 * period)


ANY_FORMULA = [boundary, boundary, spiral, minibrot, minibrot, minibrot, needle, axis, far_seed]
HOLOMORPHIC = [cusp, cusp, neck, neck, slow_spiral, neutral]
