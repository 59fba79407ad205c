"""Iterating a plan's pixels into a field, tile by tile, on all of a processor's workers."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from fractalview.backends.interface import Backend, Buffer
from fractalview.deep.table import SkipTable
from fractalview.engine.device.field import DeviceField
from fractalview.engine.device.launch import load_kernel
from fractalview.engine.device.tiles import PixelPool, TileQueue, largest_tile, tiles_around
from fractalview.engine.planning.accuracy import cycle_gap
from fractalview.engine.planning.grid import PixelGrid
from fractalview.engine.planning.passage import Passage
from fractalview.engine.planning.plan import Plan
from fractalview.kernels.iterate.pixel import iteration_program
from fractalview.kernels.iterate.table_layout import TABLE_ARRAYS
from fractalview.progress import Progress, Stage, Work
from fractalview.scene import Channels, Size


@dataclass(frozen=True)
class Selection:
    """Which of a field's pixels to iterate, and in what order."""

    stride: int = 1  # one column and row in so many
    wanted: Buffer | None = None  # an int32 for each pixel, which is 0 to leave it alone
    clears_wanted: bool = False  # whether computing a pixel sets that to 0
    focus: complex = 0j  # the offset to start from


class TileScheduler:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.pools = [PixelPool(backend) for _ in range(backend.workers)]
        # A table's own arrays are under None. The buffers go when the table does.
        self._uploads: WeakKeyDictionary[SkipTable, dict[Channels | None, Buffer]] = WeakKeyDictionary()
        self._passages: WeakKeyDictionary[Passage, Buffer] = WeakKeyDictionary()

    def iterate(self, plan: Plan, grid: PixelGrid, top: int, field: DeviceField, selection: Selection) -> Work[None]:
        """The field, which must have been reserved, holds the grid's rows from `top` on."""
        args = yield from self.arguments(plan, grid, top, field)
        args["stride"], args["clears_wanted"] = selection.stride, selection.clears_wanted
        args["wanted"] = selection.wanted.handle if selection.wanted else 0
        size = Size(*(-(-side // selection.stride) for side in field.size))
        largest, scattered = largest_tile(size, self._backend), bool(selection.wanted) and not selection.clears_wanted
        queue = TileQueue(tiles_around(selection.focus, size, largest), scattered)

        def task(pool: PixelPool) -> Iterator[None]:
            if queue.claimed < len(queue):
                pool.prepare(plan.variant, args, largest)
                yield from (None for left in pool.slices_from(queue) if left != 0)

        tasks = [*map(task, self.pools[: len(queue)])]
        while tasks:
            yield Progress(Stage.PIXELS, max(0, queue.claimed - len(tasks)) / len(queue))
            tasks = self._backend.advance(tasks)

    def arguments(self, plan: Plan, grid: PixelGrid, top: int, field: DeviceField) -> Work[np.ndarray]:
        """For the iteration kernel, which is ready afterwards, as is its table."""
        yield from load_kernel(self._backend, iteration_program(plan.variant))
        args = _plan_arguments(plan, grid, top)
        field.bind(args)
        if table := plan.table:
            uploads = self._uploads.setdefault(table, {})
            if None not in uploads:
                yield Progress(Stage.TABLE, 1.0)
                uploads[None] = self._uploaded([table.arrays[name] for name in TABLE_ARRAYS])
            if plan.channels not in uploads:
                accumulators, orbit = plan.variant.accumulators, table.arrays["orbit"][0]
                uploads[plan.channels] = self._uploaded(
                    [each.along_reference(orbit, table.jumps) for each in accumulators]
                )
            args["table"], args["along_reference"] = tuple(uploads[None].handles), uploads[plan.channels].handles
        if passage := plan.passage:
            if passage not in self._passages:
                self._passages[passage] = self._uploaded([passage.rows])
            args["passage"] = self._passages[passage].handle
        yield Progress(Stage.MEMORY)
        return args

    def _uploaded(self, arrays: list[np.ndarray]) -> Buffer:
        buffer = self._backend.buffer()
        buffer.write(*arrays)
        return buffer


def _plan_arguments(plan: Plan, grid: PixelGrid, top: int) -> np.ndarray:
    whole, formula, (width, height) = np.zeros(1, iteration_program(plan.variant).args), plan.scene.formula, grid.size
    args = whole[0]  # a record's fields are quicker to set than an array's
    args["middle"] = complex(width - 1, height - 1) / 2
    args["middle"] -= 1j * top  # exactly, so a band's pixels are the picture's
    args["across"], args["down"], args["shift"], args["scale"] = grid.across, grid.down, grid.shift, grid.scale
    args["origin"], args["seed"] = (complex(*map(float, point or ())) for point in (plan.origin, formula.julia))
    args["width"], args["stride"], args["limit"], args["undecided"] = width, 1, plan.limit, np.inf
    args["highest"] = formula.recurrence.ending.highest_count(plan.limit)
    args["cycle_gap"] = cycle_gap(formula, plan.real, 2**plan.grid.log_gap) ** 2
    if interior := plan.interior:
        args["form"], args["polynomials"] = interior.form, interior.polynomials.ravel()
        args["cusp_reach"] = interior.reach
    if plan.passage:
        args["gate"] = plan.passage.gate
    if plan.interior or plan.passage:
        args["middle_shift"], args["per_radius"] = grid.shift - plan.grid.shift, 1 / plan.grid.centred.radius
    if table := plan.table:
        for name, value in table.arguments.items():
            args[name] = value
        args["return_gap"] = cycle_gap(formula, plan.real, 1 / plan.grid.span) ** 2
    return whole
