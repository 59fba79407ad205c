"""Times the real window: python -m fractalview.ui.benchmark --help"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from decimal import Decimal

import click
from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication

from fractalview.scene import Scene, View
from fractalview.ui.application import start_qt
from fractalview.ui.exploration import Exploration
from fractalview.ui.window import Window
from fractalview.ui.worker import Worker

PLACES = {
    "home view": Scene().view,
    "seahorse valley": View(Decimal("-0.746223962861"), Decimal("-0.0959468433527"), Decimal("1e4")),
}
WARM_UP_FRAMES = 10
backend_option = click.option("--backend", type=click.Choice(["auto", "cpu", "gpu"]), default="auto")


@click.group()
def main() -> None:
    """Time the real window. With no display, set QT_QPA_PLATFORM=offscreen."""


@main.command()
@backend_option
@click.option("--size", nargs=2, default=(3840, 2160), show_default=True, help="Width and height of the picture.")
@click.option("--iterations", default=2000, show_default=True)
@click.option("--frames", "count", type=click.IntRange(2), default=1000, show_default=True, help="In each place.")
def frames(backend: str, size: tuple[int, int], iterations: int, count: int) -> None:
    """From a pan or zoom to its painted frame."""
    start_qt()
    worker = Worker()
    window = Window(Exploration(Scene(iterations=iterations), hold_limit=True), worker, backend)
    window.canvas.setFixedSize(*(round(side / window.devicePixelRatioF()) for side in size))
    window.show()
    worker.start()
    try:
        window.backends.look_for_gpu()
        while window.backends.job.busy or window.canvas.job.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        if window.backends.refusal:
            raise click.ClickException(str(window.backends.refusal))
        width, height = window.canvas.pixel_size
        click.echo(f"{window.status.notice.text()}\n{width}x{height}, {iterations} iterations, {count} frames")
        for name, place in PLACES.items():
            times = [_time_frame(window, view) for view in _wander(place, WARM_UP_FRAMES + count)][WARM_UP_FRAMES:]
            painted, engine = zip(*times, strict=True)
            click.echo(
                f"{name}: median {statistics.median(painted):.1f} ms, "
                f"95th percentile {statistics.quantiles(painted, n=20)[-1]:.1f} ms "
                f"(in the engine: median {statistics.median(engine):.1f} ms)"
            )
    finally:
        worker.stop()


def _wander(place: View, count: int) -> Iterator[View]:
    """Pans and zooms by turns, which stay near `place`."""
    chance = random.Random(0)
    view = place
    for step in range(count):
        offset = complex(chance.uniform(-0.2, 0.2), chance.uniform(-0.2, 0.2))
        view = view.zoomed(2 ** chance.uniform(-1, 1), offset) if step % 2 else place.centred_on(offset)
        yield view


def _time_frame(window: Window, view: View) -> tuple[float, float]:
    """Milliseconds until the frame is painted, and those of them that the engine accounts for."""
    loop = QEventLoop()
    window.canvas.painted.connect(loop.quit)
    window.canvas.job.failed.connect(loop.quit)
    start = time.perf_counter()
    window.exploration.move_to(view)
    loop.exec()
    seconds = time.perf_counter() - start
    if not (window.canvas.picture and window.canvas.settled):
        raise click.ClickException(window.status.notice.text())
    return 1000 * seconds, 1000 * sum(window.canvas.picture.frame.seconds.values())


@main.command()
@backend_option
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True, help="With a warm cache.")
def start_up(backend: str, runs: int) -> None:
    """From the start of a process to its window and its first picture, with an empty kernel cache and a warm one."""
    with tempfile.TemporaryDirectory() as cache:
        times = [_time_start_up(backend, cache) for _ in range(1 + runs)]
    for name, series in (("cold", times[:1]), ("warm", times[1:])):
        shown, painted = map(statistics.median, zip(*series, strict=True))
        click.echo(f"{name}: window {shown:.2f} s, first picture {painted:.2f} s")


def _time_start_up(backend: str, cache: str) -> tuple[float, float]:
    command = [sys.executable, "-m", "fractalview.ui.benchmark", "first-picture", "--backend", backend]
    start = time.time()
    child = subprocess.run(command, env=os.environ | {"XDG_CACHE_HOME": cache}, stdout=subprocess.PIPE, check=True)
    shown, painted = (float(word) - start for word in child.stdout.split()[:2])
    return shown, painted


@main.command(hidden=True)
@backend_option
def first_picture(backend: str) -> None:
    """Print the clock when the window is up and when the picture is."""
    application = start_qt()
    worker = Worker()
    window = Window(Exploration(Scene()), worker, backend)
    window.show()
    worker.start()
    application.processEvents()
    click.echo(time.time())
    window.canvas.painted.connect(lambda: click.echo(time.time()))
    window.canvas.painted.connect(application.quit, Qt.ConnectionType.QueuedConnection)
    application.exec()
    worker.stop()


if __name__ == "__main__":
    main()
