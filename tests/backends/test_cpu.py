import threading
import time
from contextlib import closing

import pytest

from fractalview.backends.cpu import Cpu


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
