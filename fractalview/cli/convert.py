"""`fractalview convert`."""

from dataclasses import replace
from pathlib import Path

import click

from fractalview.cli.rendering_options import renderer_for
from fractalview.cli.scene_options import tell
from fractalview.formats.document import load, save
from fractalview.formats.kinds import written_suffix
from fractalview.progress import finish
from fractalview.scene import Scene, Size


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--entry", metavar="NAME", help="Which one, in a file of many.")
def convert(file: Path, out: Path, entry: str | None) -> None:
    """Write the location in FILE to OUT: a .fractal, a .kfr or an .f3.toml."""
    foreign = written_suffix(out) != ".fractal"
    scene, warning = load(file, entry)
    if foreign and scene.iterations is None and not scene.formula.julia:
        scene = replace(scene, iterations=_automatic_limit(scene))
    tell(warning, save(out, scene))


def _automatic_limit(scene: Scene) -> int:
    """Other programs need the number."""
    with renderer_for(threads=None) as renderer:
        return finish(renderer.survey(scene, Size(1920, 1080), "cpu")).limit
