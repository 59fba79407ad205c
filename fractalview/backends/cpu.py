"""Programs as SIMD packets, on a pool of threads that run without the GIL."""

import functools
import itertools
import os
import platform
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from llvmlite import binding
from numba import carray, types
from numba.extending import intrinsic

from fractalview.backends.interface import Backend, Buffer, Kernel
from fractalview.jit import compile_for_cpu, cpu_features, to_fixed_tuple
from fractalview.kernel_cache import can_cache
from fractalview.kernels.iterate.rounds import ROUNDS, end_launch, plan_launch
from fractalview.lanes import Array, Handle, Lanes, Program, loop, when
from fractalview.lanes.addresses import call, handle_at, is_set
from fractalview.lanes.emitters.llvm import INDEX, LlvmEmitter
from fractalview.lanes.emitters.simd import SimdEmitter
from fractalview.lanes.routines import Item, routine
from fractalview.progress import finish

SLICE_SECONDS = 0.015
# A step waits some 8 cycles for the one before, so this many registers must be under way at once.
REGISTERS_A_PACKET = 4
STEPS_A_LOOK = 2**18  # between two looks at whether to carry on
OFFSETS = {name: field[1] for name, field in (ROUNDS.fields or {}).items()}


def vector_bytes() -> int:
    features = cpu_features()
    return 64 if "+avx512f" in features else 32 if "+avx2" in features else 16


def packet_width(program: Program) -> int:
    return REGISTERS_A_PACKET * vector_bytes() // np.dtype(program.real).itemsize


class _Thread(threading.local):
    """A pool's thread stays in compiled code for as long as its flag is set. Any other thread's never is."""

    carries_on = np.zeros(1, np.int32)


_thread = _Thread()


# By name, since numba can cache a kernel that closes over text.
_programs: dict[str, tuple[Program, int]] = {}


@intrinsic(prefer_literal=True)
def _emit(_: Any, name: Any, words: Any, first: Any) -> Any:
    """Inside a numba function: run the program of that name on one packet."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        program, width = _programs[name.literal_value]
        args = [builder.extract_value(values[1], index) for index in range(words.count)]
        emitter = SimdEmitter(builder, args, width) if width > 1 else LlvmEmitter(builder, args)
        program.trace(emitter, builder.trunc(values[2], INDEX))

    return types.none(name, words, first), generate


def compile_kernel(program: Program, width: int) -> Kernel:
    name, count = f"{program.name}_{width}", program.args.itemsize // 8
    _programs[name] = program, width

    def packets(args: Any, first: int, stop: int) -> None:
        words = to_fixed_tuple(carray(args, count, np.int64), count)
        for start in range(first, stop, width):
            _emit(name, words, start)

    packets.__qualname__ = name  # which names its file in the cache
    compiled = compile_for_cpu(packets, (types.voidptr, types.int32, types.int32), can_cache(program.function))
    if not program.in_rounds:
        return lambda args, first, stop: compiled.ctypes(args.ctypes.data, first, stop)
    finish(_launches.load(None))
    return lambda args, _, steps: _launches(None, compiled.address, args.ctypes.data, steps, _thread.carries_on)


@routine(int, int, int, np.ndarray)
def _launches(_: None, packets: Lanes, args: Lanes, steps: Lanes, carries_on: Handle) -> None:
    rounds = Item(Array(handle_at(args), ROUNDS))
    rounds.steps = steps
    Item(Array(handle_at(args + OFFSETS["survivor_count"]), np.int64)).write(args + OFFSETS["survived"])
    with loop(lambda: (rounds.count > 0) & (rounds.steps > 0)):
        with when(is_set(carries_on)):
            rounds.steps = STEPS_A_LOOK
        plan_launch(rounds)
        call(packets, args, rounds.first, rounds.stop)
        end_launch(rounds)
        with when(is_set(carries_on)):
            rounds.steps = 1


class HostBuffer(Buffer):
    """A handle is an address."""

    def write(self, *arrays: np.ndarray) -> list[int]:
        """Without a copy."""
        self._written, self.handles = arrays, [array.ctypes.data for array in arrays]
        return self.handles

    def write_at(self, offset: int, array: np.ndarray) -> None:
        self._memory[offset : offset + array.nbytes] = array.ravel().view(np.uint8)

    def _allocate(self, size: int) -> int:
        self._memory = self._new_memory(size)
        self._address = self._memory.ctypes.data
        return size

    def _new_memory(self, size: int) -> np.ndarray:
        return np.empty(size, np.uint8)

    def _handle_at(self, offset: int) -> int:
        return self._address + offset

    def _download(self, size: int) -> np.ndarray:
        return self._memory


class Cpu(Backend):
    kind = "cpu"
    tile_pixels = 2**15
    # Short rounds pay here: between them, the pixels that are left close ranks into full packets.
    first_budget, most_budget = 256, 2**17

    def __init__(self, threads: int | None = None) -> None:
        super().__init__()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.workers = threads or cores or 1
        self._threads = ThreadPoolExecutor(self.workers, "fractalview-cpu")

    @functools.cached_property
    def name(self) -> str:
        threads = f"{self.workers} thread{'s' if self.workers > 1 else ''}"
        return f"{platform.machine()} {binding.get_host_cpu_name()}, {threads}, {8 * vector_bytes()}-bit SIMD"

    def launch_steps(self, program: Program) -> int:
        return 2**24

    def compile(self, program: Program) -> Kernel:
        return compile_kernel(program, packet_width(program))

    def buffer(self) -> HostBuffer:
        return HostBuffer()

    def wait(self) -> None:
        pass

    def advance(self, tasks: Sequence[Iterator[None]]) -> list[Iterator[None]]:
        """Only this thread watches the clock, so that the others need not queue for the GIL.

        Each thread wakes two more, and takes any tasks that are left. So short work is done before all are awake.
        """
        deadline, carries_on = time.perf_counter() + SLICE_SECONDS, np.ones(1, np.int32)
        unclaimed, asleep, unfinished = iter(tasks), iter(tasks[1:]), set()
        helpers: list[Future[None]] = []

        def work(must_stop: Callable[[], bool]) -> None:
            to_wake = itertools.islice(asleep, 2)
            for task in unclaimed:
                helpers.extend(self._threads.submit(help_out) for _ in to_wake)
                if any(must_stop() for _ in task):
                    unfinished.add(task)

        def help_out() -> None:
            _thread.carries_on = carries_on
            work(lambda: not carries_on[0])

        try:
            work(lambda: time.perf_counter() > deadline)
            for helper in helpers:  # the list grows meanwhile
                wait([helper], deadline - time.perf_counter())
        finally:
            carries_on[0] = 0
            for helper in helpers:  # their kernels are using memory that an interrupted caller is about to free
                helper.exception()
        for helper in helpers:
            helper.result()
        return [task for task in tasks if task in unfinished]

    def close(self) -> None:
        self._threads.shutdown()
