"""The drivers in benchmarks/ still work the window. Their times are not judged."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("words", "last_line"),
    [
        ("frames --size 160 120 --frames 2", "seahorse valley: median"),
        ("recolour --size 160 120 --changes 2 --place seahorse", "160x120, 2 changes: median"),
        ("blocking --size 160 120", "the wheel there, with the Location panel:"),
        ("burst --events 10", "10 events:"),
    ],
)
def test_a_driver_runs_to_its_report(words, last_line):
    command = [sys.executable, "-m", "benchmarks", *words.split(), "--backend=cpu"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1].strip().startswith(last_line)
