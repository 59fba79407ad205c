"""From a scene to a frame."""

from fractalview.backends.processors import Processors
from fractalview.engine.renderer import Field, Frame, Renderer
from fractalview.engine.unskew import unskewed
from fractalview.progress import Progress

__all__ = ["Field", "Frame", "Processors", "Progress", "Renderer", "unskewed"]
