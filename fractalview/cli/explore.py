"""`fractalview` by itself."""

import sys

import click

from fractalview.cli.scene_options import backend_option, takes_scene
from fractalview.scene import Scene


@click.command()
@takes_scene
@backend_option
def explore(scene: Scene, backend: str) -> None:
    """Open the window. The word `explore` may be left out."""
    from fractalview.ui import launch

    sys.exit(launch(scene, backend))
