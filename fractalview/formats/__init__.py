"""Files that describe a scene, one module for each format."""

from pathlib import Path

from fractalview.errors import SceneError
from fractalview.formats import fractal, jpeg, npz, png, tiff
from fractalview.scene import Scene

READERS = {".fractal": fractal.read, ".png": png.read, ".npz": npz.read}
READERS |= {".tif": tiff.read, ".tiff": tiff.read, ".jpg": jpeg.read, ".jpeg": jpeg.read}


def read_scene(path: Path | str) -> Scene:
    path = Path(path)
    if path.suffix.lower() not in READERS:
        raise SceneError(f"{path}: only {', '.join(READERS)} files can be opened")
    try:
        return READERS[path.suffix.lower()](path)
    except OSError as failure:
        raise SceneError(f"{path}: {failure.strerror or failure}") from failure
    except SceneError as failure:
        raise SceneError(f"{path}: {failure}") from failure
