"""The kernel that is being written now. Numba compiles under one lock, so there is never more than one."""

from typing import Any

from llvmlite import ir


class Trace:
    builder: ir.IRBuilder
    width: int  # lanes in a packet; 1 on a GPU
    on_gpu: bool
    mask: Any  # the Lanes that the enclosing `when`s and `loop`s leave active; None while that is all of them


trace = Trace()
