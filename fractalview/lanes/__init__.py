"""Write a function for one pixel; run it as SIMD packets on a CPU, or as threads on a GPU.

The function is ordinary Python that runs once, while a kernel is compiled. Its arithmetic on `Lanes` tells an `Emitter`
what instructions to write, and `when`, `loop` and `repeat` give their control flow. A plain `if` or `for` is decided at
that time, and costs the kernel nothing. This package knows nothing of fractals.
"""

from fractalview.lanes.flow import Scratch, Variables, loop, repeat, when
from fractalview.lanes.memory import HANDLE, Array, Handle, record
from fractalview.lanes.program import Program
from fractalview.lanes.values import Lanes, constant, lane_numbers, leader, maximum, minimum, some, sqrt, where

__all__ = [
    "HANDLE",
    "Array",
    "Handle",
    "Lanes",
    "Program",
    "Scratch",
    "Variables",
    "constant",
    "lane_numbers",
    "leader",
    "loop",
    "maximum",
    "minimum",
    "record",
    "repeat",
    "some",
    "sqrt",
    "when",
    "where",
]
