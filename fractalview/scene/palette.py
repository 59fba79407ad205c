"""Cyclic colour gradients."""

import re
from dataclasses import dataclass

from fractalview.errors import SceneError


def parse_colour(text: str) -> tuple[int, int, int]:
    if not re.fullmatch("#[0-9a-fA-F]{6}", text):
        raise SceneError(f"a colour is written #rrggbb, not {text[:20]!r}")
    red, green, blue = bytes.fromhex(text[1:])
    return red, green, blue


@dataclass(frozen=True)
class Palette:
    """Stops of (position from 0 to 1, "#rrggbb"). The last blends back into the first."""

    name: str
    stops: tuple[tuple[float, str], ...]

    def __post_init__(self) -> None:
        if not self.stops:
            raise SceneError("a palette needs at least one stop")
        for position, colour in self.stops:
            parse_colour(colour)
            if not 0 <= position <= 1:
                raise SceneError(f"a palette's stops lie from 0 to 1, not at {position}")


def _even(name: str, colours: str) -> Palette:
    listed = colours.split()
    return Palette(name, tuple((round(index / len(listed), 4), colour) for index, colour in enumerate(listed)))


PALETTES = {
    palette.name: palette
    for palette in (
        _even("harbour", "#071330 #123f7a #2a86b8 #9fdbe0 #fdf6dc #f7bd4f #d9632a #7c1f3a #2a0f35"),
        _even("ember", "#14060a #591020 #b8321c #f08c22 #ffe9a8 #c9a27a #5c4a52 #221a28"),
        _even("lagoon", "#04202b #0b5563 #1fa392 #b4ecc0 #fffbe6 #e8b4a0 #8a5a8c #262650"),
        _even("graphite", "#101012 #55575e #b4b7be #fafafa #b4b7be #55575e"),
    )
}
