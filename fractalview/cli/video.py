"""`fractalview video`."""

import time
from pathlib import Path

import click

from fractalview.cli.overwrite import confirm_overwrite, force_option
from fractalview.cli.progress_bar import with_progress_bar
from fractalview.cli.rendering_options import renderer_for, rendering_options
from fractalview.cli.report import print_json, warn_of_undecided_pixels
from fractalview.cli.scene_options import print_warnings, takes_scene
from fractalview.formats.document import load
from fractalview.scene import Scene, Size
from fractalview.scene.flight import EASINGS, Flight


@click.command(context_settings={"show_default": True})
@takes_scene
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="An .mp4, or .png for numbered frames."
)
@click.option("--start", type=click.Path(path_type=Path), help="A file with the first view, in place of the home view.")
@click.option("--seconds", type=float, default=Flight.seconds)
@click.option("--fps", type=float, default=Flight.fps, help="Frames a second.")
@click.option("--easing", type=click.Choice(list(EASINGS)), default=Flight.easing, help="Where the zoom slows.")
@click.option("--turns", type=float, default=Flight.turns, help="How many times the camera turns on the way.")
@force_option
@rendering_options
def video(
    scene: Scene,
    output: Path,
    start: Path | None,
    seconds: float,
    fps: float,
    easing: str,
    turns: float,
    force: bool,
    size: Size,
    samples: int,
    backend: str,
    threads: int | None,
    cluster: str | None,
    report: bool,
) -> None:
    """Render a zoom video that ends at the scene. The same command resumes one that was interrupted."""
    from fractalview.export.kinds import frame_path
    from fractalview.export.video.segments import export_video

    first, warning = load(start) if start else (Scene(scene.formula.home), "")
    print_warnings(warning)
    flight = Flight(first.view, scene, seconds, fps, easing, turns)
    frames = (frame_path(output, number) for number in range(flight.frames))
    confirm_overwrite(frames if output.suffix.lower() == ".png" else [output], force)
    with renderer_for(threads) as renderer:
        began = time.perf_counter()
        done = with_progress_bar(export_video(renderer, flight, size, output, backend, samples, cluster))
    warn_of_undecided_pixels(scene, done.undecided)
    if report:
        facts = {"backend": done.backend, "frames": flight.frames, "source_images": done.source_images}
        facts |= {"resumed_frames": done.resumed_frames, "undecided": done.undecided}
        print_json(facts, done.seconds, began)
