"""`fractalview bench`."""

import json
from contextlib import closing
from pathlib import Path

import click

from fractalview.cli.rendering_options import parse_size
from fractalview.cli.scene_options import print_warnings
from fractalview.formats.document import load
from fractalview.scene import Scene, Size


@click.command()
@click.argument("names", nargs=-1, metavar="[SCENE]...")
@click.option(
    "--part",
    "parts",
    type=click.Choice(["ladder", "scenes", "peak", "orbit", "video"]),
    multiple=True,
    default=["ladder", "scenes"],
    show_default=True,
    help="What to measure; peak is the rate where no pixel escapes, and orbit one big-number step. It may be repeated.",
)
@click.option("--size", type=parse_size, default="1280x720", metavar="WxH", show_default=True)
@click.option(
    "--backend",
    type=click.Choice(["auto", "cpu", "gpu"]),
    default="auto",
    help="For all but the ladder; auto is the CPU, and the GPU too where it works.",
)
@click.option("--threads", type=click.IntRange(1, 1024), help="For the CPU; one for each core by default.")
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True, help="A scene's time is their median.")
@click.option("--gradients", is_flag=True, help="Carry the derivative in the scenes.")
@click.option("--doublings", type=click.IntRange(1, 10**6), help="For the video, in place of a flight from home.")
@click.option("--seconds", type=float, default=10, show_default=True, help="For the video, at 60 frames a second.")
@click.option("--json", "as_json", is_flag=True, help="Print one object in place of the tables.")
def bench(
    names: tuple[str, ...],
    parts: tuple[str, ...],
    size: Size,
    backend: str,
    threads: int | None,
    runs: int,
    gradients: bool,
    doublings: int | None,
    seconds: float,
    as_json: bool,
) -> None:
    """Time the ladder from plain Python to the GPU, and scenes from shallow to very deep.

    A SCENE is a file, or a place of the gallery such as seahorse. The ladder and the video use the first.
    """
    from fractalview.bench.report import Report
    from fractalview.bench.suite import PLACES, Suite
    from fractalview.engine import Processors

    scenes = [_named_scene(name) for name in names or PLACES]
    with closing(Processors(threads)) as processors:
        error = processors.gpu_error()
        if error and backend == "gpu":
            raise error
        backends = [backend] if backend != "auto" else ["cpu"] if error else ["cpu", "gpu"]
        suite = Suite(processors, size, runs, gradients)
        report = Report(processors, size, (lambda line: None) if as_json else click.echo)
        if "ladder" in parts:
            report.add_ladder(*scenes[0])
        if "scenes" in parts:
            report.add_scenes(suite, scenes, backends)
        if "peak" in parts:
            report.add_peak(suite, backends)
        if "orbit" in parts:
            report.add_orbit(runs)
        if "video" in parts:
            report.add_video(*scenes[0], backends, doublings, seconds)
    if as_json:
        click.echo(json.dumps(report.facts))


def _named_scene(name: str) -> tuple[str, Scene]:
    from fractalview.gallery import read_gallery

    if Path(name).suffix:
        scene, warning = load(name)
        print_warnings(warning)
        return Path(name).stem, scene
    gallery = read_gallery()
    if name not in gallery:
        raise click.BadParameter(f"the gallery has no {name!r}; choose from {', '.join(gallery)}", param_hint="SCENE")
    return name, gallery[name].scene
