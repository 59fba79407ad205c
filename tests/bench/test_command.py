import json

import pytest
from click.testing import CliRunner
from pretend_gpus import PretendGpu, install

from fractalview.bench.rungs import RUNGS
from fractalview.bench.suite import ENDLESS, PLACES
from fractalview.cli import main
from fractalview.gallery import FOLDER, read_gallery
from fractalview.progress import finish
from fractalview.scene import Size

pytestmark = pytest.mark.usefixtures("no_card")


def bench(*words):
    return CliRunner().invoke(main, ["bench", "--size=32x20", "--runs=1", *words])


def test_json_holds_the_hardware_the_ladder_and_the_suite():
    facts = json.loads(bench("--json", "--threads=3").stdout)
    assert "3 threads" in facts["hardware"]["cpu"]
    assert (facts["hardware"]["gpu"], facts["size"]) == (None, [32, 20])
    assert [(rung["rung"], bool(rung["failure"])) for rung in facts["ladder"]["rungs"]] == [
        (rung.key, rung.backend == "gpu") for rung in RUNGS
    ]
    zooms = [read_gallery()[place].scene.view.zoom for place in PLACES]
    assert [each["scene"] for each in facts["scenes"]] == list(PLACES)
    assert zooms == sorted(zooms)
    for each, zoom in zip(facts["scenes"], zooms, strict=True):
        assert each["seconds"]["pixels"] > 0
        assert (each["seconds"]["orbit"] > 0) == (zoom > 1e8)


def test_every_gpu_is_named_and_has_a_rung(monkeypatch):
    first, second = install(monkeypatch, PretendGpu("One (Metal)", "webgpu:0"), PretendGpu("Two (Metal)", "webgpu:1"))
    facts = json.loads(bench("--json", "--part=ladder").stdout)
    assert facts["hardware"]["gpu"] == first.name
    assert facts["hardware"]["gpus"] == {first.key: first.name, second.key: second.name}
    timed = [(rung["rung"], rung["gpu"]) for rung in facts["ladder"]["rungs"][-2:] if rung["seconds"]]
    assert timed == [("gpu", first.name), (second.key, second.name)]


def test_the_table_names_the_scenes_given_and_every_rung():
    lines = bench(str(FOLDER / "dragon.fractal"), "frost", "--gradients").stdout.splitlines()
    starts = ["GPU: none. No GPU was found.", "The ladder: dragon, 32x20", "Scenes: 32x20, with the derivative"]
    for start in [*starts, "dragon", "frost", *(rung.title for rung in RUNGS)]:
        assert sum(line.startswith(start) for line in lines) == 1, start


def test_the_peak_rate_is_every_step_over_the_time():
    facts = json.loads(bench("--part=peak", "--json").stdout)
    assert not {"ladder", "scenes"} & facts.keys()
    steps = [each["steps_a_second"] * each["seconds"]["pixels"] for each in facts["peak"]]
    assert steps == pytest.approx([32 * 20 * 10_000] * 2)


def test_an_orbits_step_is_timed_at_each_size():
    facts = json.loads(bench("--part=orbit", "--json").stdout)
    assert [each["bits"] for each in facts["orbit"] if each["seconds"] > 0] == [
        256,
        1000,
        3700,
        20_000,
        75_000,
        175_000,
    ]


@pytest.mark.parametrize("name", ENDLESS)
def test_no_pixel_of_an_endless_scene_stops_early(renderer, precision, name):
    frame = finish(renderer.render(ENDLESS[name], Size(1280, 720), "cpu"))
    assert frame.undecided == 1
    assert (frame.pixels == frame.pixels[0, 0]).all()


@pytest.mark.parametrize(
    ("word", "message"),
    [("--backend=gpu", "No GPU was found. If"), ("nowhere", "choose from"), ("lost.fractal", "lost.fractal: No such")],
)
def test_a_failure_is_one_plain_message(word, message):
    ended = bench(word)
    assert (ended.stdout, isinstance(ended.exception, SystemExit)) == ("", True)
    assert message in ended.stderr


def test_the_video_part_compares_resampled_frames_with_direct_renders():
    (video,) = json.loads(bench("--part=video", "--doublings=3", "--seconds=1", "--json", "seahorse").stdout)["video"]
    assert (video["frames"], video["source_images"]) == (60, 3)
    assert 15 < video["least_decibels"] <= video["median_decibels"] < 60
    assert min(video["total"], video["one_by_one"]) > 0


def test_the_video_refuses_a_size_that_no_encoder_takes():
    assert "even width and height, not 33x19" in bench("--part=video", "--size=33x19").stderr
