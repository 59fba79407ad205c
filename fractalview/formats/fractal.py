"""Our own scene file: TOML, which exported images also carry."""

import tomllib
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomli_w

from fractalview.errors import SceneError
from fractalview.scene import Colouring, CountRange, Formula, Palette, Scene, Skew, View
from fractalview.scene.decimals import parse_decimal, parse_whole

VERSION = 1
MOST_BYTES = 16 * 2**20


def dumps(scene: Scene) -> str:
    view, formula, colouring = scene.view, scene.formula, scene.colouring
    return tomli_w.dumps(
        _present(
            format=VERSION,
            iterations=scene.iterations,
            view=asdict(view) | {name: str(getattr(view, name)) for name in ("re", "im", "zoom")},
            formula=_present(
                name=formula.name, power=formula.power, julia=formula.julia and [*map(str, formula.julia)]
            ),
            colouring=_present(**asdict(colouring))
            | {"palette": {"name": colouring.palette.name, "stops": [*map(_stop, colouring.palette.stops)]}}
            | ({"counts": _counts(colouring.counts)} if colouring.counts else {}),
        )
    )


def _present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _stop(stop: tuple[float, str]) -> dict[str, Any]:
    return {"at": stop[0], "colour": stop[1]}


def _counts(counts: CountRange) -> dict[str, Any]:
    approach = [{"count": count, "value": value} for count, value in counts.approach]
    return _present(low=counts.low, spread=counts.spread, approach=approach or None)


def read(path: Path) -> Scene:
    if path.stat().st_size > MOST_BYTES:
        raise SceneError(f"a scene file is at most {MOST_BYTES // 2**20} MB")
    return loads(path.read_text("utf-8-sig", errors="replace"))


def loads(text: str) -> Scene:
    try:
        # A number typed without quotes keeps all its digits.
        document = _Section(tomllib.loads(text, parse_float=Decimal), "")
    except (ValueError, ArithmeticError, RecursionError) as failure:
        raise SceneError(f"not a scene file: {failure}") from failure
    if (version := document.whole("format", None)) != VERSION:
        raise SceneError(
            f"format {version} needs a newer fractalview" if version else "the line `format = 1` is missing"
        )
    formula = _formula(document.section("formula"))
    view, colouring = _view(document.section("view"), formula.home), _colouring(document.section("colouring"))
    scene = Scene(view, formula, document.whole("iterations", None), colouring)
    document.require_all_read()
    return scene


def _formula(section: "_Section") -> Formula:
    seed = [parse_decimal(str(part), "formula.julia") for part in section.take("julia", list, [])]
    if len(seed) not in (0, 2):
        raise SceneError("formula.julia must be a list of two numbers")
    julia = (seed[0], seed[1]) if seed else None
    return Formula(section.take("name", str, Formula.name), section.whole("power", Formula.power), julia)


def _view(section: "_Section", home: View) -> View:
    skew = section.section("skew")
    return View(
        section.decimal("re", home.re),
        section.decimal("im", home.im),
        section.decimal("zoom", home.zoom),
        section.real("rotate", 0),
        section.take("flip", bool, False if section.given else home.flip),
        Skew(skew.real("stretch", 1), skew.real("degrees", 0)),
    )


def _colouring(section: "_Section") -> Colouring:
    palette, counts = section.section("palette"), section.section("counts")
    stops = tuple((stop.real("at", 0), stop.take("colour", str, "")) for stop in palette.sections("stops"))
    approach = tuple((point.real("count", 0), point.real("value", 0)) for point in counts.sections("approach"))
    return Colouring(
        Palette(palette.take("name", str, ""), stops) if palette.given else Colouring.palette,
        section.real("density", Colouring.density),
        section.real("offset", Colouring.offset),
        section.take("interior", str, Colouring.interior),
        CountRange(counts.real("low", 0), counts.real("spread", 0), approach) if counts.given else None,
        section.take("curve", str, Colouring.curve),
        *(section.real(name, getattr(Colouring, name)) for name in ("distance", "relief", "light", "stripes")),
    )


class _Section:
    """A TOML table that names the field in every complaint, and notices keys that nobody asked for."""

    def __init__(self, table: Any, prefix: str) -> None:
        if not isinstance(table, dict):
            raise SceneError(f"{prefix.rstrip('.')} must be a table")
        self._unread, self._prefix, self.given = dict(table), prefix, bool(table)
        self._children: list[_Section] = []

    def take(self, key: str, kind: type, default: Any) -> Any:
        value = self._unread.pop(key, default)
        if not isinstance(value, kind):
            wanted = {str: "text in quotes", bool: "true or false", list: "a list"}[kind]
            raise SceneError(f"{self._prefix}{key} must be {wanted}")
        return value

    def decimal(self, key: str, default: Decimal | float) -> Decimal:
        return parse_decimal(str(self._unread.pop(key, default)), self._prefix + key)

    def real(self, key: str, default: float) -> float:
        return float(self.decimal(key, default))

    def whole(self, key: str, default: Any) -> Any:
        return parse_whole(str(self._unread.pop(key)), self._prefix + key) if key in self._unread else default

    def section(self, key: str) -> "_Section":
        return self._child(self._unread.pop(key, {}), key)

    def sections(self, key: str) -> "list[_Section]":
        return [self._child(table, key) for table in self.take(key, list, [])]

    def _child(self, table: Any, key: str) -> "_Section":
        self._children.append(_Section(table, f"{self._prefix}{key}."))
        return self._children[-1]

    def require_all_read(self) -> None:
        for key in self._unread:
            raise SceneError(f"{self._prefix}{key} is not a setting")
        for child in self._children:
            child.require_all_read()
