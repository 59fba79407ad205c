"""Which reader or writer a file gets: by its extension, or by its content where that says nothing."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from fractalview.errors import SceneError
from fractalview.formats import fractal, jpeg, npz, png, tiff
from fractalview.formats.entry import Dropped, Entry, Source
from fractalview.formats.foreign import (
    fractint,
    fractint_colours,
    fraktaler,
    gimp,
    kalles,
    rust_fractal,
    ultra_fractal,
    xaos,
)
from fractalview.scene import Scene

Reader = Callable[[Source], list[Entry]]

LOCATIONS: dict[str, Reader] = {
    ".fractal": fractal.entries,
    ".kfr": kalles.entries,
    ".xpf": xaos.entries,
    ".par": fractint.entries,
}
PALETTES: dict[str, Reader] = {
    ".kfp": kalles.palette_entries,
    ".map": fractint_colours.entries,
    ".ugr": ultra_fractal.entries,
    ".ggr": gimp.entries,
}
PICTURES: dict[str, Callable[[Path], Iterable[bytes]]] = {
    ".png": png.parameters,
    ".jpg": jpeg.parameters,
    ".jpeg": jpeg.parameters,
    ".tif": tiff.parameters,
    ".tiff": tiff.parameters,
    ".npz": npz.parameters,
}
LOCATION_SUFFIXES = (*LOCATIONS, ".toml", *PICTURES)
SUFFIXES = (*LOCATION_SUFFIXES, *PALETTES, ".txt")

# How some line of each kind of text begins. The first that fits decides.
MARKS: dict[str, Reader] = {
    r"format *=|\[(view|colouring)[].]": fractal.entries,
    r"program *= *.fraktaler|\[?(location|bailout|transform)[].]|\[\[formula]]": fraktaler.entries,
    r"(real|imag) *=": rust_fractal.entries,
    r"(Re|Im|Zoom|FractalType):": kalles.entries,
    r"Colors:": kalles.palette_entries,
    r"\((initstate|formula|view)\b": xaos.entries,
    r"GIMP Gradient": gimp.entries,
    r"gradient:": ultra_fractal.entries,
    r"(reset\b|.*\b(type|center-mag|corners)=)": fractint.entries,
    r"\d++[ \t]++\d++[ \t]++\d++.*+\s++\d++[ \t]++\d++[ \t]++\d": fractint_colours.entries,
}

WRITERS: dict[str, Callable[[Scene, Dropped], str]] = {
    ".fractal": lambda scene, _: fractal.dumps(scene),
    ".kfr": kalles.dumps,
    ".f3.toml": fraktaler.dumps,
}


def entries_of_file(path: Path) -> list[Entry]:
    suffix = path.suffix.lower()
    if suffix in PICTURES:
        for data in PICTURES[suffix](path):
            if reader := _recognised(source := Source.of(data, path)):
                return reader(source)
        raise SceneError("this picture does not carry a location")
    if suffix not in SUFFIXES:
        raise SceneError(f"only {', '.join(SUFFIXES)} files can be opened")
    return (LOCATIONS | PALETTES).get(suffix, entries_of_text)(Source.read(path))


def entries_of_text(source: Source) -> list[Entry]:
    if not (reader := _recognised(source)):
        raise SceneError("this text is not a location or a palette")
    return reader(source)


def _recognised(source: Source) -> Reader | None:
    return next((reader for mark, reader in MARKS.items() if re.search(rf"(?m)^[ \t]*+(?:{mark})", source.text)), None)


def written_suffix(path: Path) -> str:
    for suffix in WRITERS:
        if path.name.lower().endswith(suffix):
            return suffix
    raise SceneError(f"{path}: the name must end in {' or '.join(WRITERS)}")
