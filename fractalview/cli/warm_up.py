"""`fractalview warm-up`."""

import click


@click.command("warm-up", hidden=True)
def warm_up() -> None:
    """Compile the kernels that zooming will need, at low priority. The window starts this by itself."""
    from fractalview.engine.warm_up import warm_up_gently

    warm_up_gently()
