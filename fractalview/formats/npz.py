"""Raw counts as a numpy archive of `smooth` and `scene`."""

import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from fractalview.errors import SceneError
from fractalview.formats import fractal
from fractalview.scene import Scene

if TYPE_CHECKING:
    import numpy as np


def write(file: BinaryIO, smooth: "np.ndarray", scene: Scene) -> None:
    import numpy as np

    np.savez(file, smooth=smooth, scene=np.array(fractal.dumps(scene)))


def read(path: Path) -> Scene:
    from numpy.lib.npyio import NpzFile

    try:
        with NpzFile(path) as archive:  # type: ignore[arg-type]
            text = str(archive["scene"])
    except (KeyError, ValueError, zipfile.BadZipFile) as failure:
        raise SceneError("this is not an archive that carries a fractalview scene") from failure
    return fractal.loads(text)
