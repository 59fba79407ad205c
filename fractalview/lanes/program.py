"""The seam between a per-pixel function and the numba kernel that runs it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from fractalview.lanes.memory import assemble, numbers_in
from fractalview.lanes.trace import trace
from fractalview.lanes.values import Lanes


@dataclass(frozen=True, eq=False)
class Program:
    """`function(variant, job, first)` handles one packet: the items from number `first` on.

    `variant` is fixed at compile time. `job` is a record that travels as a tuple of 64-bit words: that
    is far cheaper to launch than arrays are, and a GPU keeps it in constant memory.
    """

    function: Callable[[Any, Any, Lanes], None]
    variant: Any
    job: np.dtype
    real: type[np.floating]  # the type of most of its arithmetic, which decides how many lanes suit it
    in_rounds: bool = False  # whether items that are not done in one launch wait for another

    @property
    def words(self) -> types.Type:
        return types.UniTuple(types.int64, self.job.itemsize // 8)

    def register(self, width: int, on_gpu: bool) -> str:
        """A name for `emit`. Being text, it lets numba cache the kernel that closes over it."""
        digest = hashlib.sha256(repr((self.variant, width, on_gpu)).encode()).hexdigest()[:16]
        name = f"{self.function.__name__}_{digest}"
        _registered[name] = self, width, on_gpu
        return name


_registered: dict[str, tuple[Program, int, bool]] = {}


@intrinsic(prefer_literal=True)
def emit(_: Any, name: Any, words: Any, first: Any) -> Any:
    """Inside a numba function: run the program registered as `name` on one packet."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        program, trace.width, trace.on_gpu = _registered[name.literal_value]
        trace.builder, trace.mask = builder, None

        def unpack(offset: int, dtype: np.dtype) -> Lanes:
            word = Lanes(builder.extract_value(values[1], offset // 8), np.int64)
            return (word >> 8 * (offset % 8)).astype(f"i{dtype.itemsize}").view(dtype)

        job = assemble(program.job, (unpack(*each) for each in numbers_in(program.job)))
        program.function(program.variant, job, Lanes(values[2], str(first)).astype(np.int32))

    return types.none(name, words, first), generate
