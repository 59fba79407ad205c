"""Where a picture's pixels lie in the plane."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from fractalview.scene import Size, View
from fractalview.scene.decimals import split_binary


@dataclass(frozen=True)
class PixelGrid:
    """Steps to the next column and the next row, and from an origin to the picture's middle, in units of 2^scale."""

    size: Size
    across: complex
    down: complex
    shift: complex
    scale: int
    stretch: float

    @classmethod
    def of(cls, view: View, size: Size, origin: complex = 0j) -> "PixelGrid":
        """`origin` is an offset in the view."""
        mantissa, scale = split_binary(view.height)
        across, down = (view.oriented(step * mantissa / size.height) for step in (1, -1j))
        return cls(size, across, down, view.oriented(-origin * mantissa), scale, view.skew.stretch)

    def resampled(self, size: Size) -> "PixelGrid":
        """The same rectangle, with other numbers of columns and rows."""
        across, down = self.across * self.size.width / size.width, self.down * self.size.height / size.height
        return replace(self, size=size, across=across, down=down)

    def moved(self, columns: float, rows: float) -> "PixelGrid":
        return replace(self, shift=self.shift + columns * self.across + rows * self.down)

    @cached_property
    def centred(self) -> "PixelGrid":
        """With its origin at the picture's middle."""
        return replace(self, shift=0j)

    @cached_property
    def log_gap(self) -> float:
        """log2 of the distance that one pixel spans, in the direction where that is least."""
        area = abs((self.across.conjugate() * self.down).imag)
        return self.scale + math.log2(math.sqrt(area) / self.stretch)

    @cached_property
    def span(self) -> float:
        """How many pixels the farthest lies from the origin, at most."""
        area = (self.across.conjugate() * self.down).imag
        columns, rows = ((step.conjugate() * self.shift).imag / area for step in (self.down, self.across))
        return math.hypot(abs(columns) + self.size.width / 2, abs(rows) + self.size.height / 2)

    @property
    def radius(self) -> float:
        """The distance from the origin to the farthest pixel, at most, in units of 2^scale."""
        return math.sqrt(abs((self.across.conjugate() * self.down).imag)) * self.stretch * self.span

    @cached_property
    def log_radius(self) -> float:
        """log2 of the distance from the origin to the farthest pixel, at most."""
        return self.log_gap + math.log2(self.span * self.stretch**2)
