"""The parameters in a TIFF picture: its description."""

import logging
import struct
from pathlib import Path

from fractalview.errors import SceneError

SOFTWARE = "fractalview"

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # or it prints each flaw of a damaged file


def parameters(path: Path) -> list[bytes]:
    import tifffile

    try:
        with tifffile.TiffFile(path) as picture:
            return [picture.pages.first.description.encode()]
    except (ValueError, LookupError, TypeError, ArithmeticError, struct.error) as failure:
        raise SceneError("not a whole TIFF file") from failure
