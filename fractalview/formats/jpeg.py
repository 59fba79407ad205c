"""The parameters in a JPEG picture. A segment holds under 64 kB, so the text may run over several."""

import struct
from pathlib import Path

from fractalview.errors import SceneError

SIGNATURE = b"fractalview\0"  # begins each of our APP15 segments; other programs write comments


def parameters(path: Path) -> list[bytes]:
    from PIL import JpegImagePlugin

    with path.open("rb") as file:
        try:
            # Image.open would refuse a huge picture, whose pixels are not wanted here.
            segments = JpegImagePlugin.JpegImageFile(file).applist
        except (SyntaxError, ValueError, OSError, struct.error) as failure:
            raise SceneError("not a whole JPEG file") from failure
    return [
        b"".join(data.removeprefix(SIGNATURE) for _, data in segments if data.startswith(SIGNATURE)),
        b"".join(data for marker, data in segments if marker == "COM").rstrip(b"\0"),
    ]
