"""What a zoom video shows: a view for each of its frames."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from fractalview.errors import SceneError
from fractalview.scene.decimals import require_within
from fractalview.scene.route import Leg, eased, legs_between, turned_between
from fractalview.scene.scene import Scene
from fractalview.scene.view import Skew, View

MOST_SECONDS, MOST_FPS, MOST_TURNS = 36_000, 240, 1000
RAMP = 0.1  # the share of the time spent in gathering speed, and again in losing it


def _eased_at_the_ends(share: float) -> float:
    def gathering(time: float) -> float:
        return min(time, RAMP) ** 2 / (2 * RAMP) + max(time - RAMP, 0)

    return gathering(share) / (1 - RAMP) if share < 0.5 else 1 - gathering(1 - share) / (1 - RAMP)


EASINGS: dict[str, Callable[[float], float]] = {"ends": _eased_at_the_ends, "smooth": eased, "none": float}


@dataclass(frozen=True)
class Flight:
    """The last frame shows `goal`. The formula, the colouring and the flip are the goal's all the way."""

    start: View
    goal: Scene
    seconds: float = 20.0
    fps: float = 30.0
    easing: str = "ends"
    turns: float = 0.0  # whole or not, the camera makes these on top of turning from the start's angle to the goal's

    def __post_init__(self) -> None:
        require_within(self.seconds, "the duration in seconds", "0.01", str(MOST_SECONDS))
        require_within(self.fps, "the frame rate", "1", str(MOST_FPS))
        require_within(self.turns, "turns", str(-MOST_TURNS), str(MOST_TURNS))
        if self.easing not in EASINGS:
            raise SceneError(f"there is no easing {self.easing!r}; choose from {', '.join(EASINGS)}")

    @property
    def frames(self) -> int:
        return max(1, round(self.seconds * self.fps))

    def view(self, frame: int) -> View:
        start, goal = self.start, self.goal.view
        if frame >= self.frames - 1:
            return goal
        share = EASINGS[self.easing](frame / (self.frames - 1))
        out, in_ = self._legs
        along = share * (out.length + in_.length)
        leg, above_end = (out, along) if along < out.length else (in_, out.length + in_.length - along)
        view = leg.view(above_end)
        # Skew builds up on the way down to a place, so a view from above both places has none.
        top_skew = leg.top.skew if leg.top in (start, goal) else Skew()
        skew = leg.end.skew.towards(top_skew, above_end / leg.length) if leg.length else view.skew
        rotate = turned_between(start, goal, share) - 360 * self.turns * (1 - share)
        return replace(view, rotate=rotate, flip=goal.flip, skew=skew)

    @functools.cached_property
    def _legs(self) -> tuple[Leg, Leg]:
        return legs_between(self.start, self.goal.view)
