import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from fractalview.engine import Progress, Renderer


@pytest.mark.parametrize(("stage", "words", "measured"), [("compile", "Compiling", False), ("orbit", "orbit", True)])
def test_long_work_shows_its_stage_until_it_is_done(user, monkeypatch, stage, words, measured):
    gate, render = threading.Event(), Renderer.render

    def delayed(*arguments):
        while not gate.wait(0.005):
            yield Progress(stage, 0.4)
        return (yield from render(*arguments))

    monkeypatch.setattr(Renderer, "render", delayed)
    activity = user.window.activity
    user.scroll(10, 10)
    user.wait_until(lambda: activity.isVisible() and words in activity.label.text())
    bar = activity.findChild(QProgressBar)
    assert (bar.isVisible(), bar.value()) == (measured, 40)
    gate.set()
    user.wait_until(activity.isHidden)


def test_no_timer_runs_in_an_idle_window(user):
    user.scroll(10, 10)
    user.wait_until(lambda: not any(timer.isActive() for timer in user.window.findChildren(QTimer)))
    assert user.canvas.settled
