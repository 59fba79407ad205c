"""Making a video's frames from its keyframes, on one processor."""

from dataclasses import dataclass

import numpy as np

from fractalview.backends.interface import Backend, Buffer
from fractalview.engine.carry import Overlap
from fractalview.engine.sheet import raster_job, run_raster
from fractalview.kernels import resampling, television
from fractalview.lanes import Program
from fractalview.progress import Progress, Work
from fractalview.scene import Scene, Size

FEATHER = 0.03  # of its shorter side, over which an inlay fades in
FINEST_INLAY = 3.0  # in its pixels to one of its host's; the filter is too narrow for more


@dataclass(frozen=True)
class Slide:
    scene: Scene
    size: Size
    pixels: Buffer


class Projector:
    """It holds two keyframes: each new one takes the place of the one before last."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._keyframes = [backend.buffer(), backend.buffer()]
        self._frame, self._planes = backend.buffer(), [backend.buffer() for _ in range(3)]

    def blank(self, scene: Scene, size: Size) -> Slide:
        self._keyframes.reverse()
        self._keyframes[0].reserve(4 * size.pixels)
        return Slide(scene, size, self._keyframes[0])

    def inlay(self, *slides: Slide) -> Work[None]:
        """Draw the finer into the coarser, so that the two agree at the frame where one takes over."""
        fine, coarse = sorted(slides, key=lambda slide: slide.scene.view.height / slide.size.height)
        overlap = Overlap.of(fine.scene, fine.size, coarse.scene, coarse.size)
        if overlap and abs(overlap.across) < FINEST_INLAY:
            yield from self._draw(resampling.INLAYING, overlap, fine, coarse)

    def pixels(self, keyframe: Slide, scene: Scene, size: Size) -> Work[np.ndarray]:
        """As a Frame's, in memory of their own."""
        yield from self._project(keyframe, scene, size)
        yield from self._copying()
        return self._frame.read(np.uint8, 4 * size.pixels).reshape(size.height, size.width, 4).copy()

    def planes(self, keyframe: Slide, scene: Scene, size: Size) -> Work[np.ndarray]:
        """Luma and then the two planes of chroma, as rows of the picture's width."""
        yield from self._project(keyframe, scene, size)
        half = Size(size.width // 2, size.height // 2)
        planes = list(zip(self._planes, (size.pixels, half.pixels, half.pixels), strict=True))
        for program, raster in (television.LUMA, size), (television.CHROMA, half):
            job = raster_job(television.JOB, raster)
            job["pixels"], job["planes"] = self._frame.reserve(0), [plane.reserve(count) for plane, count in planes]
            yield from run_raster(self._backend, program, job, "resample")
        yield from self._copying()
        return np.concatenate([plane.read(np.uint8, count) for plane, count in planes]).reshape(-1, size.width)

    def _project(self, keyframe: Slide, scene: Scene, size: Size) -> Work[None]:
        overlap = Overlap.of(keyframe.scene, keyframe.size, scene, size)
        assert overlap
        return self._draw(resampling.RESAMPLING, overlap, keyframe, Slide(scene, size, self._frame))

    def _draw(self, program: Program, overlap: Overlap, source: Slide, target: Slide) -> Work[None]:
        job = raster_job(resampling.JOB, target.size)
        job["source"], job["source_size"] = source.pixels.reserve(0), source.size
        job["pixels"] = target.pixels.reserve(4 * target.size.pixels)
        job["corner"], job["across"], job["down"] = overlap.corner, overlap.across, overlap.down
        # A pixel of side s blurs with variance s^2 / 12. The source has 1 / 12, and the filter adds softness / 3.
        job["softness"] = np.clip((abs(overlap.across * overlap.down) - 1) / 4, 0, 1)
        job["per_feather"] = 1 / (FEATHER * min(source.size))
        return run_raster(self._backend, program, job, "resample")

    def _copying(self) -> Work[None]:
        self._backend.wait()
        yield Progress("copy", 1.0)
