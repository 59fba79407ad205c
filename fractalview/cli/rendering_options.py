"""The options that `render` and `video` share."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from fractalview.backends.cuda import driver as cuda_driver
from fractalview.cli.scene_options import backend_option
from fractalview.scene import MOST_SAMPLES, USUAL_SAMPLES, Size

if TYPE_CHECKING:
    from fractalview.engine import Renderer


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*([1-9]\d{0,8})\s*[xX\N{MULTIPLICATION SIGN}]\s*([1-9]\d{0,8})\s*", text)
    if not match:
        raise ValueError(f"{text!r} is not a size such as 1920x1080")
    return Size(*map(int, match.groups()))


_OPTIONS = (
    click.option("--size", type=parse_size, default="1920x1080", metavar="WxH"),
    click.option(
        "--samples", type=click.IntRange(1, MOST_SAMPLES), default=USUAL_SAMPLES, help="The most that a pixel takes."
    ),
    backend_option,
    click.option("--threads", type=click.IntRange(1, 1024), help="For the CPU; one for each core by default."),
    click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler whose workers draw, each on its own backend."),
    click.option("--json", "report", is_flag=True, help="Print the backend and the time of each stage."),
)


def rendering_options(command: Callable[..., None]) -> Callable[..., None]:
    return functools.reduce(lambda function, option: option(function), reversed(_OPTIONS), command)


@contextmanager
def renderer_for(threads: int | None, backend: str = "cpu") -> "Iterator[Renderer]":
    if backend == "gpu" and "FRACTALVIEW_GPU" not in os.environ:
        cuda_driver.start_early()
    from fractalview.engine import Processors, Renderer

    with closing(Processors(threads, short_lived=True)) as processors:
        yield Renderer(processors)
