"""Independent truth: plain iteration in big numbers, straight from the definitions."""

import math
import random

import gmpy2
import numpy as np
from gmpy2 import mpc, mpfr

STEPS = {
    "mandelbrot": lambda z, p: z**p,
    "burning-ship": lambda z, p: mpc(abs(z.real), abs(z.imag)) ** p,
    "tricorn": lambda z, p: z.conjugate() ** p,
    "celtic": lambda z, p: mpc(abs((z * z).real), (z * z).imag),
    "perpendicular-ship": lambda z, p: mpc(z.real, -abs(z.imag)) ** 2,
}


def precision(scene):
    bits = max(0, int(scene.view.zoom.adjusted() * 3.33)) * (scene.formula.power if scene.formula.julia else 1)
    return gmpy2.context(precision=bits + 160)


def point(view, size, column, row):
    offset = mpc(column + 0.5 - size.width / 2, size.height / 2 - row - 0.5) * 4 / (mpfr(str(view.zoom)) * size.height)
    along = gmpy2.exp(mpc(0, gmpy2.radians(mpfr(view.skew.degrees))))
    offset /= along
    offset = mpc(offset.real * view.skew.stretch, offset.imag / view.skew.stretch) * along
    offset = offset.conjugate() if view.flip else offset
    return mpc(mpfr(str(view.re)), mpfr(str(view.im))) + offset * gmpy2.exp(mpc(0, gmpy2.radians(mpfr(view.rotate))))


def smooth_count(scene, size, column, row):
    formula = scene.formula
    with precision(scene):
        z, c = mpc(0), point(scene.view, size, column, row)
        if formula.julia:
            z, c = c, mpc(*(mpfr(str(part)) for part in formula.julia))
        step = STEPS[formula.name]
        for n in range(scene.iterations + 16):
            if gmpy2.norm(z) > 1e12:
                return n - math.log(gmpy2.log(abs(z)), formula.power)
            z = step(z, formula.power) + c
    return math.inf


def stripes(scene, size, column, row):
    """The sum of sin(4 arg z), damped near 0 and far out, and halved for every six steps before the smooth count."""
    formula, count = scene.formula, smooth_count(scene, size, column, row)
    with precision(scene):
        z, c, total = mpc(0), point(scene.view, size, column, row), 0
        if formula.julia:
            z, c = c, mpc(*(mpfr(str(part)) for part in formula.julia))
        for n in range(int(count) + 6):
            norm = gmpy2.norm(z)
            damping = (norm / (norm + 1e-4) / (1 + norm / 64)) ** 2
            total += gmpy2.sin(4 * gmpy2.phase(z)) * damping * 0.5 ** ((count - n - 1) / 6)
            z = STEPS[formula.name](z, formula.power) + c
    return float(total)


def check_against_truth(scene, smooth, size, samples=12, seed=0):
    """Every pixel tried has the true count of a point within a hundredth of a pixel. Returns how many escaped."""
    rng, checked, escaped = random.Random(seed), 0, 0
    for _ in range(8 * samples):
        column, row = rng.randrange(size.width), rng.randrange(size.height)
        true, got = smooth_count(scene, size, column, row), smooth[row, column]
        if scene.iterations - 16 < true < math.inf:
            continue  # whether it escapes in time depends on the radius
        if got != true and not abs(got - true) <= 0.001:
            near = [smooth_count(scene, size, column + x, row + y) for x, y in ((0.01, 0), (0, 0.01))]
            movement = math.hypot(*(0 if count == true else count - true for count in near))
            if movement >= 0.25:
                continue  # a chaotic pixel has no one right value
            assert abs(got - true) <= movement + 0.002, f"pixel {column},{row} is {got}, not {true}"
        checked, escaped = checked + 1, escaped + (true < math.inf)
        if checked == samples:
            return escaped
    raise AssertionError("too few pixels have a value that can be checked")


def disagreement(smooth, other, gradient):
    """The share of pixels more than a pixel from the set that differ by more than their change over 0.02 pixel."""
    clear = np.isfinite(smooth) & (np.abs(gradient) < 1)
    assert clear.any()
    return np.mean(np.abs(smooth[clear] - other[clear]) > 0.02 * np.abs(gradient[clear]) + 0.004)
