import random
from decimal import Decimal

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from fractalview.scene import Scene
from fractalview.ui.navigation.location_panel import DIGITS_A_LINE

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def panel(user):
    user.control(Qt.Key.Key_L)
    return user.window.location


def test_a_centre_of_50000_digits_is_pasted_used_and_copied_whole(user, panel):
    number, field = "-0.7" + "".join(random.Random(0).choices("0123456789", k=49_999)), panel.fields["re"]
    QApplication.clipboard().setText(f" {number[:100]}\r\n{number[100:]}\n")
    for key, modifier in ((Qt.Key.Key_A, CONTROL), (Qt.Key.Key_V, CONTROL), (Qt.Key.Key_Return, Qt.NoModifier)):
        user.qtbot.keyClick(field, key, modifier)
    assert user.frame().scene.view.re == Decimal(number)
    assert field.caption.text() == "Re (50,000 digits)"
    assert field.firstVisibleBlock().text().startswith("-0.7")
    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        user.qtbot.keyClick(field, key, CONTROL)
    assert QApplication.clipboard().text() == number


def test_a_very_long_number_arrives_in_pieces_and_is_whole_once_it_has_the_focus(user, panel):
    field, digits = panel.fields["re"], "".join(random.Random(0).choices("123456789", k=200_000))
    for number in (f"0.{digits}", f"0.{digits[:-1]}01", f"0.{digits[:89_998]}", f"0.{digits}", f"1.{digits}", "2"):
        field.show_number(Decimal(number))
        user.wait_until(lambda number=number: field.toPlainText().replace("\n", "") == number)
        assert not field.edited
        assert field.blockCount() == -(-len(number) // DIGITS_A_LINE)
    field.show_number(Decimal(f"0.{digits}"))
    assert len(field.toPlainText()) < len(digits)
    field.setFocus()
    assert field.toPlainText().replace("\n", "") == f"0.{digits}"
    assert field.firstVisibleBlock().text().startswith("0.")


@pytest.mark.parametrize(("name", "text"), [("re", "0,5"), ("im", "<b>i</b>"), ("im", "nan"), ("zoom", "-1")])
def test_bad_text_names_its_field_stays_there_and_leaves_the_view_alone(user, panel, name, text):
    user.type_into(panel.fields[name], text)
    assert panel.error.isVisible()
    assert panel.error.text().startswith(f"{name.capitalize()} must be")
    assert (user.scene, panel.fields[name].toPlainText()) == (Scene(), text)
    user.qtbot.keyClick(panel.fields[name], Qt.Key.Key_Escape)
    assert Decimal(panel.fields[name].toPlainText()) == getattr(Scene().view, name)
    assert panel.error.isHidden()


def test_the_fields_follow_the_view_except_one_being_edited(user, panel):
    panel.fields["im"].selectAll()
    user.qtbot.keyClicks(panel.fields["im"], "0.25")
    user.drag((10, 10), (40, 40))
    user.wait_until(lambda: Decimal(panel.fields["re"].toPlainText()) == user.scene.view.re)
    assert panel.fields["im"].toPlainText() == "0.25"
