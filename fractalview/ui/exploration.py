"""The scene being explored, and the changes that the controls can make to it."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from fractalview.errors import SceneError
from fractalview.scene import FAMILIES, Formula, Palette, Scene, View


class Exploration(QObject):
    """A colour range or a limit that came with the first scene suits that place only, and is dropped on leaving it."""

    changed = Signal()

    def __init__(self, scene: Scene, hold_limit: bool = False) -> None:
        super().__init__()
        self.scene = scene
        self._hold_limit = hold_limit
        self._plane_view: View | None = None  # where the Julia set was entered from

    @property
    def view(self) -> View:
        return self.scene.view

    def move_to(self, view: View) -> None:
        self._go(self.scene.formula, view)

    def go_home(self) -> None:
        self.move_to(self.scene.formula.home)

    def choose_formula(self, name: str, power: int) -> None:
        """Open the parameter plane of a formula, at the nearest power that it has."""
        formula = Formula(name, min(power, FAMILIES[name].powers[-1]))
        self._go(formula, formula.home)

    def julia_at(self, offset: complex) -> Formula | None:
        """The Julia set of a point in the picture, unless it is too far out to be a seed."""
        try:
            return replace(self.scene.formula, julia=self.view.point_at(offset))
        except SceneError:
            return None

    def enter_julia(self, formula: Formula) -> None:
        self._plane_view = self.view
        self._go(formula, formula.home)

    def leave_julia(self) -> None:
        plane = replace(self.scene.formula, julia=None)
        self._go(plane, self._plane_view or plane.home)

    def set_limit(self, iterations: int | None) -> None:
        self._hold_limit = True
        self._show(replace(self.scene, iterations=iterations))

    def set_palette(self, palette: Palette) -> None:
        self._show(replace(self.scene, colouring=replace(self.scene.colouring, palette=palette)))

    def _go(self, formula: Formula, view: View) -> None:
        if (formula, view) != (self.scene.formula, self.view):
            iterations = self.scene.iterations if self._hold_limit else None
            colouring = replace(self.scene.colouring, counts=None)
            self._show(replace(self.scene, formula=formula, view=view, iterations=iterations, colouring=colouring))

    def _show(self, scene: Scene) -> None:
        self.scene = scene
        self.changed.emit()
