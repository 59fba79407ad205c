"""PNG pictures that carry their scene, in a text chunk ahead of the pixels."""

import struct
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from fractalview.errors import SceneError
from fractalview.formats import fractal
from fractalview.scene import Scene

if TYPE_CHECKING:
    import numpy as np

KEY = "fractalview"


def write(file: BinaryIO, pixels: "np.ndarray", scene: Scene) -> None:
    """`pixels` are H x W x 4 bytes: blue, green, red and one unused."""
    from PIL import Image, PngImagePlugin

    text = PngImagePlugin.PngInfo()
    text.add_itxt(KEY, fractal.dumps(scene))
    picture = Image.frombuffer("RGB", pixels.shape[1::-1], pixels.data, "raw", "BGRX", 0, 1)  # type: ignore[arg-type]
    picture.save(file, "PNG", pnginfo=text, compress_level=3)


def read(path: Path) -> Scene:
    from PIL import PngImagePlugin

    try:
        # Image.open would refuse a huge picture, whose pixels are not wanted here.
        with PngImagePlugin.PngImageFile(path) as picture:
            text = picture.info.get(KEY)
    except (SyntaxError, ValueError, struct.error) as failure:
        raise SceneError("not a whole PNG file") from failure
    if text is None:
        raise SceneError("this picture does not carry a fractalview scene")
    return fractal.loads(text)
