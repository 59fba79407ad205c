"""Where one count lies in the palette. The kernels' own version works only on lanes."""

import math

import numpy as np

from fractalview.scene.colouring import TURNS_A_UNIT, Colouring

CURVES = {"logarithm": lambda x: math.log2(1 + x), "linear": float, "square-root": math.sqrt, "cube-root": math.cbrt}


def turns_at(colouring: Colouring, count: float) -> float:
    counts = colouring.counts
    assert counts
    above = (count - counts.low) / counts.spread
    if above > 0:
        value = CURVES[colouring.curve](above)
    elif counts.approach:
        places, values = np.transpose([*counts.approach, (counts.low, 0)])
        value = float(np.interp(count, places, values))
    else:
        value = max(above, -256) / math.log(2) if colouring.curve == "logarithm" else above
    return colouring.offset + TURNS_A_UNIT * colouring.density * counts.gain * value
