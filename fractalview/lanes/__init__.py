"""Write a function for one pixel; run it as SIMD packets on a CPU, or as threads on a GPU.

The function is ordinary Python that runs once, while numba compiles a kernel. Its arithmetic on `Lanes`
emits that kernel's instructions, and `when`, `loop` and `repeat` emit its control flow. A plain `if` or
`for` is decided at that time, and costs the kernel nothing. This package knows nothing of fractals.
"""

from fractalview.lanes.flow import Scratch, Variables, loop, repeat, when
from fractalview.lanes.memory import Table
from fractalview.lanes.program import Program, emit
from fractalview.lanes.values import Lanes, constant, lane_numbers, maximum, minimum, some, sqrt, where

__all__ = [
    "Lanes",
    "Program",
    "Scratch",
    "Table",
    "Variables",
    "constant",
    "emit",
    "lane_numbers",
    "loop",
    "maximum",
    "minimum",
    "repeat",
    "some",
    "sqrt",
    "when",
    "where",
]
