import re
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from fractalview.backends.cpu import Cpu, compile_kernel
from fractalview.jit import compile_for_cpu
from fractalview.lanes import HANDLE, Array, Program, Variables, constant, lane_numbers, record, repeat, sqrt


def test_an_interrupt_leaves_no_thread_in_a_kernel():
    begun, done = threading.Event(), threading.Event()

    def interrupted():
        begun.wait()
        raise KeyboardInterrupt
        yield

    def slow():
        begun.set()
        time.sleep(0.1)
        yield done.set()

    with closing(Cpu(2)) as cpu:
        with pytest.raises(KeyboardInterrupt):
            cpu.advance([interrupted(), slow()])
        assert done.is_set()


def take_roots(_, args, first):
    numbers, index = Array(args.numbers, np.float64), first + lane_numbers()
    state = Variables(x=numbers[index])
    with repeat(constant(4, np.int32)):
        state.x = sqrt(state.x)
    numbers[index] = state.x


def test_llvm_heeds_the_hint_not_to_unroll(monkeypatch):
    """Without it, a loop of four turns becomes four roots in a row."""
    built = []
    monkeypatch.setattr(
        "fractalview.backends.cpu.compile_for_cpu", lambda *given: built.append(compile_for_cpu(*given)) or built[0]
    )
    program = Program(take_roots, None, record(numbers=HANDLE), np.float64)
    numbers, args = np.array([2.0**16]), np.zeros(1, program.args)
    args["numbers"] = numbers.ctypes.data
    compile_kernel(program, width=1)(args, 0, 1)
    assert numbers[0] == 2
    module = built[0].inspect_llvm()
    roots = dict(re.findall(r"(%[\w.]+) = .*@llvm\.sqrt\S*\(.*?(%[\w.]+)\)", module))  # each with its operand
    assert roots
    assert not roots.keys() & roots.values()


def test_every_task_gets_a_thread_and_those_with_more_to_do_come_back():
    together = threading.Barrier(7, timeout=60)

    def task(endless):
        together.wait()
        while endless:
            yield

    tasks = [task(number % 2) for number in range(7)]
    with closing(Cpu(7)) as cpu:
        assert cpu.advance(tasks) == tasks[1::2]
