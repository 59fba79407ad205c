"""What one consumer of pictures keeps between them: its reference orbit, and its buffers on each processor."""

from dataclasses import replace

import psutil

from fractalview.backends.interface import Backend
from fractalview.engine.painter import Painter
from fractalview.engine.plan import Plan, Planner
from fractalview.engine.sheet import Sheet
from fractalview.engine.survey import Survey, survey
from fractalview.engine.sweep import Sweeper
from fractalview.errors import FractalviewError, TooLargeError
from fractalview.progress import Work, part_of
from fractalview.scene import MOST_ITERATIONS, Colouring, Layers, Scene, Size

MOST_PIXELS = 2**30  # kernels number them in 32 bits
BYTES_A_PIXEL = 72  # fields with every plane, the means of the samples and the colours
FIRST_ORBIT, ORBIT_GROWTH = 2**16, 8  # of an orbit that has not ended, while the limit is being found


class Easel:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.sweeper, self.painter = backend, Sweeper(backend), Painter(backend)
        self.sheet, self.spare = Sheet(backend), Sheet(backend)

    def draw(self, plan: Plan, colouring: Colouring, samples: int, bits: int = 8) -> Work[int]:
        """Iterate and colour. Returns the address of the pixels."""
        yield from part_of(self.sweeper.fill(plan, self.sheet), 0, 1 / samples)
        if samples == 1:
            return (yield from self.painter.paint(plan, self.sheet, colouring, bits))
        return (yield from self.painter.smooth(self.sweeper, plan, self.sheet, colouring, range(samples), bits))


class Studio:
    def __init__(self, cpu: Backend) -> None:
        self.planner, self._surveyor, self._sample = Planner(cpu.workers), Sweeper(cpu), Sheet(cpu)
        self._easels: dict[Backend, Easel] = {}

    def easel(self, backend: Backend) -> Easel:
        if backend not in self._easels:
            self._easels[backend] = Easel(backend)
        return self._easels[backend]

    def plan(self, scene: Scene, size: Size, backend: Backend, layers: Layers | None = None) -> Work[Plan]:
        """The scene's limit must be resolved."""
        assert scene.iterations
        layers = layers or Layers()
        return self.planner.plan(scene.formula, scene.view, size, scene.iterations, backend.preferred, layers)

    def survey(self, scene: Scene, size: Size, backend: Backend) -> Work[Survey]:
        """Always on the CPU: the sample is small, and both processors then get the same limit and colours."""
        plan = yield from self.plan(replace(scene, iterations=scene.iterations or FIRST_ORBIT), size, backend)
        if scene.iterations:
            return (yield from survey(self._surveyor, self._sample, plan, automatic=False))
        while True:
            plan = replace(plan, limit=MOST_ITERATIONS) if plan.any_limit else plan
            sample = yield from survey(self._surveyor, self._sample, plan, automatic=True)
            cut_short = sample.reached >= plan.limit and sample.worth_more
            if plan.any_limit or not (cut_short or 2 * sample.highest > plan.limit):
                return sample
            try:
                plan = yield from self.plan(replace(scene, iterations=ORBIT_GROWTH * plan.limit), size, backend)
            except TooLargeError:
                if not sample.escaped.size:
                    raise
                return sample


def require_room(size: Size, bytes_a_pixel: int = BYTES_A_PIXEL) -> None:
    if min(size) < 1:
        raise FractalviewError(f"A picture cannot be {size.width}x{size.height}.")
    if size.pixels > 2**24:  # anything smaller fits, and is not worth the question
        most = min(MOST_PIXELS, psutil.virtual_memory().available // bytes_a_pixel)
        if size.pixels > most:
            raise TooLargeError(
                f"{size.width}x{size.height} is too large: there is room for {most // 10**6} megapixels."
            )
