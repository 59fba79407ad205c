"""What comes before an export's first band: choosing who draws, and planning without earlier work's references."""

from contextlib import ExitStack, closing
from typing import NamedTuple

from fractalview.engine import DeviceProfile, Plan, ReferenceCache, Renderer, make_plan
from fractalview.engine.planning.survey import Survey
from fractalview.export.bands import BandSource, open_band_source
from fractalview.progress import Work
from fractalview.scene import RAW, Scene, Size

# Roughly how long one CPU thread takes. These are fixed, so that a command chooses the same processor each time.
DIRECT_STEP_SECONDS, PERTURBED_STEP_SECONDS, PIXEL_SECONDS = 0.3e-9, 1.5e-9, 10e-9
GPU_START_SECONDS = 0.5


class Surveyed(NamedTuple):
    survey: Survey
    references: ReferenceCache


class Prepared(NamedTuple):
    source: BandSource
    plan: Plan
    undecided: float  # the share of pixels that reach the limit without proving to be interior


def survey_afresh(renderer: Renderer, scene: Scene, size: Size, device: DeviceProfile) -> Work[Surveyed]:
    """Survey with a new cache. The cache returned gives the same plan whether the limit was given or found."""
    references = ReferenceCache()
    survey = yield from renderer.survey(scene, size, device, references)
    # An orbit that ran on past what the limit needs gives other skips, and so other roundings.
    orbits = references.reference.orbits if references.reference else []
    overran = not scene.iterations and any(orbit.steps > survey.limit + 1 for orbit in orbits)
    return Surveyed(survey, ReferenceCache() if overran else references)


def prepare_picture(
    renderer: Renderer, scene: Scene, size: Size, backend: str, samples: int, bits: int, cluster: str | None = None
) -> Work[Prepared]:
    """The caller must close the source."""
    processors, surveyed = renderer.processors, None
    if backend == "auto" and not cluster and processors.short_lived:
        surveyed = yield from survey_afresh(renderer, scene, size, (yield from renderer.profile("cpu")))
        thread_seconds = _cpu_seconds(surveyed, scene, size) * (1 if bits == RAW else (1 + samples) / 2)
        backend = "cpu" if thread_seconds / processors.cpu.workers < GPU_START_SECONDS else backend
    backend = backend if cluster else (yield from processors.resolve(backend, scene, size))
    with ExitStack() as on_failure:
        source = on_failure.enter_context(closing((yield from open_band_source(renderer, backend, cluster))))
        survey, references = surveyed or (yield from survey_afresh(renderer, scene, size, source.device))
        plan = yield from make_plan(survey.resolve(scene), size, source.device, references, () if bits == RAW else None)
        on_failure.pop_all()
    return Prepared(source, plan, survey.undecided_at(plan.limit))


def _cpu_seconds(surveyed: Surveyed, scene: Scene, size: Size) -> float:
    survey, references = surveyed
    steps = survey.steps(scene.iterations or survey.limit, size).executed
    return (
        steps * (PERTURBED_STEP_SECONDS if references.reference else DIRECT_STEP_SECONDS) + PIXEL_SECONDS * size.pixels
    )
