import pytest

from fractalview.backends import diagnosis
from fractalview.errors import GpuError


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"frozen": True}, "This build has no GPU path"), ({"version_info": (3, 15, 1)}, "under Python 3.14")],
)
def test_an_install_that_cannot_have_a_gpu_says_so(monkeypatch, change, reason):
    monkeypatch.setattr(diagnosis, "sys", type("System", (), {"platform": "linux"} | change))
    monkeypatch.setattr(diagnosis, "_has_driver", lambda: True)
    monkeypatch.setattr(diagnosis, "_has_extra", lambda: False)
    with pytest.raises(GpuError, match=reason):
        diagnosis.open_gpu()
