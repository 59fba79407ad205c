"""A fast, deep fractal explorer for CPU and GPU."""

from fractalview.kernel_cache import choose_kernel_cache

__version__ = "0.2.0"

choose_kernel_cache()
