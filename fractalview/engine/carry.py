"""Starting a view from the pixels of the one before."""

import math
from dataclasses import dataclass

import numpy as np

from fractalview.backends.interface import Backend
from fractalview.engine.plan import Plan
from fractalview.engine.sheet import Sheet, raster_job, run_raster
from fractalview.kernels.guessing import JOB, carrying_program, filling_program
from fractalview.progress import Work
from fractalview.scene import Scene, Size

MOST_CHANGE = 64  # in picture sizes, or as a magnification
WHOLE = 1e-4  # a shift this near a whole number of pixels is one


@dataclass(frozen=True)
class Overlap:
    """Where a new view's pixels were in an old one: at corner + column * across + row * down, as column + i row."""

    old: Scene
    old_size: Size
    corner: complex
    across: complex
    down: complex

    @classmethod
    def of(cls, old: Scene, old_size: Size, new: Scene, size: Size) -> "Overlap | None":
        if (old.view, old.formula, old_size) == (new.view, new.formula, size):
            return cls(old, size, 0j, 1 + 0j, 1j)

        def was(offset: complex) -> complex:
            there = old.view.offset_of(*new.view.point_at(offset))
            return there.conjugate() * old_size.height + complex(old_size.width - 1, old_size.height - 1) / 2

        middle = was(0j)
        across, down = ((was(step) - middle) / size.height for step in (1, -1j))
        corner = middle - across * (size.width - 1) / 2 - down * (size.height - 1) / 2
        near = abs(middle) < MOST_CHANGE * sum(old_size) and 1 / MOST_CHANGE < abs(across) < MOST_CHANGE
        return cls(old, old_size, corner, across, down) if near and old.formula == new.formula else None

    @property
    def whole(self) -> bool:
        """Whether the new pixels fall on the old."""
        off = self.corner - complex(round(self.corner.real), round(self.corner.imag))
        return abs(off) + (abs(self.across - 1) + abs(self.down - 1j)) * sum(self.old_size) < WHOLE

    def share_kept(self, size: Size) -> float:
        if not self.whole:
            return 0.0
        sides = zip((self.corner.real, self.corner.imag), size, self.old_size, strict=True)
        return math.prod(max(0, min(start + new, old) - max(start, 0)) for start, new, old in sides) / size.pixels


def carry_over(backend: Backend, old: Sheet, overlap: Overlap | None, sheet: Sheet, plan: Plan) -> Work[None]:
    """With no overlap, every pixel starts unknown."""
    job, limit = _job(sheet, plan), plan.limit
    if overlap:
        job["old_planes"], job["old_blur"] = old.reserve(overlap.old_size, plan.layers), old.blur.reserve(0)
        job["old_size"], job["least_blur"] = overlap.old_size, not overlap.whole
        job["corner"], job["across"], job["down"] = overlap.corner, overlap.across, overlap.down
        job["magnified"] = 1 / abs(overlap.across)
        old_limit = overlap.old.iterations or 0
        if old_limit < limit:
            job["doubtful_from"] = job["doubtful_to"] = np.inf
        else:
            job["doubtful_from"], job["doubtful_to"] = limit - 8 if old_limit > limit else np.inf, np.finfo(float).max
    else:
        job["old_planes"], job["old_blur"] = job["planes"], job["blur"]
        job["old_size"], job["corner"] = (1, 1), -1
    yield from run_raster(backend, carrying_program(plan.layers), job, "colour")


def fill_in(backend: Backend, sheet: Sheet, plan: Plan, stride: int) -> Work[None]:
    job = _job(sheet, plan)
    job["stride"] = stride
    yield from run_raster(backend, filling_program(plan.layers), job, "colour")


def _job(sheet: Sheet, plan: Plan) -> np.ndarray:
    job = raster_job(JOB, plan.size)
    job["planes"], job["blur"] = sheet.reserve(plan.size, plan.layers), sheet.blur.reserve(4 * plan.size.pixels)
    return job
