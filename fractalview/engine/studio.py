"""What one consumer of pictures keeps between them: its reference orbit, and its buffers on each processor."""

from dataclasses import replace

import psutil

from fractalview.backends.interface import Backend
from fractalview.engine.painter import Painter
from fractalview.engine.plan import Plan, Planner
from fractalview.engine.sheet import Sheet
from fractalview.engine.survey import Survey, survey
from fractalview.engine.sweep import Sweeper
from fractalview.errors import TooLargeError
from fractalview.progress import Work
from fractalview.scene import MOST_ITERATIONS, Scene, Size

MOST_PIXELS = 2**30  # kernels number them in 32 bits
BYTES_A_PIXEL = 48  # the field, the means of its samples, the colours and a writer's copies
FIRST_ORBIT, ORBIT_GROWTH = 2**16, 8  # of an orbit that has not ended, while the limit is being found


class Easel:
    def __init__(self, backend: Backend) -> None:
        self.sweeper, self.painter = Sweeper(backend), Painter(backend)
        self.sheet, self.spare = Sheet(backend), Sheet(backend)


class Studio:
    def __init__(self, cpu: Backend) -> None:
        self._planner, self._surveyor, self._sample = Planner(cpu.workers), Sweeper(cpu), Sheet(cpu)
        self._easels: dict[Backend, Easel] = {}

    def forget(self) -> None:
        self._planner.forget()

    def easel(self, backend: Backend) -> Easel:
        if backend not in self._easels:
            self._easels[backend] = Easel(backend)
        return self._easels[backend]

    def plan(self, scene: Scene, size: Size, backend: Backend, gradients: bool = False) -> Work[Plan]:
        """The scene's limit must be resolved."""
        assert scene.iterations
        return self._planner.plan(scene.formula, scene.view, size, scene.iterations, backend.preferred, gradients)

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


def require_room(size: Size) -> None:
    if size.pixels > 2**24:  # anything smaller fits, and is not worth the question
        most = min(MOST_PIXELS, psutil.virtual_memory().available // BYTES_A_PIXEL)
        if size.pixels > most:
            raise TooLargeError(
                f"{size.width}x{size.height} is too large: there is room for {most // 10**6} megapixels."
            )
