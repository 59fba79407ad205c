"""The commands that get about and look closer: history, home, the minibrot finder and the orbit."""

from PySide6.QtCore import QObject

from fractalview.ui.actions import add_action
from fractalview.ui.controls.toolbar import Toolbar
from fractalview.ui.exploration import Exploration
from fractalview.ui.motion.mouse import Mouse
from fractalview.ui.motion.pilot import Pilot
from fractalview.ui.overlays.minibrot import MinibrotFinder, obstacle
from fractalview.ui.overlays.orbit import OrbitOverlay


class HistoryControls(QObject):
    def __init__(self, toolbar: Toolbar, exploration: Exploration, pilot: Pilot) -> None:
        super().__init__(toolbar)
        self._exploration = exploration
        self.back = toolbar.add_button("Back", ["Alt+Left", "Ctrl+Z"], exploration.go_back, "back")
        self.forward = toolbar.add_button("Forward", ["Alt+Right", "Ctrl+Shift+Z"], exploration.go_forward, "forward")
        home = toolbar.add_button("Home", ["Home"], pilot.fly_home, "home", "Show the whole set")
        self.actions = [self.back, self.forward, home]
        exploration.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.back.setEnabled(self._exploration.has_past)
        self.forward.setEnabled(self._exploration.has_future)


class FindingControls(QObject):
    def __init__(
        self, toolbar: Toolbar, exploration: Exploration, mouse: Mouse, finder: MinibrotFinder, orbit: OrbitOverlay
    ) -> None:
        super().__init__(toolbar)
        self._exploration = exploration
        tip = "Find a minibrot near the middle, or Ctrl+click to choose where"
        self.minibrot = toolbar.add_button(
            "Find minibrot", ["M"], lambda: finder.search(mouse.pointer), "minibrot", tip
        )
        self._tip = self.minibrot.toolTip()
        go = add_action(toolbar.canvas, "Go to the minibrot found", ["Return", "Enter"], finder.go)
        go.setEnabled(False)
        finder.offering.connect(go.setEnabled)
        tip = "Show the orbit of the point under the cursor"
        self.orbit = toolbar.add_button("Orbit", ["O"], orbit.toggle, "orbit", tip)
        self.orbit.setCheckable(True)
        self.actions = [self.minibrot, go]
        mouse.picked.connect(finder.search)
        exploration.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        reason = obstacle(self._exploration.scene.formula)
        self.minibrot.setEnabled(not reason)
        self.minibrot.setToolTip(reason or self._tip)
