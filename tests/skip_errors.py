"""How far skips are from the steps that they stand for."""

import cmath
import math

import gmpy2
from gmpy2 import mpc, mpfr
from places import iterated, steps_at
from truth import precision

from fractalview.deep.skips import find_skips
from fractalview.engine.planning.references import Reference
from fractalview.progress import finish

TOLERANCE = 1e-6


def applied(skip, w, d):
    """As deep/merging.py defines it."""
    names = "a", "f", "kappa", "kappa_bar", "g", "g_bar", "h"
    a, f, kappa, kappa_bar, g, g_bar, h = (mpc(complex(skip[name])) for name in names)
    unit = mpfr(2) ** int(skip["level"])
    v = w + kappa * d + kappa_bar * d.conjugate() + h * d * d / unit
    delta = a * v * (1 + (f * v + g * d + g_bar * d.conjugate()) / unit)
    scale = abs(a) * max(abs(w), abs(d) * max(1, abs(kappa) + abs(kappa_bar))) * mpfr(2) ** int(skip["exponent"])
    return (delta.conjugate() if skip["mirrored"] else delta) * mpfr(2) ** int(skip["exponent"]), scale


def skip_errors(case, rng, count):
    """Of random skips, each tried on deltas at the very edge of its range, as a share of the tolerance."""
    scene, formula = case.scene, case.scene.formula
    reference = Reference(formula, scene.view, case.size)
    grid = reference.grid(scene.view, case.size)
    finish(reference.extend(grid, scene.iterations))
    points, approaches = reference.centre_orbit.points, reference.centre_orbit.approaches["m"].copy()
    largest_d, steps = math.ceil(grid.log_radius), steps_at(reference.centre_orbit)
    skips = finish(find_skips(formula.recurrence.form, points, approaches, bool(formula.julia), TOLERANCE, largest_d))
    assert (skips["length"] == steps[skips["end"]] - steps[skips["start"]]).all()
    with precision(scene), gmpy2.context(precision=2 * gmpy2.get_context().precision):
        centre = mpc(*(mpfr(str(part)) for part in reference.centre))
        z, c = (centre, mpc(*(mpfr(str(part)) for part in formula.julia))) if formula.julia else (mpc(0), centre)
        orbit = iterated(formula, z, c, steps[-1])
        for skip in rng.sample(list(skips), min(count, skips.size)):
            start, length, size = steps[skip["start"]], int(skip["length"]), int(skip["size"])
            w, d = (mpc(cmath.rect(rng.uniform(0.5, 2), rng.uniform(0, math.tau))) * mpfr(2) ** size for _ in "wd")
            d = mpc(0) if formula.julia else d * min(1, mpfr(2) ** (largest_d - size - 1))
            stepped = iterated(formula, orbit[start + 1] + w + d, c + d, length - 1)[-1] - orbit[start + length]
            delta, scale = applied(skip, w, d)
            yield float(abs(delta - stepped) / scale) / TOLERANCE
