"""The raw field as kernels see it: one array for each number that a pixel has."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fractalview.lanes import Lanes, Table
from fractalview.scene import Layers

# `across` and `down` are the count's change by column and by row.
PLANES = {"count": np.float64, "across": np.float32, "down": np.float32, "stripes": np.float32}
ADDRESSES = ("i8", (len(PLANES),))  # the type of a job's field that locates them

Sample = dict[str, Lanes]


def planes_of(layers: Layers) -> list[str]:
    return ["count", *["across", "down"] * layers.gradients, *["stripes"] * layers.stripes]


class Planes:
    def __init__(self, addresses: tuple[Lanes, ...], layers: Layers) -> None:
        located = dict(zip(PLANES, addresses, strict=True))
        self.tables = {name: Table(located[name], PLANES[name]) for name in planes_of(layers)}

    def __getitem__(self, index: Lanes) -> Sample:
        return self._each(lambda table: table[index])

    def __setitem__(self, index: Lanes, sample: Sample) -> None:
        for name, table in self.tables.items():
            table[index] = sample[name]

    def read_run(self, first: Lanes) -> Sample:
        return self._each(lambda table: table.read_run(first))

    def write_run(self, first: Lanes, sample: Sample) -> None:
        for name, table in self.tables.items():
            table.write_run(first, sample[name])

    def _each(self, read: Callable[[Table], Any]) -> Sample:
        return {name: read(table) for name, table in self.tables.items()}
