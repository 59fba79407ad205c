"""One picture to one file."""

import time
from pathlib import Path

from fractalview.atomic import replacing
from fractalview.engine.renderer import Renderer
from fractalview.engine.results import Field, Frame, Rendering
from fractalview.errors import FractalviewError
from fractalview.formats import npz, png
from fractalview.progress import Progress, Work
from fractalview.scene import Scene, Size


def export_image(
    renderer: Renderer, scene: Scene, size: Size, path: Path | str, backend: str = "auto", samples: int = 16
) -> Work[Rendering]:
    """The extension picks the format. The file is opened first, so a bad path costs no rendering."""
    path = Path(path)
    if path.suffix.lower() not in (".png", ".npz"):
        raise FractalviewError(f"{path}: the name must end in .png or .npz")
    renderer.forget()
    with replacing(path) as file:
        rendering: Field | Frame
        if path.suffix.lower() == ".npz":
            rendering = yield from renderer.field(scene, size, backend)
        else:
            rendering = yield from renderer.render(scene, size, backend, samples)
        yield Progress("write", 0.0)
        start = time.perf_counter()
        if isinstance(rendering, Field):
            npz.write(file, rendering.smooth, rendering.scene)
        else:
            png.write(file, rendering.pixels, rendering.scene)
        rendering.seconds["write"] = time.perf_counter() - start
    return rendering
