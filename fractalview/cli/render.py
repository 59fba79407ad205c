"""`fractalview render`."""

import json
import re
from contextlib import closing
from pathlib import Path

import click

from fractalview.cli.progress_bar import with_progress_bar
from fractalview.cli.scene_options import backend_option, takes_scene
from fractalview.scene import MOST_SAMPLES, Scene, Size


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*([1-9]\d{0,8})\s*[xX\N{MULTIPLICATION SIGN}]\s*([1-9]\d{0,8})\s*", text)
    if not match:
        raise ValueError(f"{text!r} is not a size such as 1920x1080")
    return Size(*map(int, match.groups()))


@click.command()
@takes_scene
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A .png, .tif, .jpg or raw .npz.")
@click.option("--size", type=parse_size, default="1920x1080", metavar="WxH", show_default=True)
@click.option(
    "--samples",
    type=click.IntRange(1, MOST_SAMPLES),
    default=4,
    show_default=True,
    help="The most samples that a pixel takes.",
)
@click.option("--bits", type=click.Choice([8, 16]), default=8, show_default=True, help="For each colour.")
@click.option("--dpi", type=float, help="The resolution to print at.")
@backend_option
@click.option("--threads", type=click.IntRange(1, 1024), help="For the CPU; one for each core by default.")
@click.option("--json", "report", is_flag=True, help="Print the backend and the time of each stage.")
def render(
    scene: Scene,
    output: Path,
    size: Size,
    samples: int,
    bits: int,
    dpi: float | None,
    backend: str,
    threads: int | None,
    report: bool,
) -> None:
    """Render a picture to a file. It needs no display."""
    from fractalview.engine import Processors, Renderer
    from fractalview.export.image import export_image

    with closing(Processors(threads)) as processors:
        done = with_progress_bar(export_image(Renderer(processors), scene, size, output, backend, samples, bits, dpi))
    if scene.iterations and done.undecided > 0.01:
        click.echo(f"{done.undecided:.0%} of the pixels hit the iteration limit; try --iterations auto.", err=True)
    if report:
        facts = {"backend": done.backend, "precision": done.precision, "iterations": done.scene.iterations}
        click.echo(json.dumps(facts | {"seconds": done.seconds}))
