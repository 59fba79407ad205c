"""`fractalview doctor`."""

import os
import platform
from contextlib import closing
from importlib import metadata

import click

from fractalview import __version__

PACKAGES = ("numpy", "numba", "llvmlite", "gmpy2", "PySide6-Essentials", "pyqtgraph", "numba-cuda", "cuda-toolkit")


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


@click.command()
def doctor() -> None:
    """Say whether the GPU works and, if not, what would fix it."""
    from fractalview.engine import Processors

    facts = {"fractalview": __version__, "Python": platform.python_version(), "system": platform.platform()}
    facts |= {package: _version(package) for package in PACKAGES}
    with closing(Processors()) as processors:
        facts |= {"kernel cache": os.environ["NUMBA_CACHE_DIR"], "CPU": processors.name("cpu")}
        if error := processors.gpu_error():
            facts |= {"GPU": f"not usable. {error.reason}", "to fix it": error.remedy}
        else:
            facts["GPU"] = f"{processors.name('gpu')}: a test kernel compiled and ran"
    for name, fact in facts.items():
        click.echo(f"{name:20}{fact}")
