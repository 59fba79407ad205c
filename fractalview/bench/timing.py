"""Timing a contestant in about a second, however slow it is."""

import math
from statistics import median
from typing import NamedTuple

from fractalview.bench.contestants import Contestant, Drawing
from fractalview.progress import Work
from fractalview.scene import Size

# A sample that takes this long is the last. The next would take four times as long, and near a GPU's watchdog.
SAMPLE_SECONDS = 0.2
REPEAT_SECONDS, MOST_REPEATS = 0.4, 15


class Timing(NamedTuple):
    seconds: float  # for the whole picture
    drawing: Drawing  # the largest that was made


def time_picture(contestant: Contestant, size: Size) -> Work[Timing]:
    """Draws ever larger samples: the whole picture, unless that would be slow."""
    sizes = [Size(*(math.ceil(side / 2**times) for side in size)) for times in range(contestant.halvings, -1, -1)]
    first = last = yield from contestant.draw(sizes[0])
    for larger in sizes[1:]:
        if last.seconds - first.seconds > SAMPLE_SECONDS and last.size != size:
            # The first sample shows what a call costs at any size, which must not be multiplied.
            growth = (size.pixels - first.size.pixels) / max(1, last.size.pixels - first.size.pixels)
            return Timing(first.seconds + (last.seconds - first.seconds) * growth, last)
        last = yield from contestant.draw(larger)
    times = [last.seconds]
    while sum(times) < REPEAT_SECONDS and len(times) < MOST_REPEATS:
        last = yield from contestant.draw(size)
        times.append(last.seconds)
    return Timing(median(times[1:] or times), last)  # the first one also finds its memory
