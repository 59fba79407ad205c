"""Draws the thumbnail of each scene in the gallery: python assets/draw_thumbnails.py"""

from contextlib import closing

from PIL import Image

from fractalview.engine import Processors, Renderer
from fractalview.formats import read_scene
from fractalview.gallery import FOLDER, THUMBNAIL
from fractalview.progress import finish
from fractalview.scene import Size

OVERSIZE = 3

with closing(Processors()) as processors:
    size = Size(OVERSIZE * THUMBNAIL.width, OVERSIZE * THUMBNAIL.height)
    for path in sorted(FOLDER.glob("*.fractal")):
        frame = finish(Renderer(processors).render(read_scene(path), size))
        picture = Image.frombuffer("RGB", size, frame.pixels.data, "raw", "BGRX", 0, 1)
        picture.resize(THUMBNAIL, Image.Resampling.LANCZOS).save(path.with_suffix(".jpg"), quality=85, subsampling=0)
