import click

from fractalview.ui.benchmark.burst import burst
from fractalview.ui.benchmark.closing import close_after, closing
from fractalview.ui.benchmark.colours import flicker, recolour
from fractalview.ui.benchmark.flight import flight
from fractalview.ui.benchmark.frames import frames
from fractalview.ui.benchmark.start_up import first_picture, start_up


@click.group(commands=[flight, frames, recolour, flicker, burst, closing, close_after, start_up, first_picture])
def main() -> None:
    """Time the real window. With no display, set QT_QPA_PLATFORM=offscreen."""


if __name__ == "__main__":
    main()
