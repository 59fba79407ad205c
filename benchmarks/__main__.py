import click

from benchmarks.blocking import blocking
from benchmarks.burst import burst
from benchmarks.closing import close_after, closing
from benchmarks.colours import flicker, recolour
from benchmarks.flight import flight
from benchmarks.frames import frames
from benchmarks.start_up import first_picture, start_up


@click.group(
    commands=[flight, blocking, frames, recolour, flicker, burst, closing, close_after, start_up, first_picture]
)
def main() -> None:
    """Time the real window. With no display, set QT_QPA_PLATFORM=offscreen."""


if __name__ == "__main__":
    main()
