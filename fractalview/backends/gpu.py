"""What every GPU back end has in common."""

import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fractalview.backends.interface import Backend, Kernel
from fractalview.kernels.iterate.rounds import end_launch, on_host, plan_launch
from fractalview.lanes import Program

WORST_SECONDS = 0.1  # of a launch, if every pixel spent its whole budget: far below a display driver's watchdog
USUAL_SECONDS = 0.03  # launches shrink if they really last longer than this
UNMEASURED_RATE = 1e8  # steps a second


class Adapter(NamedTuple):
    """A GPU as one interface offers it, before it has been opened."""

    key: str  # a backend's name that chooses it, such as "cuda:0"
    name: str  # with its interface
    driver: str
    open: Callable[[], "Gpu"]
    software: bool = False


class Gpu(Backend):
    kind = "gpu"
    workers = 1
    # Each further round costs a round trip, and a slow pixel takes its time however few are left.
    first_budget, most_budget = 2**14, 2**17
    has_float64 = True  # or else it is emulated, and very slow

    def __init__(self) -> None:
        super().__init__()
        self._shares: dict[Program, float] = defaultdict(lambda: 1.0)  # of the measured rate that a launch counts on

    @property
    def preferred(self) -> type[np.floating]:
        fast_doubles = self.has_float64 and 3 * self.rates.get("float64", 0) > self.rates.get("float32", 0)
        return np.float64 if fast_doubles else np.float32

    def launch_steps(self, program: Program) -> int:
        rate = self.rates.get(program.real.__name__, UNMEASURED_RATE)
        return max(1, int(WORST_SECONDS * rate * self._shares[program]))

    def compile(self, program: Program) -> Kernel:
        launch = self._load(program)

        def launches(args: np.ndarray, rounds: np.void, steps: int) -> None:
            start, rounds["steps"] = time.perf_counter(), steps
            while rounds["count"] and rounds["steps"] > 0:
                on_host(plan_launch, args)
                rounds["survived"] = self._launch_counting(launch, args, rounds, int(rounds["stop"]))
                on_host(end_launch, args)
            # Some steps are dearer than they were reckoned, and another program may be using the GPU.
            overrun = (time.perf_counter() - start) / USUAL_SECONDS
            self._shares[program] = min(1.0, max(1 / 64, self._shares[program] / max(overrun, 0.8)))

        return launches if program.in_rounds else launch

    def advance(self, tasks: Sequence[Iterator[None]]) -> list[Iterator[None]]:
        return [task for task in tasks if any(True for _ in task)]

    @abstractmethod
    def _load(self, program: Program) -> Kernel:
        """A function that starts the program on some items, and does not wait."""

    @abstractmethod
    def _launch_counting(self, launch: Kernel, args: np.ndarray, rounds: np.void, stop: int) -> int:
        """Launch a round's items up to `stop`, with a counter that starts from `survived`. Wait for its new value."""
