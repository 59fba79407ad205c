"""Cyclic colour gradients."""

import re
from bisect import bisect, insort
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import dist

from fractalview.errors import SceneError

UNSEEN = 2  # a distance between colours, in levels of 255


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
        object.__setattr__(self, "stops", tuple((float(place), colour) for place, colour in self.stops))
        if not self.stops:
            raise SceneError("a palette needs at least one stop")
        for position, colour in self.stops:
            parse_colour(colour)
            if not 0 <= position <= 1:
                raise SceneError(f"a palette's stops lie from 0 to 1, not at {position}")

    @property
    def cycle(self) -> tuple[list[float], list[tuple[int, int, int]]]:
        """The stops' places and colours in order, with one more at each end from the turns before and after."""
        stops = sorted(self.stops, key=lambda stop: stop[0])
        places = [stops[-1][0] - 1, *(place for place, _ in stops), stops[0][0] + 1]
        return places, [parse_colour(colour) for _, colour in (stops[-1], *stops, stops[0])]

    def colours_at(self, turns: Iterable[float]) -> list[tuple[int, ...]]:
        """The red, green and blue at each of these places, where 1 is once round."""
        places, colours = self.cycle

        def blend(place: float) -> tuple[int, ...]:
            after = bisect(places, place, hi=len(places) - 1)
            share = (place - places[after - 1]) / (places[after] - places[after - 1] or 1)
            return tuple(round(a + share * (b - a)) for a, b in zip(colours[after - 1], colours[after], strict=True))

        return [blend(turn % 1) for turn in turns]

    def reversed(self) -> "Palette":
        return replace(self, stops=tuple((round(1 - place, 9), colour) for place, colour in self.stops[::-1]))

    def simplified(self, most: int) -> "Palette":
        """With at most `most` of its stops: each in turn the one that those kept so far miss by most."""
        places, wanted = [place for place, _ in self.stops], [parse_colour(colour) for _, colour in self.stops]
        kept = [0]
        while True:
            simple = replace(self, stops=tuple(self.stops[index] for index in kept))
            misses = list(map(dist, simple.colours_at(places), wanted))
            worst = max((index for index in range(len(places)) if index not in kept), key=misses.__getitem__, default=0)
            if len(kept) == most or worst in kept or misses[worst] < UNSEEN:
                return simple
            insort(kept, worst)


def _even(name: str, colours: str) -> Palette:
    listed = colours.split()
    return Palette(name, tuple((round(index / len(listed), 4), colour) for index, colour in enumerate(listed)))


# Most rise once from dark to light and fall by other hues, in steps of lightness that are near even in Oklab.
PALETTES = {
    palette.name: palette
    for palette in (
        _even("harbour", "#071330 #123f7a #2a86b8 #9fdbe0 #fdf6dc #f7bd4f #d9632a #7c1f3a #2a0f35"),
        _even("ember", "#14060a #591020 #b8321c #f08c22 #ffe9a8 #c9a27a #5c4a52 #221a28"),
        _even("lagoon", "#04202b #0b5563 #1fa392 #b4ecc0 #fffbe6 #e8b4a0 #8a5a8c #262650"),
        _even("sunset", "#120c31 #4f2176 #bc3181 #f57050 #fec169 #fdf6d8 #75acd2 #2f4989"),
        _even("glacier", "#071123 #183d6b #2c83b3 #74cde2 #f1fafc #b1bed8 #7276a3 #343759"),
        _even("gilt", "#0e0a07 #4b321c #9f6b1e #e2b33f #fef6d0 #d4a965 #905a33 #3c241c"),
        _even("aurora", "#0a0c25 #073b5e #008586 #30d882 #e9fcb0 #e39ecc #a941b0 #421a71"),
        _even("coral", "#031b28 #035669 #10a6ad #abe5dd #fef3e7 #fba58a #e94f55 #791b3c"),
        _even("cobalt", "#040b2d #102d8c #2572d5 #86beee #fbf9ea #f5d240 #ba8416 #55391b"),
        _even("fern", "#04160e #0e492a #478638 #a8c247 #fbf4be #d7b174 #92633e #412a1f"),
        _even("amethyst", "#10071f #442279 #8557c8 #c6a7eb #faf5e6 #eec05b #b9742e #5a2a2b"),
        _even("canyon", "#2e100c #822d1d #c86830 #e5b87f #faf1dc #91c3d8 #4d7ca4 #31385a"),
        _even("verdigris", "#02181a #0d4c4c #319287 #88d2be #f8f2dc #e7a468 #b85725 #5e2218"),
        _even("orchid", "#170622 #571768 #b73095 #f18db5 #ffeee2 #add386 #3b8d5d #013e3c"),
        _even("prism", "#200e57 #1d54c1 #0bb1ce #61e599 #fbf163 #fe9826 #e6293f #870c62"),
        _even("neon", "#080319 #4303af #de11c4 #feb4b3 #3a1463 #1a5cdf #15d6e7 #cbfff0 #025476"),
        _even("sakura", "#2d1724 #7d3852 #d66a8b #fcb8c7 #fff6f3 #b8cde4 #7486ab #474361"),
        _even("ink", "#fbf5e6 #d8c8ae #917c67 #40362e #0e0a07 #8d1b17 #e14c2f #f2bf96"),
        _even("porcelain", "#fbf8f1 #bcd4ea #578ed4 #183d9c #081248 #2f62ac #95bdda #eee4cf"),
        _even("graphite", "#101012 #55575e #b4b7be #fafafa #b4b7be #55575e"),
    )
}
# With protanopia, deuteranopia or tritanopia, colours of these stay at least half as far apart as they are without.
COLOUR_BLIND_SAFE = ("gilt", "cobalt", "canyon", "porcelain", "graphite")
