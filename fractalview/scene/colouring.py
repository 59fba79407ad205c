"""How smooth counts become colours."""

from dataclasses import dataclass

from fractalview.scene.decimals import require_within
from fractalview.scene.palette import PALETTES, Palette, parse_colour


@dataclass(frozen=True)
class CountRange:
    """The palette starts at count `low`, runs evenly for about `spread` more, and logarithmically beyond."""

    low: float
    spread: float

    def __post_init__(self) -> None:
        require_within(self.low, "the colour range's low count", "-1e16", "1e16")
        require_within(self.spread, "the colour range's spread", "1e-9", "1e16")


@dataclass(frozen=True)
class Colouring:
    palette: Palette = PALETTES["harbour"]
    density: float = 1.0  # how fast the palette cycles
    offset: float = 0.0  # in turns of the palette
    interior: str = "#000000"
    counts: CountRange | None = None  # None fits the range to the counts in view

    def __post_init__(self) -> None:
        require_within(self.density, "density", "0.0009", "1000")
        require_within(self.offset, "offset", "-1000", "1000")
        parse_colour(self.interior)
