import threading
import weakref

import numpy as np
import pytest
from PIL import Image
from places import scene_at
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from fractalview.backends.cpu import HostBuffer
from fractalview.deep.orbit import Orbit
from fractalview.engine.planning.references import Reference
from fractalview.formats import read_scene
from fractalview.progress import Progress
from fractalview.ui.widgets.formatting import duration_text

YES, NO = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No


def open_dialog(user, width=None, height=None):
    user.control(Qt.Key.Key_E)
    dialog = user.window.exports.picture.dialog
    assert dialog.isVisible()
    assert dialog.go.isDefault()
    if width:
        dialog.sizes.across.setValue(width)
        dialog.sizes.down.setValue(height)
    return dialog


def export(user, dialog=None):
    (dialog or open_dialog(user)).go.click()
    user.wait_until(lambda: not user.window.exports.picture.job.busy)


def pixels_of(path, size=None):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB").resize(size or image.size, Image.Resampling.BOX), int)[..., ::-1]


def test_the_file_is_the_picture_on_show_and_carries_its_scene(user, dialogs, tmp_path):
    user.scroll(60, 60, angle=480)
    frame = user.frame()
    dialogs(tmp_path / "zoom 1.5")
    export(user)
    path = tmp_path / "zoom 1.5.png"
    assert read_scene(path) == frame.scene
    assert np.median(abs(pixels_of(path) - user.screen()[..., :3])) <= 1
    assert user.window.status.currentMessage() == f"Saved {path}"


@pytest.mark.parametrize(("size", "words"), [((960, 320), "100% more"), ((240, 320), "middle 50%")])
def test_another_shape_matches_both_the_preview_and_the_middle_of_the_screen(user, dialogs, tmp_path, size, words):
    user.scroll(60, 60, angle=480)
    user.frame()
    dialogs(tmp_path / "shape")
    dialog = open_dialog(user, *size)
    preview = dialog.preview.canvas
    user.wait_until(lambda: preview.settled and not preview.job.busy)
    assert words in dialog.framing.text()
    previewed = preview.picture.frame.pixels[..., :3].copy()
    export(user, dialog)
    assert np.percentile(abs(pixels_of(tmp_path / "shape.png", preview.pixel_size) - previewed), 80) <= 2
    halved = pixels_of(tmp_path / "shape.png", (size[0] // 2, 160))
    middle = halved[:, size[0] // 4 - 60 : size[0] // 4 + 60]
    assert np.percentile(abs(middle - user.screen()[:, 60:180, :3]), 80) <= 2


def test_paper_and_dpi_give_the_pixels_and_go_into_the_file(user, dialogs, tmp_path):
    dialog = open_dialog(user)
    dialog.sizes.preset.setCurrentText("A4")
    assert dialog.sizes.chosen == (3508, 2480)
    dialog.sizes.turn.click()
    dialog.sizes.dpi.setValue(20)
    assert dialog.sizes.chosen == (165, 234)
    dialog.format.setCurrentText("TIFF")
    dialog.bits.setCurrentText("16 bits")
    user.wait_until(lambda: "It will take" in dialog.summary.text())
    dialogs(tmp_path / "print.tiff")
    export(user, dialog)
    with Image.open(tmp_path / "print.tiff") as image:
        assert (image.size, image.info["dpi"], image.tag_v2[258]) == ((165, 234), (20, 20), (16, 16, 16))


def test_a_size_that_the_format_cannot_hold_is_refused_at_once(user):
    dialog = open_dialog(user, 70_000, 10)
    assert dialog.go.isEnabled()
    dialog.format.setCurrentText("JPEG")
    assert not dialog.go.isEnabled()
    assert "65,500" in dialog.error.text()
    dialog.format.setCurrentText("PNG")
    assert dialog.go.isEnabled()


@pytest.mark.parametrize("answer", [YES, NO])
def test_overwriting_is_asked_about_after_adding_the_extension(user, dialogs, tmp_path, answer):
    path = tmp_path / "taken.png"
    path.write_bytes(b"precious")
    said = dialogs(tmp_path / "taken", answer=answer)
    export(user)
    assert said == ["taken.png already exists. Replace it?"]
    assert (path.read_bytes() == b"precious") == (answer == NO)


def test_a_failed_export_says_so(user, dialogs, tmp_path):
    (tmp_path / "file").touch()
    said = dialogs(tmp_path / "file" / "picture.png")
    export(user)
    assert len(said) == 1
    assert said[0].startswith("The picture was not saved.")
    assert "Internal error" not in said[0]


def test_exploring_goes_on_and_only_the_button_cancels(user, dialogs, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "huge.png").write_bytes(b"precious")
    dialogs(path, answer=YES)
    open_dialog(user, 20_000, 200_000).go.click()
    exporter = user.window.exports.picture
    user.wait_until(lambda: "left" in exporter.progress_bar.label.text())
    user.scroll(60, 60)
    assert user.frame().scene.view == user.scene.view
    user.window._stop()
    assert exporter.job.busy
    exporter.progress_bar.cancel.click()
    user.wait_until(exporter.progress_bar.isHidden)
    assert [file.read_bytes() for file in folder.iterdir()] == [b"precious"]


@pytest.mark.parametrize("cancelled", [False, True])
def test_background_work_stands_still_while_the_view_waits(user, hold_up, cancelled):
    job, slices, enough = user.window.exports.picture.job, [], threading.Event()

    def task(renderer):
        while not enough.wait(0.001):
            slices.append(None)
            yield Progress("pixels", 0.5)

    job.submit(task)
    user.wait_until(lambda: slices)
    gate = hold_up()
    user.scroll(60, 60)
    before = len(slices)
    user.qtbot.wait(100)
    assert len(slices) <= before + 1
    if cancelled:
        job.cancel()
    else:
        gate.set()
        user.wait_until(lambda: len(slices) > before + 5)
        enough.set()
    user.wait_until(lambda: not job.busy)


@pytest.mark.parametrize("answer", [YES, NO])
def test_closing_in_the_middle_of_an_export_asks_first(user, dialogs, tmp_path, answer):
    said = dialogs(tmp_path / "picture", answer=answer)
    open_dialog(user).go.click()
    assert user.window.close() == (answer == YES)
    assert said == ["A picture is still being exported. Quit without it?"]


def test_copy_image_takes_the_picture_on_show(user):
    user.press(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    image = QGuiApplication.clipboard().image()
    QGuiApplication.clipboard().clear()
    assert np.array_equal(np.array(image.constBits()).reshape(160, 240, 4), user.screen())


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.2, "under a second"), (1.2, "about 1 s"), (113, "about 110 s"), (600, "about 10 min"), (3e5, "about 4 days")],
)
def test_durations_are_rough(seconds, text):
    assert duration_text(seconds) == text


def test_a_typed_extension_overrules_the_format(user, dialogs, tmp_path):
    dialogs(tmp_path / "poster.jpg")
    export(user)
    with Image.open(tmp_path / "poster.jpg") as image:
        assert image.format == "JPEG"


def test_a_finished_export_leaves_no_orbit_and_no_buffer(open_window, dialogs, tmp_path, monkeypatch):
    user, made = open_window(scene_at(0, 1, "1e30", 500)), weakref.WeakSet()
    user.frame()
    dialogs(tmp_path / "deep")
    dialog = open_dialog(user, 64, 48)
    user.wait_until(lambda: dialog.preview.canvas.settled and not dialog.preview.canvas.job.busy)
    for kind in (Orbit, HostBuffer):
        monkeypatch.setattr(
            kind, "__init__", lambda new, *a, init=kind.__init__, **k: made.add(new) or init(new, *a, **k)
        )
    dialog.sizes.across.setValue(80)
    user.wait_until(lambda: "It will take" in dialog.summary.text() and not dialog.preview.canvas.job.busy)
    assert made
    export(user, dialog)
    assert (tmp_path / "deep.png").exists()
    user.qtbot.waitUntil(lambda: not made, timeout=10_000)


def test_the_view_the_preview_and_the_estimate_share_a_reference_and_an_export_has_its_own(
    open_window, dialogs, tmp_path, monkeypatch
):
    made, init = [], Reference.__init__
    monkeypatch.setattr(Reference, "__init__", lambda *given: made.append(init(*given)))
    user = open_window(scene_at(0, 1, "1e30", 500))
    user.frame()
    dialogs(tmp_path / "deep")
    dialog = open_dialog(user, 64, 48)
    user.wait_until(lambda: "It will take" in dialog.summary.text() and dialog.preview.canvas.settled)
    assert len(made) == 1
    export(user, dialog)
    assert (tmp_path / "deep.png").exists()
    assert len(made) == 2
    user.scroll(120, 80)
    user.frame()
    assert len(made) == 2
