"""The scene in a JPEG picture. A segment holds under 64 kB, so the text may run over several."""

import struct
from pathlib import Path

from fractalview.errors import SceneError
from fractalview.formats import fractal
from fractalview.scene import Scene

SIGNATURE = b"fractalview\0"  # begins each of our APP15 segments


def read(path: Path) -> Scene:
    from PIL import JpegImagePlugin

    try:
        # Image.open would refuse a huge picture, whose pixels are not wanted here.
        with JpegImagePlugin.JpegImageFile(path) as picture:
            parts = [data.removeprefix(SIGNATURE) for _, data in picture.applist if data.startswith(SIGNATURE)]
    except (SyntaxError, ValueError, struct.error) as failure:
        raise SceneError("not a whole JPEG file") from failure
    if not parts:
        raise SceneError("this picture does not carry a fractalview scene")
    return fractal.loads(b"".join(parts).decode(errors="replace"))
