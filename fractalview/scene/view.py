"""Which part of the plane a picture shows, and how it is turned."""

import cmath
import math
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from fractalview.scene.decimals import ROUGH, digits, exact, require_within

LEAST_ZOOM, MOST_ZOOM = "0.001", "1e1000000"
FARTHEST = "10000"
MOST_STRETCH = "1e5"  # beyond this, a float64 offset loses the shortened direction
# A moved centre keeps this many decimals beyond the zoom's own: far below a pixel of any image.
SPARE_DECIMALS = 12


class Size(NamedTuple):
    width: int
    height: int

    @property
    def pixels(self) -> int:
        return self.width * self.height


@dataclass(frozen=True)
class Skew:
    """Lengthens offsets by `stretch` along the direction `degrees`, and shortens them as much across it."""

    stretch: float = 1.0
    degrees: float = 0.0

    def __post_init__(self) -> None:
        require_within(self.stretch, "the skew's stretch", "1", MOST_STRETCH)
        require_within(self.degrees, "the skew's direction", "-1e9", "1e9")

    def towards(self, other: "Skew", share: float) -> "Skew":
        if self == other:
            return self
        here, there = (cmath.rect(math.log(skew.stretch), 2 * math.radians(skew.degrees)) for skew in (self, other))
        size, angle = cmath.polar(here + (there - here) * share)
        return Skew(min(math.exp(size), float(MOST_STRETCH)), math.degrees(angle) / 2)

    def apply(self, offset: complex) -> complex:
        direction = cmath.rect(1, math.radians(self.degrees))
        turned = offset / direction
        return complex(turned.real * self.stretch, turned.imag / self.stretch) * direction


@dataclass(frozen=True)
class View:
    """A centre and a zoom, both exact. Zoom Z shows a height of 4/Z.

    An *offset* is a place in the picture: a complex number of picture heights from its middle, Im up.
    """

    re: Decimal = Decimal(0)
    im: Decimal = Decimal(0)
    zoom: Decimal = Decimal(1)
    rotate: float = 0.0
    flip: bool = False
    skew: Skew = field(default_factory=Skew)

    def __post_init__(self) -> None:
        for name in ("re", "im", "zoom"):
            object.__setattr__(self, name, exact(getattr(self, name), name))
        require_within(self.re, "re", f"-{FARTHEST}", FARTHEST)
        require_within(self.im, "im", f"-{FARTHEST}", FARTHEST)
        require_within(self.zoom, "zoom", LEAST_ZOOM, MOST_ZOOM)
        require_within(self.rotate, "rotate", "-1e9", "1e9")

    @property
    def height(self) -> Decimal:
        return ROUGH.divide(4, self.zoom)

    def oriented(self, offset: complex) -> complex:
        """An offset as it lies in the plane, still in picture heights."""
        skewed = self.skew.apply(offset)
        return (skewed.conjugate() if self.flip else skewed) * cmath.rect(1, math.radians(self.rotate))

    def point_at(self, offset: complex) -> tuple[Decimal, Decimal]:
        decimals = max(0, self.zoom.adjusted()) + round(math.log10(self.skew.stretch)) + SPARE_DECIMALS
        precise, farthest = digits(decimals + 6), Decimal(FARTHEST)

        def moved(start: Decimal, heights: float) -> Decimal:
            if heights == 0:
                return start
            end = precise.fma(Decimal(heights), self.height, start)
            return precise.quantize(precise.max(precise.min(end, farthest), -farthest), Decimal(f"1e-{decimals}"))

        shift = self.oriented(offset)
        return moved(self.re, shift.real), moved(self.im, shift.imag)

    def offset_of(self, re: Decimal, im: Decimal) -> complex:
        """The inverse of `point_at`. It is not finite for a point too far off for a float."""
        shift = complex(*(ROUGH.divide(ROUGH.subtract(*pair), self.height) for pair in ((re, self.re), (im, self.im))))
        turned = shift * cmath.rect(1, -math.radians(self.rotate))
        return Skew(self.skew.stretch, self.skew.degrees + 90).apply(turned.conjugate() if self.flip else turned)

    def centred_on(self, offset: complex) -> "View":
        re, im = self.point_at(offset)
        return replace(self, re=re, im=im)

    def zoomed(self, factor: float, about: complex = 0j) -> "View":
        """Magnified by `factor`, as far as the limits allow, with the point at offset `about` held still."""
        zoom = min(max(digits(12).multiply(self.zoom, Decimal(factor)), Decimal(LEAST_ZOOM)), Decimal(MOST_ZOOM))
        return replace(self, zoom=zoom).centred_on(about * (float(ROUGH.divide(zoom, self.zoom)) - 1))
