from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from places import landing_point, scene_at

from fractalview.engine import studio
from fractalview.errors import FractalviewError
from fractalview.export.image import export_image
from fractalview.formats import read_scene
from fractalview.progress import finish
from fractalview.scene import Formula, Scene, Size

SIZE = Size(90, 50)


def test_a_png_holds_the_rendered_colours(renderer, tmp_path):
    finish(export_image(renderer, Scene(), SIZE, tmp_path / "a.png", "cpu", samples=1))
    rendered = finish(renderer.render(Scene(), SIZE, "cpu")).pixels
    with Image.open(tmp_path / "a.png") as picture:
        assert np.array_equal(picture, rendered[..., 2::-1])


@pytest.mark.parametrize("suffix", [".png", ".npz"])
def test_an_export_opened_and_exported_again_is_the_same_whatever_came_between(renderer, backend, tmp_path, suffix):
    scene = scene_at(*landing_point(Formula(), 1020), "1e1000")
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    finish(export_image(renderer, scene, SIZE, first, backend))
    assert read_scene(first).view == scene.view
    finish(renderer.render(Scene(scene.view.centred_on(3)), SIZE, backend))
    finish(renderer.render(Scene(scene.view.centred_on(0.7)), SIZE, backend))
    finish(export_image(renderer, read_scene(first), SIZE, second, backend))
    assert first.read_bytes() == second.read_bytes()


def test_an_orbit_that_grew_while_the_limit_was_found_exports_as_one_that_did_not(renderer, tmp_path, monkeypatch):
    monkeypatch.setattr(studio, "FIRST_ORBIT", 100)
    finish(export_image(renderer, scene_at(0, 1, "1e100"), SIZE, tmp_path / "first.npz", "cpu"))
    finish(export_image(renderer, read_scene(tmp_path / "first.npz"), SIZE, tmp_path / "second.npz", "cpu"))
    assert np.array_equal(*(np.load(tmp_path / name)["smooth"] for name in ("first.npz", "second.npz")))


def test_a_cancel_leaves_the_old_file_and_nothing_else(renderer, tmp_path):
    (tmp_path / "a.png").write_text("old")
    with closing(export_image(renderer, Scene(), SIZE, tmp_path / "a.png", "cpu")) as work:
        next(progress for progress in work if progress.stage == "write")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "why"), [("missing/a.png", "cannot be written"), ("a.bmp", ".png, .tif")])
def test_a_bad_path_is_refused_before_any_work(renderer, tmp_path, name, why):
    with pytest.raises(FractalviewError, match=why):
        next(export_image(renderer, Scene(), SIZE, tmp_path / name, "cpu"))
