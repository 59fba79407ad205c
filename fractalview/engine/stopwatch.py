"""Timing work by its stages."""

import time
from contextlib import closing

from fractalview.progress import Progress, Result, Work

STAGES = ("compile", "memory", "orbit", "table", "limit", "pixels", "colour", "copy")


def timed(work: Work[Result], seconds: dict[str, float]) -> Work[Result]:
    """Adds each slice's wall time to the stage that was last announced. Time between slices is someone else's."""
    stage = "memory"
    with closing(work):
        while True:
            start = time.perf_counter()
            try:
                progress = next(work)
            except StopIteration as end:
                return end.value
            finally:
                seconds[stage] = seconds.get(stage, 0.0) + time.perf_counter() - start
            stage = progress.stage if isinstance(progress, Progress) else stage
            yield progress
