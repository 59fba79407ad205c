import json
import os
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
from click.testing import CliRunner
from places import scene_at
from truth import check_against_truth

from fractalview.backends import discovery
from fractalview.cli import main
from fractalview.formats import read_scene
from fractalview.scene import PALETTES, Formula, Size, Skew


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(discovery, "adapters", lambda: iter(()))
    monkeypatch.delenv("FRACTALVIEW_GPU", raising=False)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_every_scene_option_reaches_the_counts(run):
    result = run(
        "render --formula burning-ship --power 3 --julia -0.4,0.7 --re -0.1 --im 0.2 --zoom 2 --iterations 2e2"
        " --rotate 30 --flip --skew 1.5,20 --size 60x40 -o a.npz --json"
    )
    formula = Formula("burning-ship", 3, (Decimal("-0.4"), Decimal("0.7")))
    scene = scene_at("-0.1", "0.2", 2, 200, formula, rotate=30, flip=True, skew=Skew(1.5, 20))
    smooth, report = np.load("a.npz")["smooth"], json.loads(result.stdout)
    assert (smooth.dtype, smooth.shape) == (np.float64, (40, 60))
    assert check_against_truth(scene, smooth, Size(60, 40), samples=40)
    assert report["backend"] == "cpu"
    assert report["seconds"].keys() >= {"compile", "orbit", "table", "pixels", "colour", "write"}


def test_options_override_a_file(run):
    run("render --re 0.3 --zoom 9 --iterations 77 --size 8x8 -o a.png")
    run("render a.png --zoom 5 --palette ember --size 8x8 -o b.png")
    scene = read_scene("b.png")
    assert (scene.view.re, scene.view.zoom, scene.iterations) == (Decimal("0.3"), 5, 77)
    assert scene.colouring.palette == PALETTES["ember"]


def test_the_ship_opens_upright_but_a_typed_place_is_not_flipped(run):
    run("render --formula burning-ship --iterations 9 --size 8x8 -o home.png")
    run("render --formula burning-ship --iterations 9 --re -1.75 --size 8x8 -o typed.png")
    assert [read_scene(name).view.flip for name in ("home.png", "typed.png")] == [True, False]


def test_a_limit_that_many_pixels_hit_is_reported(run):
    assert "hit the iteration limit" in run("render --iterations 5 --size 40x30 -o a.png").stderr


def test_pixels_that_the_automatic_limit_leaves_undecided_are_reported(run):
    chaos = run("render --formula burning-ship --re 0.3 --im -0.9 --zoom 1e4 --size 16x9 -o a.png --json")
    assert json.loads(chaos.stdout)["undecided"] == 1
    assert "100% of the pixels stay undecided" in chaos.stderr.splitlines()[-1]
    home = run("render --size 16x9 -o a.png --json")
    assert json.loads(home.stdout)["undecided"] < 0.01
    assert "undecided" not in home.stderr


def test_the_seconds_include_the_imports(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "fractalview", "render", "-oa.png", "--size=8x8", "--json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    (engine,) = (line for line in result.stderr.splitlines() if line.endswith(" fractalview.engine"))
    seconds = json.loads(result.stdout)["seconds"]
    assert seconds["start"] > int(engine.split("|")[1]) / 1e6
    assert min(seconds.values()) >= 0


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("--backend gpu", "No GPU was found"),
        ("--zoom -1", "zoom"),
        ("--re 1,5", "--re"),
        ("--iterations 0", "iterations"),
        ("--power 17", "power"),
        ("--julia 1", "--julia"),
        ("--palette nope", "harbour"),
        ("--size 0x5", "1920x1080"),
        ("--size 900000x900000", "too large"),
        ("missing.fractal", "missing.fractal"),
    ],
)
def test_a_failure_is_one_plain_message_and_no_file(run, tmp_path, words, names):
    result = run(f"render -o a.png {words}")
    assert result.exit_code != 0
    assert names in result.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_the_doctor_gives_the_reason_the_remedy_and_versions(run):
    report = run("doctor").stdout
    assert "No GPU was found" in report
    assert "update its driver" in report
    assert np.__version__ in report


@pytest.mark.parametrize(("words", "unwanted"), [("--help", "numpy"), ("render -o a.png --size 8x8", "PySide6")])
def test_commands_import_only_what_they_need(tmp_path, words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "fractalview", *words.split()]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"DISPLAY": ""}, capture_output=True, text=True)
    assert result.returncode == 0
    assert unwanted not in result.stderr
