"""`fractalview` by itself."""

import sys

import click

from fractalview.cli.scene_options import backend_option, takes_scene
from fractalview.scene import Scene


@click.command()
@takes_scene
@backend_option
def explore(scene: Scene, backend: str) -> None:
    """Open the window. The word `explore` may be left out.

    With no file and no scene option, it returns to the view that it last showed.
    """
    from fractalview.ui import launch

    options = click.get_current_context().params
    given = {name for name, value in options.items() if value is not None} - {"backend"}
    sys.exit(launch(scene if given else None, backend, hold_limit="iterations" in given, file=options["file"]))
