"""Planning a video: which source image serves each run of frames, with what limit and what colours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from fractalview.engine import DeviceProfile, Renderer
from fractalview.engine.device.resampler import FEATHER
from fractalview.engine.planning.references import FixedReferences, Reference
from fractalview.engine.planning.survey import MUCH_UNDECIDED
from fractalview.export.preparation import survey_afresh
from fractalview.kernels.image.resampling import MARGIN
from fractalview.progress import Progress, Stage, Work, mapped
from fractalview.scene import CountRange, Scene, Size, View
from fractalview.scene.decimals import digits
from fractalview.scene.flight import Flight

MOST_ZOOM = Decimal("2.02")  # within one group; a little over 2, so that rounding adds no source image
MOST_AREA = 5.0  # of a source image, in frames; turning and sliding widen it too
MOST_SECONDS = 10  # of one group, so that little is lost to an interruption


@dataclass(frozen=True)
class FrameGroup:
    """A source image covers all of these frames, with pixels as small as those of the closest."""

    frames: range
    scene: Scene
    size: Size

    @property
    def pixel_height(self) -> Decimal:
        return self.scene.view.height / self.size.height


class VideoPlan(NamedTuple):
    flight: Flight
    size: Size
    groups: list[FrameGroup]  # resolved
    references: FixedReferences  # grown as far as every group needs
    undecided: float  # the share of the goal's pixels that reach the limit


def plan_video(renderer: Renderer, flight: Flight, size: Size, device: DeviceProfile) -> Work[VideoPlan]:
    """Every source image that has the goal in sight follows the goal's reference, and likewise for the start."""
    goal = flight.goal
    arrival, cache = yield from survey_afresh(renderer, goal, size, device)
    ends = [cache.reference_for(goal.formula, goal.view, size), Reference(goal.formula, flight.start, size)]
    references = FixedReferences(ends)
    # A limit that blackens part of the goal is part of its look. Any other is only enough for the goal itself.
    ceiling = goal.iterations if arrival.undecided > MUCH_UNDECIDED else None
    goal, groups, ranges = arrival.resolve(goal), [], []
    for group in _groups(flight, size):
        surveying = renderer.survey(replace(group.scene, iterations=ceiling), group.size, device, references)
        survey = yield from mapped(surveying, partial(_as_planning, group.frames.start / flight.frames))
        limit = max(survey.limit, goal.iterations or 0) if group.frames.stop == flight.frames else survey.limit
        groups.append(replace(group, scene=replace(group.scene, iterations=min(limit, ceiling or limit))))
        ranges += [survey.counts] if survey.escaped.size else []
    assert goal.colouring.counts
    goal = replace(goal, colouring=replace(goal.colouring, counts=_approached(goal.colouring.counts, ranges)))
    groups = [replace(group, scene=seen_from(goal, group.scene.view, group.scene.iterations)) for group in groups]
    return VideoPlan(flight, size, groups, references, arrival.undecided_at(goal.iterations or arrival.limit))


def _as_planning(fraction: float, progress: Progress) -> Progress:
    return Progress(Stage.COMPILE if progress.stage == Stage.COMPILE else Stage.LIMIT, fraction)


def seen_from(scene: Scene, view: View, iterations: int | None) -> Scene:
    """The light stays where it is in the plane, as it must when a source image is turned."""
    light = scene.colouring.light + (scene.view.rotate - view.rotate) * (-1 if view.flip else 1)
    return Scene(view, scene.formula, iterations, replace(scene.colouring, light=light))


def _approached(goal: CountRange, ranges: list[CountRange]) -> CountRange:
    """One map from counts to colours for the whole video, so that none can flicker. It suits each view on the way."""
    points = [*reversed(goal.approach)]
    for seen in sorted(ranges, key=lambda seen: -seen.low):
        count, value = points[-1] if points else (goal.low, 0.0)
        if seen.low < count:
            fall = math.log2(1 + (count - seen.low) / seen.spread) * seen.gain / goal.gain
            points.append((seen.low, round(value - fall, 4)))
    return replace(goal, approach=tuple(reversed(points)))


def _groups(flight: Flight, size: Size) -> Iterator[FrameGroup]:
    views: list[View] = []
    for frame in range(flight.frames):
        view = flight.view(frame)
        if views and (len(views) >= MOST_SECONDS * flight.fps or not _share_a_source(views, view, size)):
            yield _group(flight.goal, frame, views, size)
            views = []
        views.append(view)
    yield _group(flight.goal, flight.frames, views, size)


def _share_a_source(views: list[View], view: View, size: Size) -> bool:
    some = [*views[:: len(views) // 4 + 1], view]
    zooms = [view.zoom for view in some]
    if max(zooms) > MOST_ZOOM * min(zooms):
        return False
    _, (left, right), (top, bottom) = _extent(some, size)
    return (right - left) * (bottom - top) < MOST_AREA * size.pixels


def _extent(views: list[View], size: Size) -> tuple[View, tuple[float, float], tuple[float, float]]:
    """The closest view, and the columns and rows of its picture between which they all lie."""
    closest = max(reversed(views), key=lambda view: view.zoom)
    corners = [complex(x * size.width / size.height, y) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    offsets = [closest.offset_of(*view.point_at(corner)) for view in views for corner in corners]
    columns = [size.width / 2 + offset.real * size.height for offset in offsets]
    rows = [size.height / 2 - offset.imag * size.height for offset in offsets]
    return closest, (min(columns), max(columns)), (min(rows), max(rows))


def _group(goal: Scene, stop: int, views: list[View], size: Size) -> FrameGroup:
    """The source image's pixels fall on those of the closest frame, which it therefore gives exactly."""
    closest, columns, rows = _extent(views, size)
    margin = MARGIN + 1 + FEATHER * min(columns[1] - columns[0], rows[1] - rows[0]) * (len(views) > 1)
    (left, right), (top, bottom) = (
        (math.floor(low - margin), math.ceil(high + margin)) for low, high in (columns, rows)
    )
    whole = Size(right - left, bottom - top)
    middle = complex(left + right - size.width, size.height - top - bottom) / (2 * size.height)
    exact = digits(20)
    view = replace(
        closest.centred_on(middle), zoom=exact.divide(exact.multiply(closest.zoom, size.height), whole.height)
    )
    return FrameGroup(range(stop - len(views), stop), replace(goal, view=view), whole)
