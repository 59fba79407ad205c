from unittest import mock

import pytest

from fractalview.backends import diagnosis
from fractalview.errors import GpuError


@pytest.fixture
def no_card(monkeypatch):
    monkeypatch.setattr(diagnosis, "open_gpu", mock.Mock(side_effect=GpuError("No card.", "Fit one.")))
