from decimal import Decimal

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from fractalview.formats import fractal, read_scene
from fractalview.scene import PALETTES, Colouring, Scene, View

PLACE = Scene(
    View(Decimal("-0.75"), Decimal("0.1"), Decimal(30), 20), iterations=500, colouring=Colouring(PALETTES["ember"])
)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "salt & pepper.fractal"
    path.write_text(fractal.dumps(PLACE))
    return path


def test_a_copied_location_pastes_back_as_it_was_shown(user):
    user.scroll(30, 30)
    shown = user.frame().scene
    user.control(Qt.Key.Key_C)
    user.press(Qt.Key.Key_J)
    user.control(Qt.Key.Key_V)
    assert user.scene == shown


def test_bad_pasted_text_names_the_field_and_leaves_the_view_alone(user, dialogs):
    said = dialogs()
    QApplication.clipboard().setText('format = 1\n[view]\nzoom = "deep"')
    user.control(Qt.Key.Key_V)
    assert "view.zoom must be a number" in said[0]
    assert user.scene == Scene()


def test_a_saved_location_is_the_scene_on_show(user, dialogs, tmp_path):
    dialogs(tmp_path / "home")
    user.control(Qt.Key.Key_S)
    assert read_scene(tmp_path / "home.fractal") == user.frame().scene


def test_a_location_that_cannot_be_saved_says_so(user, dialogs, file):
    said = dialogs(file / "home")
    user.control(Qt.Key.Key_S)
    assert said[0].startswith("The location was not saved.")


def test_an_opened_file_is_recent_in_other_windows_too(open_window, dialogs, file):
    other, user = open_window(), open_window()
    dialogs(file)
    user.control(Qt.Key.Key_O)
    assert user.scene == PLACE
    menu = other.window.locations.recent
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == [str(file).replace("&", "&&")]
    menu.actions()[0].trigger()
    assert other.scene == PLACE


def test_a_missing_file_is_named(user, dialogs, tmp_path):
    said = dialogs(tmp_path / "gone.fractal")
    user.control(Qt.Key.Key_O)
    assert "gone.fractal" in said[0]
    assert (user.scene, user.window.memory.read().recent) == (Scene(), ())


def test_a_dropped_file_opens(user, file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(file)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(user.window, event)
    user.wait_until(lambda: user.scene != Scene())
    assert user.scene == PLACE
