"""Long work is a generator. It yields between bounded slices, so its caller can report, interleave or cancel it."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")
PREPARATIONS = ("orbit", "limit")  # stages whose fractions are their own, not the job's


class Progress(NamedTuple):
    stage: str
    fraction: float


Work = Generator[Progress, None, Result]


def retold(work: Work[Result], retell: Callable[[Progress], Progress]) -> Work[Result]:
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as end:
                return end.value
            yield retell(progress)


def part_of(work: Work[Result], start: float, share: float) -> Work[Result]:
    """The same work, as one part of a larger job. Its fractions never fall."""
    done = 0.0

    def retell(progress: Progress) -> Progress:
        nonlocal done
        done = max(done, progress.fraction if progress.stage == "pixels" else 0.0)
        return progress if progress.stage in PREPARATIONS else Progress(progress.stage, start + share * done)

    return retold(work, retell)


def finish(work: Work[Result], watch: Callable[[Progress], None] = lambda _: None) -> Result:
    """Do it all now."""
    with closing(work):
        while True:
            try:
                watch(next(work))
            except StopIteration as end:
                return end.value
