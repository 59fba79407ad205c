"""A fast, deep fractal explorer for CPU and GPU."""

__version__ = "0.1.0"
