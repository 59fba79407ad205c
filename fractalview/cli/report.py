"""What `render` and `video` say when they have finished."""

import json
import time

import click

from fractalview.progress import Seconds
from fractalview.scene import Scene


def warn_of_undecided_pixels(scene: Scene, undecided: float) -> None:
    from fractalview.engine.planning.survey import MUCH_UNDECIDED

    if undecided <= MUCH_UNDECIDED:
        return
    if scene.iterations:
        click.echo(f"{undecided:.0%} of the pixels hit the iteration limit; try --iterations auto.", err=True)
    else:
        advice = "they are drawn as interior, and a high --iterations may resolve some"
        click.echo(f"{undecided:.0%} of the pixels stay undecided at the automatic limit; {advice}.", err=True)


def print_json(facts: dict[str, object], stages: Seconds, work_began: float) -> None:
    """The seconds add up to the life of the process. `work_began` is a reading of `time.perf_counter`."""
    process_began = click.get_current_context().obj or work_began
    other = time.perf_counter() - work_began - sum(stages.values())
    seconds = {"start": work_began - process_began} | stages | {"other": other}
    click.echo(json.dumps(facts | {"seconds": seconds}))
