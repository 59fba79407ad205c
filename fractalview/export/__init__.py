"""Writing pictures to files."""

from fractalview.export.image import export_image

__all__ = ["export_image"]
