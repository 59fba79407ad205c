"""The desktop entry and the file association, as the desktop's own tools see them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "packaging" / "install-desktop-entry"
TOOLS = ("desktop-file-validate", "update-mime-database", "gio")


@pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason="needs desktop-file-utils, shared-mime-info and gio")
def test_a_scene_file_opens_in_the_launcher_until_the_entry_is_removed(tmp_path):
    data, launcher, scene = tmp_path / "data", tmp_path / "R&D tools" / "fractalview-window", tmp_path / "a b.fractal"
    launcher.parent.mkdir()
    launcher.write_text('#!/bin/sh\necho "opened $1"\n')
    launcher.chmod(0o755)
    scene.write_text("format = 1\n")
    environment = {"HOME": tmp_path, "XDG_DATA_HOME": data, "PATH": f"{launcher.parent}:{os.environ['PATH']}"}

    def run(*command):
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    run(SCRIPT)
    entry = data / "applications" / "fractalview.desktop"
    assert run("desktop-file-validate", entry) == ""
    assert (data / "icons/hicolor/scalable/apps/fractalview.svg").read_text().startswith("<svg")
    assert "content-type: application/x-fractalview" in run("gio", "info", scene)
    assert run("gio", "mime", "application/x-fractalview").splitlines()[0].endswith("fractalview.desktop")
    assert run("gio", "launch", entry, scene) == f"opened {scene}\n"
    run(SCRIPT, "--remove")
    assert not entry.exists()
    assert "application/x-fractalview" not in run("gio", "info", scene)
