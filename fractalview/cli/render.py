"""`fractalview render`."""

import time
from pathlib import Path

import click

from fractalview.cli.overwrite import confirm_overwrite, force_option
from fractalview.cli.progress_bar import with_progress_bar
from fractalview.cli.rendering_options import renderer_for, rendering_options
from fractalview.cli.report import print_json, warn_of_undecided_pixels
from fractalview.cli.scene_options import takes_scene
from fractalview.scene import Scene, Size


@click.command(context_settings={"show_default": True})
@takes_scene
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A .png, .tif, .jpg or raw .npz.")
@click.option("--bits", type=click.Choice([8, 16]), default=8, help="For each colour.")
@click.option("--dpi", type=float, help="The resolution to print at.")
@force_option
@rendering_options
def render(
    scene: Scene,
    output: Path,
    bits: int,
    dpi: float | None,
    force: bool,
    size: Size,
    samples: int,
    backend: str,
    threads: int | None,
    cluster: str | None,
    report: bool,
) -> None:
    """Render a picture to a file. It needs no display."""
    confirm_overwrite([output], force)
    with renderer_for(threads, backend) as renderer:
        from fractalview.export.image import export_image  # late, so that it loads while the GPU starts

        began = time.perf_counter()
        done = with_progress_bar(export_image(renderer, scene, size, output, backend, samples, bits, dpi, cluster))
    warn_of_undecided_pixels(scene, done.undecided)
    if (backend, done.backend) == ("gpu", "cpu"):
        click.echo("The CPU drew this. The view needs float64, which the GPU lacks.", err=True)
    if report:
        facts = {"backend": done.backend, "precision": done.precision, "iterations": done.scene.iterations}
        print_json(facts | {"undecided": done.undecided}, done.seconds, began)
