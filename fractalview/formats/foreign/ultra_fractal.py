"""Ultra Fractal's .ugr files of many gradients."""

from functools import partial

from fractalview.errors import SceneError
from fractalview.formats.entry import Dropped, Entry, Source
from fractalview.formats.foreign.braces import Block, blocks
from fractalview.formats.foreign.gradients import hex_of
from fractalview.scene import Palette
from fractalview.scene.decimals import parse_whole, require_within

CYCLE = 400


def entries(source: Source) -> list[Entry]:
    return [Entry(palette=partial(_palette, block), name=block.name) for block in blocks(source.text)]


def _palette(block: Block, dropped: Dropped) -> Palette:
    stops, index, section = {}, 0, "gradient:"
    for key, value in block.items():
        if key.endswith(":"):
            section = key
        elif section != "gradient:":
            if key in ("opacity", "alpha") and parse_whole(value, key) != 255:
                dropped.append("the transparency")
        elif key == "index":
            index = parse_whole(value, key) % CYCLE
        elif key == "color":
            require_within(colour := parse_whole(value, key), key, "0", str(2**32 - 1))
            stops[index / CYCLE] = hex_of(colour.to_bytes(4, "little")[:3])
        elif (key, value) == ("smooth", "yes"):
            dropped.append("the curved blending between colours")
    if not stops:
        raise SceneError("the gradient has no colours")
    return Palette(block.name, tuple(sorted(stops.items())))
