"""Filling the kernel cache ahead of need.

A first deep view compiles for some seconds, under a lock and partly under the GIL. So a child process does it.
"""

import sys
from contextlib import closing
from decimal import Decimal
from itertools import product

import psutil

from fractalview.engine import Processors, Refiner, Renderer
from fractalview.kernel_cache import mark_warm
from fractalview.scene import Colouring, Scene, Size, View

# Each takes another kernel. The last is a deep minibrot.
PLACES = [("0", "1", zoom) for zoom in ("1e20", "1e4", "1")]
PLACES += [("-0.2217220240480869228366319834", "-1.1195049403153627611971944434", "1.2e23")]


def warm_up_gently() -> None:
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
    with closing(Processors(threads=1)) as processors:
        for relief, (re, im, zoom) in product((0, 1), PLACES):
            scene = Scene(View(Decimal(re), Decimal(im), Decimal(zoom)), colouring=Colouring(relief=relief))
            for backend in ["cpu"] if processors.gpu_error() else ["cpu", processors.default_key()]:
                for _ in Refiner(Renderer(processors)).refine(scene, Size(16, 16), backend):
                    pass
    mark_warm()
