"""One consumer's way to the processors: its buffers on each, and the references that it plans with."""

from dataclasses import replace

from fractalview.backends.interface import Backend
from fractalview.engine.device.sampling import Meanwhile, take_survey
from fractalview.engine.device.workspace import Region, Workspace, require_room
from fractalview.engine.planning.plan import Plan
from fractalview.engine.planning.planner import DeviceProfile, make_plan
from fractalview.engine.planning.references import ReferenceCache
from fractalview.engine.planning.survey import Survey
from fractalview.engine.processors import Processors
from fractalview.engine.results import Band, Field, Frame
from fractalview.progress import PICTURE_STAGES, Work, timed
from fractalview.scene import RAW, Channels, Scene, Size


class Renderer:
    """It does one piece of work at a time, on the thread that owns its processors; close one to cancel it."""

    def __init__(self, processors: Processors, references: ReferenceCache | None = None) -> None:
        self.processors, self.references = processors, references or ReferenceCache()
        self._survey_workspace = Workspace(processors.cpu)
        self._workspaces: dict[Backend, Workspace] = {}

    def profile(self, backend: str) -> Work[DeviceProfile]:
        chosen = yield from self.processors.open(backend)
        return DeviceProfile.of([chosen.preferred])

    def survey(
        self,
        scene: Scene,
        size: Size,
        device: DeviceProfile,
        references: ReferenceCache,
        effort: int = 1,
        meanwhile: Meanwhile | None = None,
    ) -> Work[Survey]:
        return take_survey(scene, size, device, references, self._survey_workspace, effort, meanwhile)

    def draw(self, plan: Plan, backend: str, rows: range | None = None, samples: int = 1, bits: int = 8) -> Work[Band]:
        """Exactly those rows of the whole picture. With "auto", the CPU draws what a GPU fails to."""
        return self.processors.run(
            backend, lambda chosen: self.workspace(chosen).draw(plan, Region(rows), samples, bits), plan
        )

    def workspace(self, backend: Backend) -> Workspace:
        if backend not in self._workspaces:
            self._workspaces[backend] = Workspace(backend)
        return self._workspaces[backend]

    def render(self, scene: Scene, size: Size, backend: str = "auto", samples: int = 1) -> Work[Frame]:
        """Survey, plan and draw a whole picture, with the time of each stage."""
        seconds = dict.fromkeys(PICTURE_STAGES, 0.0)

        def work() -> Work[Frame]:
            chosen = yield from self.processors.resolve(backend, scene, size)
            device = yield from self.profile(chosen)
            survey = yield from self.survey(scene, size, device, self.references)
            plan = yield from make_plan(survey.resolve(scene), size, device, self.references)
            band = yield from self.draw(plan, chosen, samples=samples)
            return Frame.of(plan, survey, band.backend, seconds, band.pixels, samples)

        require_room(size)
        return (yield from timed(work(), seconds))

    def field(self, scene: Scene, size: Size, backend: str = "auto", channels: Channels = ()) -> Work[Field]:
        """The same for the raw field, with no colouring."""
        seconds = dict.fromkeys(PICTURE_STAGES, 0.0)

        def work() -> Work[Field]:
            chosen = yield from self.processors.resolve(backend, scene, size)
            device = yield from self.profile(chosen)
            limited = scene
            if not scene.iterations:
                limited = replace(
                    scene, iterations=(yield from self.survey(scene, size, device, self.references)).limit
                )
            plan = yield from make_plan(limited, size, device, self.references, channels)
            band = yield from self.draw(plan, chosen, bits=RAW)
            return Field(plan.scene, size, band.backend, plan.precision, seconds, band.pixels, band.planes)

        require_room(size)
        return (yield from timed(work(), seconds))
