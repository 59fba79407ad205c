"""How one picture is to be computed."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields, replace

from fractalview.deep.orbit import Point
from fractalview.deep.table import SkipTable
from fractalview.engine.planning.accuracy import Real
from fractalview.engine.planning.grid import PixelGrid
from fractalview.engine.planning.interior import InteriorTest
from fractalview.engine.planning.passage import Passage
from fractalview.kernels.iterate.records import Variant
from fractalview.scene import Channels, Scene, Size

_variant: Callable[..., Variant] = functools.cache(Variant)  # each keeps what it works out about itself


@dataclass(frozen=True)
class Plan:
    """Immutable and picklable. With a back end, it fixes every pixel of every region."""

    scene: Scene  # with a limit, and with a colour range if it is to be coloured
    grid: PixelGrid
    real: Real
    channels: Channels
    origin: Point  # that the grid is measured from
    table: SkipTable | None = None  # None where pixels iterate directly from the start
    any_limit: bool = True  # whether it would hold for a higher one
    interior: InteriorTest | None = None
    passage: Passage | None = None  # only with direct iteration, in float64

    def __getstate__(self) -> dict[str, object]:
        """Without the variant, which each process works out for itself."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def size(self) -> Size:
        return self.grid.size

    @property
    def limit(self) -> int:
        assert self.scene.iterations
        return self.scene.iterations

    @functools.cached_property
    def variant(self) -> Variant:
        formula = self.scene.formula
        julia, perturbed, passage = map(bool, (formula.julia, self.table, self.passage))
        minibrots = bool(self.table and self.table.arrays["minibrots"].size > 1)
        return _variant(formula.recurrence, julia, self.real, perturbed, self.channels, passage, minibrots)

    @property
    def precision(self) -> str:
        return self.real.__name__

    def with_limit(self, limit: int) -> "Plan":
        return replace(self, scene=replace(self.scene, iterations=limit))
