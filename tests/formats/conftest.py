import warnings
from pathlib import Path

import pytest

from fractalview.formats import read_palette, read_scene

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("there is no ../shared/corpus")
    return CORPUS


@pytest.fixture
def file(tmp_path):
    def file(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return file


def _strictly(read, file):
    def opened(name, text, entry=None):
        with warnings.catch_warnings(action="error"):
            return read(file(name, text), entry)

    return opened


@pytest.fixture
def scene_of(file):
    """Opens text as a file of that name, from which nothing may be left out."""
    return _strictly(read_scene, file)


@pytest.fixture
def palette_of(file):
    return _strictly(read_palette, file)
