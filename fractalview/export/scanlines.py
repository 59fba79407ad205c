"""Pixels in the form that compresses well."""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True)
def differences(pixels: np.ndarray, channels: tuple[int, ...], lines: np.ndarray, start: int) -> None:
    """Fill each line, from `start` on, with those channels of each pixel less those of the pixel to its left."""
    count = len(channels)
    stride = 4 * count // 3
    for row in range(pixels.shape[0]):
        source, line = pixels[row].ravel(), lines[row, start:]
        for index in range(count):
            line[index] = source[channels[index]]
        for column in range(1, pixels.shape[1]):
            for index in range(count):
                place = np.uint64(column * stride + channels[index])  # unsigned, which spares a test for a negative
                line[np.uint64(column * count + index)] = source[place] - source[place - np.uint64(stride)]
