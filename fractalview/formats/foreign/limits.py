"""Other programs need an iteration limit in the file."""

from fractalview.formats.entry import Dropped
from fractalview.scene import Scene

GENEROUS = 100_000


def stated_limit(scene: Scene, dropped: Dropped) -> int:
    if scene.iterations is None:
        dropped.append(f"the automatic iteration limit, in favour of {GENEROUS:,}")
    return scene.iterations or GENEROUS
