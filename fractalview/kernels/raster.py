"""What the programs that visit every pixel in reading order have in common."""

from typing import Any

import numpy as np

from fractalview.lanes import Lanes, lane_numbers, maximum, minimum

# The first fields of their jobs.
RASTER: list[Any] = [("size", "i4", (2,)), ("count", "i4"), ("stride", "i4"), ("per_width", "f8")]


def place_of(job: Any, first: Lanes) -> tuple[Lanes, Lanes]:
    """Column and row. SIMD has no division of whole numbers."""
    index = first + lane_numbers()
    row = ((index.astype(np.float64) + 0.5) * job.per_width).astype(np.int32)
    return index - row * job.size[0], row


def neighbour(size: tuple[Lanes, Lanes], column: Lanes, row: Lanes) -> Lanes:
    """The number of the pixel at that place, or of the nearest one in the picture."""
    width, height = size
    return minimum(maximum(row, 0), height - 1) * width + minimum(maximum(column, 0), width - 1)
