"""The program's two launchers, and the settings that suit a process of our own but not a caller of the API."""

import atexit
import gc
import os
import sys
import time


def main() -> None:
    """`fractalview`."""
    began = time.perf_counter() - time.process_time()  # Python's own start is all computing, on one thread
    _tune_process()
    from fractalview.cli import main as command_line

    command_line(prog_name="fractalview", obj=began)


def window() -> None:
    """`fractalview-window`, which a desktop starts. Nobody sees what it prints, so a failure is shown in a dialog."""
    _tune_process()
    import click

    from fractalview.cli import main as command_line
    from fractalview.ui import show_failure

    try:
        sys.exit(command_line(prog_name="fractalview", standalone_mode=False))
    except click.ClickException as failure:
        failure.show()
        show_failure(failure.format_message())
        sys.exit(failure.exit_code)
    except click.Abort:
        sys.exit(1)


def _tune_process() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # as on Windows without a console
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
    # No large matrices are multiplied here, and numpy's idle threads would spin on every core as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Mesa's layer for ordering GPUs looks for a Wayland display, and complains where there is none.
    os.environ.setdefault("NODEVICE_SELECT", "1")
    # Numba loads some 100,000 objects that last. Searching them for garbage slows both the start and the exit.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


if __name__ == "__main__":
    main()
