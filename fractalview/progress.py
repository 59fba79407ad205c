"""Long work is a generator. It yields between bounded slices, so its caller can report, interleave or cancel it."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Progress(NamedTuple):
    stage: str
    fraction: float


Work = Generator[Progress, None, Result]


def finish(work: Work[Result]) -> Result:
    """Do it all now."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
