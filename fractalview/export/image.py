"""One picture to one file."""

import time
from pathlib import Path

from fractalview.atomic import replacing
from fractalview.engine.renderer import Renderer
from fractalview.engine.results import Rendering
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
        rendering: Rendering
        if path.suffix.lower() == ".npz":
            rendering = field = yield from renderer.field(scene, size, backend)
            write, array = npz.write, field.smooth
        else:
            rendering = frame = yield from renderer.render(scene, size, backend, samples)
            write, array = png.write, frame.pixels
        yield Progress("write", 0.0)
        start = time.perf_counter()
        write(file, array, rendering.scene)  # type: ignore[call-arg]
        rendering.seconds["write"] = time.perf_counter() - start
    return rendering
