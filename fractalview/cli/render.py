"""`fractalview render`."""

import json
import re
from contextlib import closing
from pathlib import Path

import click

from fractalview.cli.scene_options import backend_option, takes_scene
from fractalview.progress import finish
from fractalview.scene import Scene, Size


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*([1-9]\d{0,8})\s*[xX\N{MULTIPLICATION SIGN}]\s*([1-9]\d{0,8})\s*", text)
    if not match:
        raise ValueError(f"{text!r} is not a size such as 1920x1080")
    return Size(*map(int, match.groups()))


@click.command()
@takes_scene
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A .png, or .npz for raw counts.")
@click.option("--size", type=parse_size, default="1920x1080", metavar="WxH", show_default=True)
@click.option(
    "--samples", type=click.IntRange(1, 256), default=4, show_default=True, help="The most samples that a pixel takes."
)
@backend_option
@click.option("--threads", type=click.IntRange(1, 1024), help="For the CPU; one for each core by default.")
@click.option("--json", "report", is_flag=True, help="Print the backend and the time of each stage.")
def render(
    scene: Scene, output: Path, size: Size, samples: int, backend: str, threads: int | None, report: bool
) -> None:
    """Render a picture to a file. It needs no display."""
    from fractalview.engine import Frame, Processors, Renderer
    from fractalview.export import export_image

    with (
        closing(Processors(threads)) as processors,
        closing(export_image(Renderer(processors), scene, size, output, backend, samples)) as work,
    ):
        done = finish(work)
    if scene.iterations and isinstance(done, Frame) and done.undecided > 0.01:
        click.echo(f"{done.undecided:.0%} of the pixels hit the iteration limit; try --iterations auto.", err=True)
    if report:
        facts = {"backend": done.backend, "precision": done.precision, "iterations": done.scene.iterations}
        click.echo(json.dumps(facts | {"seconds": done.seconds}))
