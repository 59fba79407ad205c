"""How long the UI thread is held up at the worst places."""

from collections.abc import Callable, Iterator
from decimal import Decimal

import click
from PySide6.QtCore import QPointF

from benchmarks.flight import Recorder
from benchmarks.harness import backend_option, open_window, pause, turn_wheel, wait_until, wait_until_idle
from fractalview.gallery import read_gallery
from fractalview.scene import Formula, Scene, View
from fractalview.scene.decimals import MOST_DIGITS
from fractalview.scene.view import MOST_ZOOM
from fractalview.ui.app.application import start_qt
from fractalview.ui.app.window import Window
from fractalview.ui.navigation.mouse import WHEEL_NOTCH

NOTCHES, NOTCH_MS = 10, 150
WATCH_MS = 2000  # at a place whose picture is not waited for


@click.command()
@backend_option
@click.option("--size", nargs=2, default=(1280, 720), show_default=True, help="Width and height of the picture.")
def blocking(backend: str, size: tuple[int, int]) -> None:
    """The longest block of the UI thread on the way to deep places, and at the deepest zoom."""
    start_qt()
    with open_window(Scene(), backend, size) as window:
        wait_until_idle(window)
        for name, action in _actions(window):
            with Recorder(window) as record:
                action()
            click.echo(f"{name}: {record.block}")


def _actions(window: Window) -> Iterator[tuple[str, Callable[[], None]]]:
    def visit(scene: Scene, until_drawn: bool) -> None:
        window.places.chosen.emit(scene)
        wait_until(lambda: not window.navigator.moving)
        wait_until_idle(window) if until_drawn else pause(WATCH_MS)

    def scroll() -> None:
        for _ in range(NOTCHES):
            turn_wheel(window, QPointF(100, 100), -WHEEL_NOTCH)
            pause(NOTCH_MS)

    def scroll_with_location() -> None:
        dock = window.location.parentWidget()
        assert dock
        dock.show()
        scroll()
        pause(WATCH_MS)

    neck = Scene(View(Decimal("-0.75"), Decimal("1e-9"), Decimal("1e30")))
    chaos = Scene(View(Decimal("0.3"), Decimal("-0.9"), Decimal("1e4")), Formula("burning-ship"))
    digits = Decimal("0." + "51" * (MOST_DIGITS // 2))  # outside the set, where pictures keep coming
    deepest = Scene(View(digits, digits, Decimal(MOST_ZOOM)))
    yield "to golden-1e1100", lambda: visit(read_gallery()["golden-1e1100"].scene, until_drawn=True)
    yield "to a neck at 1e30", lambda: visit(neck, until_drawn=True)
    yield "to chaos", lambda: visit(chaos, until_drawn=True)
    yield f"to zoom {MOST_ZOOM}", lambda: visit(deepest, until_drawn=False)
    yield "the wheel there", scroll
    yield "the wheel there, with the Location panel", scroll_with_location
