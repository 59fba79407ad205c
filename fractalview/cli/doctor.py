"""`fractalview doctor`."""

import platform
import sys
from contextlib import closing

import click

from fractalview import __version__, kernel_cache

PACKAGES = ("numpy", "numba", "llvmlite", "gmpy2", "PySide6-Essentials", "pyqtgraph", "numba-cuda", "cuda-toolkit")


def _version(package: str) -> str:
    from importlib import metadata  # slow to import

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


@click.command()
def doctor() -> None:
    """Say whether the GPU works and, if not, what would fix it."""
    from fractalview.engine import Processors
    from fractalview.log import log_path

    version = f"{__version__}, frozen build" if getattr(sys, "frozen", False) else __version__
    facts = {"fractalview": version, "Python": platform.python_version(), "system": platform.platform()}
    facts |= {package: _version(package) for package in PACKAGES}
    trouble = "" if kernel_cache.is_writable() else " cannot be written, so kernels are compiled at every start"
    facts |= {"kernel cache": f"{kernel_cache.cache_folder()}{trouble}", "log": str(log_path())}
    with closing(Processors()) as processors:
        facts["CPU"] = processors.name("cpu")
        if error := processors.gpu_error():
            facts |= {"GPU": f"not usable. {error.reason}", "to fix it": error.remedy}
        else:
            facts["GPU"] = f"{processors.name('gpu')}: a test kernel compiled and ran"
    for name, fact in facts.items():
        click.echo(f"{name:20}{fact}")
