"""The scene in a TIFF picture: its description."""

import struct
from pathlib import Path

from fractalview.errors import SceneError
from fractalview.formats import fractal
from fractalview.scene import Scene

SOFTWARE = "fractalview"


def read(path: Path) -> Scene:
    import tifffile

    try:
        with tifffile.TiffFile(path) as picture:
            software, text = picture.pages.first.software, picture.pages.first.description
    except (ValueError, IndexError, struct.error) as failure:
        raise SceneError("not a whole TIFF file") from failure
    if software != SOFTWARE:
        raise SceneError("this picture does not carry a fractalview scene")
    return fractal.loads(text)
