"""How long an export will take."""

import time

from fractalview.engine import Renderer
from fractalview.engine.stopwatch import timed
from fractalview.export import png
from fractalview.export.crew import LocalCrew, Order
from fractalview.export.kinds import Header
from fractalview.progress import Work
from fractalview.scene import Scene, Size

PLACES = [sixteenths / 16 for sixteenths in (5, 13, 1, 9, 7, 15, 3, 11)]  # down the picture; any first few are spread
ENOUGH_SECONDS = 0.4
LEAST_ROWS = 14


def estimate_seconds(renderer: Renderer, scene: Scene, size: Size, backend: str, samples: int) -> Work[float]:
    """From a few thin bands of the real picture. Compiling is left out."""
    survey = yield from renderer.survey(scene, size, backend, afresh=False)
    header, threads = Header(survey.resolve(scene), size), renderer.processors.cpu.workers
    height = min(size.height, max(LEAST_ROWS, LocalCrew(renderer, backend).band_pixels(size) // 16 // size.width))
    times: list[float] = []
    for place in PLACES:
        top = round(place * (size.height - height))
        order, seconds = Order(header.scene, size, range(top, top + height), samples, 8), dict[str, float]()
        band = yield from timed(order.fill(renderer, backend), seconds)
        start = time.perf_counter()
        png.encode(header, band.pixels)
        writing = (time.perf_counter() - start) / threads
        drawing = sum(seconds.get(stage, 0) for stage in ("pixels", "colour", "copy"))
        times.append(drawing + writing if band.backend == "cpu" else max(drawing, writing))
        if sum(times) > ENOUGH_SECONDS:
            break
    return renderer.studio.planner.orbit_seconds + sum(times) / len(times) * size.height / height
