"""Fractint's .par files of many locations, which Iterated Dynamics also writes."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

from fractalview.errors import SceneError
from fractalview.formats.entry import Dropped, Entry, Source, lacking, plain
from fractalview.formats.foreign import fractint_colours
from fractalview.formats.foreign.braces import Block, blocks
from fractalview.formats.foreign.fields import FARTHEST, Fields, bounded
from fractalview.formats.foreign.frames import conjugate, framed
from fractalview.scene import Formula, Palette, Scene, View
from fractalview.scene.decimals import MOST_DIGITS, ROUGH, digits, require_within
from fractalview.scene.view import MOST_ZOOM

# The power of each type, where the third of its params does not give it.
TYPES = {"mandel": 2, "mandel4": 4, "manzpower": None, "burning-ship": None, "julia": 2, "julia4": 4, "julzpower": None}
HOMES = {"mandel": "-2.5/1.5/-1.5/1.5", "burning-ship": "-2.5/1.5/-1.2/1.8"}
SEEDS = {"julia": "0.3/0.6", "julzpower": "0.3/0.6", "julia4": "0.6/0.55"}
ASPECT = 4 / 3
READ = ("type", "params", "center-mag", "corners", "maxiter", "colors", "map", "inside", "logmap", "bailout")
METHOD = (  # how, and not what
    *("reset", "passes", "float", "periodicity", "symmetry", "cyclerange", "fillcolor", "video", "mathtolerance"),
    *("savename", "sound", "bfdigits", "viewwindows", "initorbit", "invert"),
)
DEFAULTS = (("outside", "iter"), ("bailoutest", "mod"))
EXACT = digits(MOST_DIGITS + 50)


def entries(source: Source) -> list[Entry]:
    folder = source.path and source.path.parent
    return [
        Entry(partial(_scene, block, folder), partial(_palette, block, folder), block.name)
        for block in blocks(source.text)
    ]


def _palette(block: Block, folder: Path | None, dropped: Dropped) -> Palette:
    if not (table := fractint_colours.table_of(Fields(block.items()), folder, dropped)):
        raise SceneError("it holds no palette" + "".join(f": {reason}" for reason in dropped))
    return fractint_colours.cycle_of(block.name, table)


def _scene(block: Block, folder: Path | None, dropped: Dropped) -> Scene:
    fields = Fields(block.items())
    kind = fields.get("type", "mandel").lower()
    formula, view, limit = _formula(fields, kind), _view(fields, kind), fields.whole("maxiter", 150)
    scene = Scene(conjugate(view) if kind == "burning-ship" else view, formula, limit)  # its ship stands upright
    for key, value in fields.items():
        if key not in (*READ, *METHOD) and (key, value.lower()) not in DEFAULTS:
            dropped.append(plain(f"{key}={value}" if value else key))
    return replace(scene, colouring=fractint_colours.colouring(fields, block.name, folder, scene, dropped))


def _formula(fields: Fields, kind: str) -> Formula:
    if kind == "formula":
        raise lacking(f"formulas from .frm files, such as {plain(fields.get('formulaname', 'this one'))}")
    if kind not in TYPES:
        raise lacking(f"Fractint's type {plain(kind)}")
    if fields.get("invert") and _numbers(fields["invert"], "invert", (1, 3))[0]:
        raise lacking("the inverted plane (invert)")
    given = _numbers(fields.get("params", SEEDS.get(kind, "0")), "params", range(1, 11))
    re, im, exponent, imaginary_exponent = [*given, *map(Decimal, "0020"[len(given) :])][:4]
    power = TYPES[kind] or exponent
    if not TYPES[kind] and (imaginary_exponent or power not in range(2, 17)):
        raise lacking(f"Fractint's type {kind} with the exponent {complex(exponent, imaginary_exponent):g}")
    if fields.get("initorbit", "pixel").lower() != "pixel" or (kind not in SEEDS and (re or im)):
        raise lacking("a starting z other than 0 (params, initorbit)")
    name = "burning-ship" if kind == "burning-ship" else "mandelbrot"
    return Formula(name, int(power), (re, im) if kind in SEEDS else None)


def _numbers(text: str, name: str, counts: Sequence[int], highest: str = FARTHEST) -> list[Decimal]:
    parts = text.split("/", max(counts))
    if len(parts) not in counts:
        raise SceneError(f"{name} cannot be {len(parts)} numbers between slashes")
    return [bounded(part, name, f"-{highest}", highest) for part in parts]


def _view(fields: Fields, kind: str) -> View:
    """The last of `center-mag` and `corners` counts."""
    stated = [key for key in fields if key in ("center-mag", "corners") and fields[key]]
    if stated[-1:] == ["center-mag"]:
        return _centred(*_numbers(fields["center-mag"], "center-mag", range(3, 7), highest=MOST_ZOOM))
    return _cornered(*_numbers(fields.get("corners") or HOMES.get(kind, "-2/2/-1.5/1.5"), "corners", (4, 6)))


def _centred(re: Decimal, im: Decimal, magnification: Decimal, *shape: Decimal) -> View:
    """The height is 2 / magnification. An offset is narrowed, sheared, and then turned clockwise."""
    require_within(magnification, "the magnification of center-mag", "1e-1000", MOST_ZOOM)
    for number in shape:
        require_within(number, "the shape and angles of center-mag", "-1e9", "1e9")
    narrowing, degrees, shear = [*map(float, shape), 0, 0, 0][:3]
    turn = cmath.rect(1, -math.radians(degrees))
    right, up = turn / (narrowing or 1), turn * complex(math.tan(math.radians(shear)), 1)
    return framed(re, im, ROUGH.multiply(magnification, 2), right, up)


def _cornered(left: Decimal, right: Decimal, bottom: Decimal, top: Decimal, *third: Decimal) -> View:
    """The top left corner is (left, top), the bottom right (right, bottom), and the bottom left the third."""
    x, y = third or (left, bottom)
    sides = [ROUGH.subtract(*pair) for pair in ((right, x), (bottom, y), (left, x), (top, y))]
    size = max(side.copy_abs() for side in sides)
    if size < Decimal("1e-1000001"):
        raise SceneError("the corners are too close together")
    parts = [float(ROUGH.divide(side, size)) for side in sides]
    re, im = (EXACT.multiply(EXACT.add(*pair), Decimal("0.5")) for pair in ((left, right), (bottom, top)))
    return framed(re, im, ROUGH.divide(4, size), complex(*parts[:2]) / ASPECT, complex(*parts[2:]))
