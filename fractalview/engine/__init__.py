"""From a scene to a frame."""

from fractalview.backends.processors import Processors
from fractalview.engine.refiner import Refiner
from fractalview.engine.renderer import Renderer
from fractalview.engine.results import Band, Field, Frame
from fractalview.engine.unskew import unskewed
from fractalview.progress import Progress

__all__ = ["Band", "Field", "Frame", "Processors", "Progress", "Refiner", "Renderer", "unskewed"]
