"""Whole processes, of the command line and of the window, where things go wrong around them or within them."""

import os
import shutil
import signal
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from imports import import_path
from places import scene_at
from truth import check_against_truth

from fractalview.kernel_cache import PACKAGE, cache_folder
from fractalview.scene import Size
from fractalview.userdata import settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses XDG folders, file modes and signals")

# Root may write anywhere, unless it gives up that right.
RIGHTS = "-dac_override,-dac_read_search"
AS_A_USER = (
    ["setpriv", f"--bounding-set={RIGHTS}", f"--inh-caps={RIGHTS}"]
    if sys.platform == "linux" and not os.geteuid()
    else []
)
SHALLOW = ["--re=-0.5", "--im=0", "--zoom=1", "--iterations=90", "--backend=cpu"]
DEEP = ["--re=0", "--im=1", "--zoom=1e40", "--iterations=900", "--backend=cpu"]
DAMAGE = (
    lambda content: content[: len(content) // 2],
    lambda content: content[:1000] + bytes(500) + content[1500:],  # still a sound pickle
    lambda content: b"garbage" * 99,
    lambda content: b"",
)

# `act` runs when the first picture is whole.
WINDOW = """
import os, pathlib, signal, sys, threading, time
from dataclasses import replace
from decimal import Decimal
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from fractalview.__main__ import main
from fractalview.ui.app.window import Window

def when(condition, then):
    then() if condition() else QTimer.singleShot(10, lambda: when(condition, then))

def boxes():
    return [box for box in QApplication.topLevelWidgets() if isinstance(box, QMessageBox) and box.isVisible()]

def zoom_to(window, zoom):
    window.exploration.move_to(replace(window.exploration.view, zoom=Decimal(zoom)))

def act(window):
    print("drawn")
    window.close()

{script}
show = Window.show
Window.show = lambda window: (show(window), when(lambda: window.canvas.settled, lambda: act(window)))
main()
"""


class Machine:
    """With a home folder of its own, and so an empty kernel cache unless `shared_cache` is set."""

    def __init__(self, folder):
        self.folder, self.home, self.source = folder, folder / "home", PACKAGE.parent
        self.settings = self.home / ".config/fractalview/settings.toml"
        self.log = self.home / ".local/state/fractalview/log/errors.log"
        self.shared_cache, self.under = False, []
        self.home.mkdir()

    def start(self, *words):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        environment |= {"HOME": str(self.home), "TMPDIR": str(self.folder), "PYTHONPATH": import_path(self.source)}
        if self.shared_cache:
            environment["XDG_CACHE_HOME"] = str(cache_folder().parents[2])
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*self.under, sys.executable, *words], cwd=self.folder, env=environment, **pipes)

    def render(self, place=SHALLOW, name="out.npz"):
        return self.start("-m", "fractalview", "render", *place, "--size=64x40", "-o", name)

    def window(self, script="", place=SHALLOW):
        return self.start("-c", WINDOW.format(script=script), *place)

    def has_true_counts(self, place=SHALLOW, name="out.npz"):
        scene = scene_at(0, 1, "1e40", 900) if place is DEEP else scene_at("-0.5", 0, 1, 90)
        return check_against_truth(scene, np.load(self.folder / name)["smooth"], Size(64, 40))

    def kernels(self):
        return {path: path.stat().st_ino for path in self.home.rglob("*.object")}

    def make_read_only(self, folder):
        if AS_A_USER and not shutil.which("setpriv"):
            pytest.skip("root needs setpriv to be refused a write")
        self.under = AS_A_USER
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        assert "PermissionError" in ended(self.start("-c", f"open({str(folder / 'new')!r}, 'w')"), status=1)


@pytest.fixture
def machine(tmp_path):
    yield Machine(tmp_path)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def ended(process, status=0):
    """All that it printed."""
    try:
        output = "".join(process.communicate(timeout=240))
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


def test_a_read_only_install_works_with_a_home_folder_that_cannot_be_written(machine):
    machine.source = machine.folder / "install"
    shutil.copytree(PACKAGE, machine.source / "fractalview", ignore=shutil.ignore_patterns("__pycache__"))
    machine.make_read_only(machine.source)
    machine.make_read_only(machine.home)
    render, window = machine.render(DEEP), machine.window()
    ended(render)
    assert machine.has_true_counts(DEEP)
    said = ended(window)
    assert said.startswith("drawn")
    assert "cannot be made: Permission denied" in said
    assert "Traceback" not in said
    assert "cannot be written, so kernels" in ended(machine.start("-m", "fractalview", "doctor"))


def test_copies_share_an_empty_cache_and_mend_a_damaged_one(machine):
    first, second = machine.render(DEEP, "first.npz"), machine.render(DEEP, "second.npz")
    ended(first)
    ended(second)
    assert machine.has_true_counts(DEEP, "first.npz")
    assert machine.has_true_counts(DEEP, "second.npz")

    whole = machine.kernels()
    ended(machine.render(DEEP))
    assert machine.kernels() == whole  # each was found, so none was written again

    assert len(whole) >= 3
    damaged = {path: DAMAGE[number % len(DAMAGE)](path.read_bytes()) for number, path in enumerate(whole)}
    for path, content in damaged.items():
        path.write_bytes(content)
    ended(machine.render(DEEP))
    assert machine.has_true_counts(DEEP)
    assert all(path.read_bytes() != content for path, content in damaged.items())


def test_windows_share_an_empty_cache_and_open_on_a_damaged_one(machine):
    for window in [machine.window(), machine.window()]:
        assert ended(window).startswith("drawn")
    assert settings.read(machine.settings).scene.iterations == 90
    assert machine.kernels()
    for number, path in enumerate(machine.kernels()):
        path.write_bytes(DAMAGE[number % len(DAMAGE)](path.read_bytes()))
    assert ended(machine.window()).startswith("drawn")
    assert not machine.log.exists()


FAULTY_COMMAND = """
from fractalview.__main__ import main
from fractalview.engine import Renderer
Renderer.draw = lambda *_: 1 / 0
main()
"""


@pytest.mark.parametrize("read_only", [False, True])
def test_a_bug_on_the_command_line_is_one_line_that_names_the_log(machine, read_only):
    machine.shared_cache = True
    if read_only:
        machine.make_read_only(machine.home)
    (line,) = ended(machine.start("-c", FAULTY_COMMAND, "render", *SHALLOW, "-o", "a.png"), status=1).splitlines()
    log = Path(line.partition("The details are in ")[2])
    assert "ZeroDivisionError" in line
    assert log.parent == (machine.folder if read_only else machine.log.parent)
    assert "Traceback" in log.read_text()
    assert not [*machine.folder.glob("*.part"), *machine.folder.glob("*.png")]


FAULTS = {
    "slot": "[QTimer.singleShot(0, lambda: 1 / 0) for _ in range(3)]",
    "painting": "window.canvas.painted.connect(lambda: 1 / 0)",
    "worker": "window.finder.job.submit(lambda renderer: 1 / 0)",
    "thread": "threading.Thread(target=lambda: 1 / 0).start()",
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_bug_in_the_window_gives_one_dialog_and_a_log_and_keeps_the_view(machine, fault):
    machine.shared_cache = True
    script = f"""
def act(window):
    zoom_to(window, 7)
    {fault}
    when(lambda: boxes() and window.canvas.settled, die)

def die():
    print(*(box.text() for box in boxes()), flush=True)
    QApplication.exit(3)  # the window is never closed, which would save the view too
"""
    said = ended(machine.window(script), status=3)
    assert said.count("You can go on") == 1
    assert f"The details are in {machine.log}" in said
    assert "Traceback" not in said
    assert machine.log.read_text().count("ZeroDivisionError: division by zero") == 1
    assert 'zoom = "7"' in machine.log.read_text()
    assert settings.read(machine.settings).scene.view.zoom == Decimal(7)


QUITTING = """
QMessageBox.exec = lambda box: QMessageBox.StandardButton.Yes

def act(window):
    from fractalview.engine import Renderer
    from fractalview.export.image import export_image
    from fractalview.export.video.segments import export_video
    from fractalview.scene import Size
    from fractalview.scene.flight import Flight

    zoom_to(window, 7)
    scene, busy, draw = window.exploration.scene, threading.Event(), Renderer.draw

    def slow_draw(*arguments):
        busy.set()
        time.sleep(2)  # like a compile, which cannot be interrupted
        return draw(*arguments)

    Renderer.draw = slow_draw
    picture = lambda renderer: export_image(renderer, scene, Size(20_000, 200_000), "out/a.png", "cpu")
    flight = Flight(scene.formula.home, scene, 60)
    video = lambda renderer: export_video(renderer, flight, Size(640, 360), "out/a.png", "cpu")
    window.exports.{kind}.job.submit({kind})
    when(busy.is_set, lambda: (print(len(os.listdir("out")), "draft"), {leave}))
"""


@pytest.mark.parametrize(
    ("kind", "leave", "status"),
    [
        ("picture", "window.close()", 0),
        ("video", "window.close()", 0),
        ("picture", "os.kill(os.getpid(), signal.SIGTERM)", 128 + signal.SIGTERM),
        *[("picture", "os.kill(os.getpid(), signal.SIGHUP)", 129)] * hasattr(signal, "SIGHUP"),
    ],
)
def test_quitting_during_an_export_leaves_no_draft_and_keeps_the_view(machine, kind, leave, status):
    machine.shared_cache = True
    (machine.folder / "out").mkdir()
    assert ended(machine.window(QUITTING.format(kind=kind, leave=leave)), status).startswith("1 draft")
    assert not list((machine.folder / "out").iterdir())
    assert settings.read(machine.settings).scene.view.zoom == Decimal(7)


def test_the_desktops_launcher_needs_no_console_and_shows_a_failure_in_a_dialog(machine):
    script = """
import sys
from PySide6.QtWidgets import QMessageBox
from fractalview.__main__ import window
QMessageBox.exec = lambda box: print(box.text(), file=sys.__stdout__)
sys.stdout = sys.stderr = None
window()
"""
    assert ended(machine.start("-c", script, "missing.fractal"), status=1).startswith("missing.fractal")
    machine.shared_cache = True
    assert ended(machine.start("-c", script, "render", *SHALLOW, "--size=64x40", "-o", "out.npz")) == ""
    assert machine.has_true_counts()


def test_a_warm_render_loads_none_of_numbas_compiler_registries(machine):
    machine.shared_cache = True
    ended(machine.render())
    words = ["-X", "importtime", "-m", "fractalview", "render", *SHALLOW, "--size=64x40", "-o", "out.npz"]
    imported = ended(machine.start(*words))
    assert "numba.core.caching" in imported
    assert "numba.np.linalg" not in imported
