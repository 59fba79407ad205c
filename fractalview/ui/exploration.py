"""The scene being explored, the changes that the controls can make to it, and the way back."""

from collections import deque
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from fractalview.errors import SceneError
from fractalview.scene import FAMILIES, Formula, Palette, Scene, View

MOST_ENTRIES = 1000


@dataclass(frozen=True)
class _Entry:
    scene: Scene
    hold_limit: bool
    plane_view: View | None = None  # where the Julia set was entered from


class Exploration(QObject):
    """A colour range or a limit that came with a scene suits that place only, and is dropped on leaving it.

    Successive changes that name the same `gesture`, which may be any object, make one entry in the history.
    """

    changed = Signal()

    def __init__(self, scene: Scene, hold_limit: bool = False) -> None:
        super().__init__()
        self.gesture: object = None  # of the latest change
        self._now = _Entry(scene, hold_limit)
        self._past: deque[_Entry] = deque(maxlen=MOST_ENTRIES)
        self._future: deque[_Entry] = deque()

    @property
    def scene(self) -> Scene:
        return self._now.scene

    @property
    def view(self) -> View:
        return self.scene.view

    @property
    def hold_limit(self) -> bool:
        return self._now.hold_limit

    @property
    def has_past(self) -> bool:
        return bool(self._past)

    @property
    def has_future(self) -> bool:
        return bool(self._future)

    def go_back(self) -> None:
        self._travel(self._past, self._future)

    def go_forward(self) -> None:
        self._travel(self._future, self._past)

    def open(self, scene: Scene, gesture: object = None) -> None:
        self._enter(_Entry(scene, hold_limit=False), gesture)

    def move_to(self, view: View, gesture: object = None) -> None:
        self._enter(self._moved(self.scene.formula, view), gesture)

    def choose_formula(self, name: str, power: int) -> None:
        """Open the parameter plane of a formula, at the nearest power that it has."""
        formula = Formula(name, min(power, FAMILIES[name].powers[-1]))
        self._enter(self._moved(formula, formula.home))

    def julia_at(self, offset: complex) -> Formula | None:
        """The Julia set of a point in the picture, unless it is too far out to be a seed."""
        try:
            return replace(self.scene.formula, julia=self.view.point_at(offset))
        except SceneError:
            return None

    def enter_julia(self, formula: Formula) -> None:
        self._enter(replace(self._moved(formula, formula.home), plane_view=self.view))

    def leave_julia(self) -> None:
        plane = replace(self.scene.formula, julia=None)
        self._enter(self._moved(plane, self._now.plane_view or plane.home))

    def set_limit(self, iterations: int | None) -> None:
        self._enter(replace(self._now, scene=replace(self.scene, iterations=iterations), hold_limit=True))

    def set_palette(self, palette: Palette) -> None:
        colouring = replace(self.scene.colouring, palette=palette)
        self._enter(replace(self._now, scene=replace(self.scene, colouring=colouring)))

    def _moved(self, formula: Formula, view: View) -> _Entry:
        if (formula, view) == (self.scene.formula, self.view):
            return self._now
        iterations = self.scene.iterations if self.hold_limit else None
        return replace(self._now, scene=Scene(view, formula, iterations, replace(self.scene.colouring, counts=None)))

    def _enter(self, entry: _Entry, gesture: object = None) -> None:
        if entry.scene == self.scene:
            self._now = entry
            return
        if gesture is None or gesture is not self.gesture:
            self._past.append(self._now)
            self._future.clear()
        self._now, self.gesture = entry, gesture
        self.changed.emit()

    def _travel(self, towards: deque[_Entry], away_from: deque[_Entry]) -> None:
        if towards:
            away_from.append(self._now)
            self._now, self.gesture = towards.pop(), None
            self.changed.emit()
