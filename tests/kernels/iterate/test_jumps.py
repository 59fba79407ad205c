"""Pixels beside an orbit whose points are not all stored. The tables here are cut by hand from whole ones."""

from dataclasses import replace

import numpy as np
import pytest
from places import in_minibrot, scene_at
from truth import check_against_truth, stripes

from fractalview.engine import make_plan
from fractalview.kernels.iterate.table_layout import NO_JUMP
from fractalview.progress import finish
from fractalview.scene import RAW, Size

SIZE = Size(48, 32)


def without(table, first, last):
    """With a jump from point `first` to point `last`."""
    arrays, gone = {name: array.copy() for name, array in table.arrays.items()}, np.arange(first + 1, last)
    ends = arrays["skips"]["end"]
    arrays["choices"][np.isin(ends[arrays["choices"]], gone)] = 0
    ends[ends >= last] -= gone.size
    arrays["points"], arrays["orbit"] = np.delete(arrays["points"], gone), np.delete(arrays["orbit"][:1], gone, axis=1)
    size = arrays["points"].size
    arrays["points"]["next_jump"] = np.where(np.arange(size) <= first, first, NO_JUMP)
    arguments = table.arguments | {"first_jump": first, "last_m": (size - 1, size - 1), "orbit_size": size}
    return replace(table, arrays=arrays, arguments=arguments)


def plan_with_a_jump(renderer, backend, depth, channels=()):
    point, period, size = in_minibrot(depth, -0.75 + 0.15j)
    scene = scene_at(*point, 40 / size, 100 * period)
    plan = finish(make_plan(scene, SIZE, finish(renderer.profile(backend)), renderer.references, channels))
    assert plan.table.arrays["points"].size > 4 * period
    return replace(plan, table=without(plan.table, period, 3 * period))


@pytest.mark.parametrize("depth", [8, 170])
def test_counts_are_true_across_a_jump(renderer, backend, precision, depth):
    plan = plan_with_a_jump(renderer, backend, depth)
    counts = finish(renderer.draw(plan, backend, bits=RAW)).pixels
    assert check_against_truth(plan.scene, counts, SIZE, samples=30) > 10


def test_stripes_are_true_across_a_jump(renderer, backend):
    plan = plan_with_a_jump(renderer, backend, 30, ("stripes",))
    band = finish(renderer.draw(plan, backend, bits=RAW))
    row, column = np.unravel_index(band.pixels.argmin(), band.pixels.shape)
    assert band.planes["stripes"][row, column] == pytest.approx(
        stripes(plan.scene, SIZE, int(column), int(row)), abs=0.01
    )
