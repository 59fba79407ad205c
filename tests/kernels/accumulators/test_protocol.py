"""An accumulator that the kernels have never heard of."""

from itertools import islice

import gmpy2
import numpy as np
import pytest
import truth
from places import landing_point, scene_at

from fractalview import jit
from fractalview.kernels.accumulators import ACCUMULATORS, Accumulator
from fractalview.progress import finish
from fractalview.scene import Formula, Size

SIZE = Size(33, 21)


def nearness(norm):
    """It dies away far out, so the sum is the same wherever iteration stops."""
    return 1 / ((norm + 1) * (norm + 1))


class Nearness(Accumulator):
    planes = ("stripes",)  # the names of a field's planes are fixed at import
    numbers = 1

    def step(self, state, z):
        return (state[0] + nearness(z.norm),)

    def along_reference(self, orbit, jumps):
        assert not jumps.size
        return np.cumsum(nearness(np.abs(orbit).astype(float) ** 2)).astype(orbit.real.dtype)

    def skip(self, state, along_reference, first, last, steps):
        return (state[0] + (along_reference[last] - along_reference[first]),)

    def finish(self, state, exit_):
        return (state[0].astype(np.float32),)


@pytest.mark.parametrize(
    ("scene", "skips"),
    [(scene_at("0.6", "0.7", "10", 500), False), (scene_at(*landing_point(Formula(), 340), "1e320", 4000), True)],
    ids=["direct", "deep"],
)
def test_it_gathers_the_true_sum_through_steps_and_skips(renderer, monkeypatch, tmp_path, scene, skips):
    monkeypatch.setitem(ACCUMULATORS, "nearness", Nearness())
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)  # the real one would not notice an edit to this file
    found = finish(renderer.field(scene, SIZE, "cpu", ("nearness",))).planes["stripes"].copy()
    steps = finish(renderer.render(scene, SIZE, "cpu")).steps
    assert (steps.skipped > steps.executed) == skips
    for column, row in (3, 4), (30, 2), (9, 18):
        length = int(truth.smooth_count(scene, SIZE, column, row)) + 6
        with truth.precision(scene):
            true = sum(nearness(gmpy2.norm(z)) for z in islice(truth.orbit(scene, SIZE, column, row), length))
        assert found[row, column] == pytest.approx(float(true), abs=0.005)
