"""Necks and cusps, and whether a cycle attracts, by plain Newton's method in big numbers. Use them within a context."""

import functools

import gmpy2
from gmpy2 import mpc, mpfr
from places import decimals, minibrot_near_i
from truth import STEPS


def _returned(z, c, period, power):
    slope = 1
    for _ in range(period):
        lower = STEPS["mandelbrot"](z, power - 1)
        z, slope = lower * z + c, power * lower * slope
    return z, slope


def point_with_multiplier(nucleus, period, multiplier, power=2):
    """In the component of this nucleus or beside it, with the cycle's point there. It walks out from the nucleus."""
    z, c, nudge = mpc(0), mpc(nucleus), mpfr(2) ** -(gmpy2.get_context().precision // 2)
    for share in [step / 16 for step in range(1, 16) for _ in range(4)] + [1] * 14:
        if z == 0 and power > 2:  # the multiplier is flat at the nucleus
            z = (share * multiplier / power) ** (mpfr(1) / (power - 1))
        (f, g), (fz, gz), (fc, gc) = (
            _returned(z + dz, c + dc, period, power) for dz, dc in ((0, 0), (nudge, 0), (0, nudge))
        )
        fz, gz, fc, gc = (fz - f) / nudge - 1, (gz - g) / nudge, (fc - f) / nudge, (gc - g) / nudge
        f, g, determinant = f - z, g - share * multiplier, fz * gc - fc * gz
        z, c = z - (f * gc - g * fc) / determinant, c - (g * fz - f * gz) / determinant
    return c, z


def attracts(c, z, period, power=2):
    """Whether Newton's method from z finds an attracting cycle."""
    for _ in range(400):
        after, slope = _returned(z, c, period, power)
        z -= (step := (after - z) / (slope - 1))
        if abs(step) < mpfr(2) ** -(gmpy2.get_context().precision * 2 // 3):
            return abs(slope) < 1
    return False


@functools.cache
def component(name):
    """Its nucleus, period and power."""
    if name.startswith("minibrot"):
        nucleus, period, _ = minibrot_near_i(int(name.split()[1]))
        return nucleus, period, 2
    nuclei = {"cardioid": (0, 1, 2), "disc": (-1, 2, 2), "needle": (-1.7548776662, 3, 2), "cubic": (0, 1, 3)}
    re, period, power = nuclei.get(name) or (0, 1, int(name.split()[1]))
    return (re, 0), period, power


def beside_root(name, turns, petals, angle="0", outward="0"):
    """Decimals of the point with multiplier e^(outward + i (2 pi turns / petals + angle)), and its cycle's point."""
    nucleus, period, power = component(name)
    multiplier = gmpy2.exp(mpc(mpfr(outward), 2 * gmpy2.const_pi() * turns / petals + mpfr(angle)))
    c, z = point_with_multiplier(mpc(*(mpfr(str(part)) for part in nucleus)), period, multiplier, power)
    return decimals(c, 120), z
