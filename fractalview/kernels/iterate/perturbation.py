"""Taking a pixel along the reference orbit, until it can go on alone or its round is spent."""

from typing import Any

import numpy as np

from fractalview.kernels.exponents import Wide
from fractalview.kernels.iterate.perturbed_pixel import PerturbedPixel
from fractalview.kernels.iterate.plain_steps import step_plainly
from fractalview.kernels.iterate.records import Phase, Variant
from fractalview.kernels.iterate.renormalised import iterate_renormalised, renormalises
from fractalview.kernels.iterate.skipping import skip
from fractalview.lanes import Lanes, Variables, constant, loop, when


class PerturbedIteration:
    def __init__(self, variant: Variant, args: Any, pixel: Variables, d: Wide) -> None:
        self._perturbed = PerturbedPixel(variant, args, pixel, d)

    def run(self) -> Lanes:
        """Returns how many steps it skipped, if those are tallied."""
        perturbed = self._perturbed
        pixel, state, tally = perturbed.pixel, perturbed.state, Variables(skipped=constant(0, np.int64))
        tallied = perturbed.args.tallies.given
        with loop(lambda: perturbed.may_go_on() & (pixel.phase < Phase.DIRECT)):
            with when(tallied):
                tally.skipped -= pixel.n - state.turns.astype(np.int64)
            with loop(lambda: perturbed.may_go_on() & (pixel.phase == Phase.SKIPPING) & (state.minibrot == 0)):
                skip(perturbed)
            if renormalises(perturbed.variant):
                iterate_renormalised(perturbed)
            with when(tallied):
                tally.skipped += pixel.n - state.turns.astype(np.int64)
            with when(perturbed.may_go_on() & (pixel.phase == Phase.PERTURBING)):
                step_plainly(perturbed)
        return tally.skipped
