from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QToolBar


def test_full_screen_shows_only_the_picture_until_escape(user):
    window = user.window
    parts = [window.menuBar(), window.status, window.places, *window.findChildren(QToolBar)]
    user.press(Qt.Key.Key_F11)
    assert window.isFullScreen()
    assert not any(part.isVisible() for part in parts)
    user.frame()
    user.press(Qt.Key.Key_Escape)
    assert not window.isFullScreen()
    assert all(part.isVisible() for part in parts)
    assert not window.location.isVisible()


def test_every_key_has_one_meaning_and_is_on_the_sheet(user):
    actions = user.canvas.actions()
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    user.press(Qt.Key.Key_F1)
    sheet = " ".join(label.text() for label in user.window.shortcuts.findChildren(QLabel) if label.isVisible())
    assert [action.text() for action in actions if action.text().rstrip("…") not in sheet] == []


def test_the_sheet_of_shortcuts_fits_a_small_screen(user):
    user.press(Qt.Key.Key_F1)
    sheet = user.window.shortcuts
    assert sheet.size().boundedTo(sheet.screen().availableSize()) == sheet.size()
