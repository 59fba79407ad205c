"""Search random scenes for wrong pixels.

    python tests/random_search.py --scenes 5000 [--backend gpu] [--precision single]

Each wrong scene is printed as a command that renders it, and at the end so are the slowest.
The same seed gives the same scenes.
"""

import argparse
import heapq
import itertools
import math
import multiprocessing
import os
import random
import time
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple
from unittest import mock

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from random_scenes import EVERY_FORMULA, Case, random_case
from truth import NEAR, SLACK, judge, smooth_count

from fractalview.deep import orbit
from fractalview.engine import Processors, Renderer
from fractalview.export.image import export_array
from fractalview.progress import Stage, finish
from fractalview.scene import RAW, Size

PRECISIONS = ("double", "single")
THUMBNAIL = Size(160, 90)


class Finding(NamedTuple):
    seed: int
    case: Case
    precision: str
    verdicts: Counter
    faults: list[str]
    seconds: float  # of all threads together, without compiling

    def __str__(self):
        scene, (width, height) = self.case.scene, self.case.size
        view, formula = scene.view, scene.formula
        options = {"formula": formula.name, "power": formula.power, "re": view.re, "im": view.im, "zoom": view.zoom}
        options |= {"rotate": view.rotate, "skew": f"{view.skew.stretch},{view.skew.degrees}"}
        options |= {"iterations": scene.iterations or "auto", "size": f"{width}x{height}"}
        options |= {"julia": "{},{}".format(*formula.julia)} if formula.julia else {}
        words = [f"--{name}={value}" for name, value in options.items()] + ["--flip"] * view.flip
        command = f"FRACTALVIEW_PRECISION={self.precision} fractalview render {' '.join(words)} -o scene.npz"
        return "\n  ".join([f"seed {self.seed} ({self.case.kind}): {self.seconds:.2f} s", *self.faults, command])


def _counts(scene, size, backend, precision, right=0.0, down=0.0):
    moved = replace(scene, view=scene.view.centred_on(complex(right, -down) / size.height))
    return _timed_counts(moved, size, backend, precision)[0]


def _timed_counts(scene, size, backend, precision):
    """The counts, and the processor time that they took apart from compiling, which other work hardly changes."""
    marks = [(Stage.COMPILE, time.process_time())]
    with mock.patch.dict(os.environ, FRACTALVIEW_PRECISION=precision):
        work = export_array(_renderer(), scene, size, backend, 1, RAW)
        counts = finish(work, lambda progress: marks.append((progress.stage, time.process_time())))
    slices = itertools.pairwise([*marks, (None, time.process_time())])
    return counts, sum(end - start for (stage, start), (_, end) in slices if stage != Stage.COMPILE)


@cache
def _renderer():
    return Renderer(Processors())


def _second_opinion(case, counts):
    """How far each count is from a rendering's that has another reference, as a share of what is allowed.

    Also where that one is interior all round, and this one is not.
    """
    (width, height), columns, rows = case.size, min(3, case.size.width - 1), min(1, case.size.height - 1)
    other, *near = (
        _counts(case.scene, case.size, "cpu", "double", columns + right, rows + down)[
            : height - rows, : width - columns
        ]
        for right, down in ((0, 0), (NEAR, 0), (0, NEAR))
    )
    counts, unescaped = counts[rows:, columns:], np.isinf([other, *near]).all(axis=0)
    with np.errstate(invalid="ignore"):
        movement = np.hypot(*(each - other for each in near))
        strays = np.where(movement < 0.25, np.abs(counts - other) / (movement + SLACK), 0)
    leaks = sliding_window_view(np.pad(unescaped, 1, "edge"), (3, 3)).all(axis=(2, 3)) & np.isfinite(counts)
    return (np.pad(each, ((rows, 0), (columns, 0))).ravel() for each in (strays, leaks))


def suspects(case, counts, rng):
    """The pixels most likely to be wrong, as flat indices, and a few at random."""
    flat, (strays, leaks) = counts.ravel(), _second_opinion(case, counts)
    picks = [rng.randrange(flat.size), rng.randrange(flat.size), rng.choice([0, flat.size - 1])]
    picks += [index for index in np.argsort(-strays)[:4] if strays[index] > 0.5]
    for pixels in np.flatnonzero(leaks), np.flatnonzero(flat == math.inf):
        picks += rng.choices(pixels, k=2) if pixels.size else []
    if (escaped := np.flatnonzero(flat < math.inf)).size:
        _, firsts, repeats = np.unique(flat[escaped].round(3), return_index=True, return_counts=True)
        picks += [escaped[firsts[-1]], escaped[firsts[repeats.argmax()]]]
    return dict.fromkeys(map(int, picks))


def search(seed, backend="cpu", precision=None, formulas=EVERY_FORMULA):
    """Orbits that truth can check are too short for jumps to pay, so half of them take every jump that they can."""
    case = random_case(seed, formulas)
    with mock.patch.object(orbit, "CAUTION", 0 if seed & 2 else orbit.CAUTION):
        return examine(case, backend, precision or PRECISIONS[seed % 2], seed)


def time_automatic_limit(seed, backend="cpu", precision=None, formulas=EVERY_FORMULA):
    """The same scene as a thumbnail with no limit given. Its counts can be too high to judge."""
    case, precision = random_case(seed, formulas), precision or PRECISIONS[seed % 2]
    case = case._replace(scene=replace(case.scene, iterations=None), size=THUMBNAIL)
    return Finding(seed, case, precision, Counter(), [], _timed_counts(case.scene, case.size, backend, precision)[1])


def examine(case, backend, precision, seed=0):
    rng = random.Random(seed)
    counts, seconds = _timed_counts(case.scene, case.size, backend, precision)
    finding = Finding(seed, case, precision, Counter(), [], seconds)
    for index in suspects(case, counts, rng):
        row, column = divmod(index, case.size.width)
        verdict = judge(case.scene, case.size, column, row, counts[row, column])
        finding.verdicts[verdict] += 1
        if verdict == "wrong":
            true = smooth_count(case.scene, case.size, column, row)
            finding.faults.append(f"pixel {column},{row} is {counts[row, column]:.4f}, not {true:.4f}")
            break
    return finding


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="of the first scene; default: fresh")
    parser.add_argument("--backend", choices=("cpu", "gpu"), default="cpu")
    parser.add_argument("--precision", choices=PRECISIONS, help="default: each in turn")
    parser.add_argument("--powers", type=int, nargs="+", default=range(2, 17), help="fewer compile sooner")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--slowest", type=int, default=5, help="how many of the slowest scenes to print")
    parser.add_argument("--automatic", action="store_true", help="only time them, at 160x90 with the automatic limit")
    options = parser.parse_args()
    formulas = [formula for formula in EVERY_FORMULA if formula.power in options.powers]
    task = time_automatic_limit if options.automatic else search
    task = partial(task, backend=options.backend, precision=options.precision, formulas=formulas)
    verdicts, wrong, slowest = Counter(), 0, []
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for finding in pool.imap_unordered(task, range(options.seed, options.seed + options.scenes)):
            verdicts += finding.verdicts
            slowest = heapq.nlargest(options.slowest, [*slowest, finding], key=lambda each: each.seconds)
            if finding.faults:
                wrong += 1
                print(finding, flush=True)
    if slowest:
        print("The slowest, in processor time without compiling:", *slowest, sep="\n")
    if not options.automatic:
        print(f"{wrong} of {options.scenes} scenes wrong, from seed {options.seed}. Pixels: {dict(verdicts)}")
    return wrong > 0


if __name__ == "__main__":
    raise SystemExit(main())
