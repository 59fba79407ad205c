import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from fractalview.formats import read_scene

YES, NO = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No


def save(user):
    user.control(Qt.Key.Key_E)
    user.wait_until(lambda: not user.window.saving.job.busy)


def test_the_file_is_the_picture_on_show_and_carries_its_scene(user, dialogs, tmp_path):
    user.scroll(60, 60, angle=480)
    frame = user.frame()
    dialogs(tmp_path / "zoom 1.5")
    save(user)
    path = tmp_path / "zoom 1.5.png"
    assert read_scene(path) == frame.scene
    with Image.open(path) as image:
        assert np.median(abs(np.asarray(image.convert("RGB"), int) - user.screen()[..., 2::-1])) <= 1
    assert user.window.status.currentMessage() == f"Saved {path}"


@pytest.mark.parametrize("answer", [YES, NO])
def test_overwriting_is_asked_about_after_adding_the_extension(user, dialogs, tmp_path, answer):
    path = tmp_path / "taken.png"
    path.write_bytes(b"precious")
    said = dialogs(tmp_path / "taken", answer=answer)
    save(user)
    assert said == ["taken.png already exists. Replace it?"]
    assert (path.read_bytes() == b"precious") == (answer == NO)


def test_a_failed_save_says_so(user, dialogs, tmp_path):
    (tmp_path / "file").touch()
    said = dialogs(tmp_path / "file" / "picture.png")
    save(user)
    assert len(said) == 1
    assert said[0].startswith("The picture was not saved.")
    assert "Internal error" not in said[0]


@pytest.mark.parametrize("answer", [YES, NO])
def test_closing_in_the_middle_of_a_save_asks_first(user, dialogs, tmp_path, answer):
    said = dialogs(tmp_path / "picture", answer=answer)
    user.window.saving.save_as()
    assert user.window.close() == (answer == YES)
    assert said == ["A picture is still being saved. Quit without it?"]
