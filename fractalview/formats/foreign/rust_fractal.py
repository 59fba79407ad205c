"""rust-fractal's .toml locations, which do not say their formula."""

from functools import partial

from fractalview.errors import SceneError
from fractalview.formats.entry import Dropped, Entry, Source
from fractalview.formats.section import Section
from fractalview.scene import Scene, View

PLACE = ("real", "imag", "zoom")


def entries(source: Source) -> list[Entry]:
    return [Entry(partial(_scene, source.text))]


def _scene(text: str, dropped: Dropped) -> Scene:
    document = Section.parse(text)
    for key in PLACE:
        if key not in document:
            raise SceneError(f"{key} is missing")
    re, im, zoom = (document.decimal(key, 0) for key in PLACE)
    view = View(re, im, zoom, document.real("rotate", 0), flip=True)
    scene = Scene(view, iterations=document.whole("iterations", None))
    dropped += document.unread()
    return scene
