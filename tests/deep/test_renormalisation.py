"""A minibrot's series against its period in big numbers."""

import cmath

import gmpy2
import numpy as np
import pytest
from gmpy2 import mpc, mpfr
from places import in_minibrot, scene_at

from fractalview.deep import renormalisation
from fractalview.engine import make_plan
from fractalview.kernels.iterate.table_layout import PERIODS_A_TOLERANCE, T_ORDERS
from fractalview.progress import finish
from fractalview.scene import Size


@pytest.mark.parametrize("depth", [4, 6, 100])
@pytest.mark.parametrize("longest", [0, renormalisation.LONGEST_EXPANDED], ids=["calibrated", "expanded"])
@pytest.mark.parametrize("zoom", [1, 10**7])
def test_a_series_keeps_within_its_error(renderer, monkeypatch, depth, longest, zoom):
    monkeypatch.setattr(renormalisation, "LONGEST_EXPANDED", longest)
    point, period, size = in_minibrot(depth, -0.75 + 0.1j)
    scene = scene_at(*point, zoom / size, 100 * period)
    plan = finish(make_plan(scene, Size(1280, 720), finish(renderer.profile("cpu")), renderer.references))
    minibrots, demands = plan.table.arrays["minibrots"], plan.table.demands
    (minibrot,) = minibrots[minibrots["period"] == period]
    allowed, series = demands.tolerance / PERIODS_A_TOLERANCE, minibrot["series"].reshape(-1, T_ORDERS)
    with gmpy2.context(precision=8 * depth + 200):
        scale = mpc(complex(minibrot["scale"])) * mpfr(2) ** int(minibrot["exponent"])
        for turn in range(8):
            t = cmath.rect(minibrot["reach"] ** 0.5, 2 * turn)
            c = mpc(*map(mpfr, map(str, plan.origin))) + mpc(t) * mpfr(2) ** demands.log_radius
            for radius in 2, minibrot["outer"] ** 0.5:
                u = cmath.rect(radius, turn)
                z = u / scale
                for _ in range(period):
                    z = z * z + c
                error = abs(np.polynomial.polynomial.polyval2d(u * u, t, series) - complex(z * scale))
                assert error < allowed * (minibrot["least_separation"] ** 0.5 if radius == 2 else 2 * radius**2)
