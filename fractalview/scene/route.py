"""The way from one scene to another: out until both places are in sight, and in again."""

from dataclasses import dataclass, replace
from decimal import Decimal

from fractalview.scene import Scene, View
from fractalview.scene.decimals import ROUGH, digits
from fractalview.scene.view import LEAST_ZOOM

# Lengths are in decades of zoom.
LONGEST = 10.0  # a longer route is cut, and keeps only its two ends
END = 2.5
SHORTEST_LEG = 0.3  # so that a move with no zoom in it still takes time
CENTRING = 1.5  # this far below the top, a place has slid to the middle


class Route:
    """A cut route passes, at `cut`, from near its start to near its goal. It is `length` long without the gap."""

    def __init__(self, start: Scene, goal: Scene) -> None:
        self.goal = goal
        self._start = start
        if start.formula == goal.formula:
            self._out, self._in = legs_between(start.view, goal.view)
        else:
            home = replace(goal.view, zoom=min(goal.view.zoom, goal.formula.home.zoom))
            self._out, self._in = Leg(start.view, start.view), Leg(home, goal.view)
        self._whole = self._out.length + self._in.length
        if start.formula != goal.formula:
            self.cut, self.length = 0.0, min(self._whole, END)
        else:
            self.cut, self.length = (END, 2 * END) if self._whole > LONGEST else (0.0, self._whole)

    def scene(self, share: float) -> Scene:
        """On the way, the limit and the colour range are automatic."""
        if share >= 1 or not self.length:
            return self.goal
        gone = share * self.length
        look, along = (self._start, gone) if gone < self.cut else (self.goal, self._whole - (self.length - gone))
        view = self._out.view(along) if along < self._out.length else self._in.view(self._whole - along)
        if self.length == self._whole and self._start.formula == self.goal.formula:
            view = replace(view, rotate=turned_between(self._start.view, self.goal.view, share))
        else:
            view = replace(view, rotate=look.view.rotate)
        return Scene(view, look.formula, None, replace(look.colouring, counts=None))


@dataclass(frozen=True)
class Leg:
    top: View
    end: View

    @property
    def length(self) -> float:
        return 0.0 if self.top == self.end else max(SHORTEST_LEG, float(ROUGH.log10(self._ratio)))

    def view(self, above_end: float) -> View:
        if above_end <= 0 or not self.length:
            return self.end
        zoom = digits(12).divide(self.end.zoom, ROUGH.power(self._ratio, Decimal(above_end / self.length)))
        aside = replace(self.end, zoom=self.top.zoom).offset_of(self.top.re, self.top.im)
        share = eased(1 - (self.length - above_end) / min(self.length, CENTRING))
        return replace(self.end, zoom=max(zoom, self.top.zoom)).centred_on(aside * share)

    @property
    def _ratio(self) -> Decimal:
        return ROUGH.divide(self.end.zoom, self.top.zoom)


def legs_between(start: View, goal: View) -> tuple[Leg, Leg]:
    """Out, and in."""
    top = _top(start, goal)
    return Leg(top, start), Leg(top, goal)


def turned_between(start: View, goal: View, share: float) -> float:
    """The shorter way round."""
    return start.rotate + share * ((goal.rotate - start.rotate + 180) % 360 - 180)


def _top(first: View, second: View) -> View:
    """A view that has both centres in sight."""
    wider = min(first, second, key=lambda view: view.zoom)
    apart = max(ROUGH.abs(ROUGH.subtract(*pair)) for pair in ((first.re, second.re), (first.im, second.im)))
    if ROUGH.multiply(apart, 2) <= wider.height:
        return wider
    exact = digits(max(0, -apart.adjusted()) + 20)
    re, im = (exact.divide(exact.add(*pair), 2) for pair in ((first.re, second.re), (first.im, second.im)))
    return replace(wider, re=re, im=im, zoom=max(digits(12).divide(2, apart), Decimal(LEAST_ZOOM)))


def eased(share: float) -> float:
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)
