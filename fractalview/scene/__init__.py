"""What a picture is, as frozen values. Nothing here needs numba or Qt."""

from fractalview.scene.colouring import CURVES, MOST_SAMPLES, RAW, USUAL_SAMPLES, Colouring, CountRange, Layers
from fractalview.scene.formula import FAMILIES, Family, Fold, Formula
from fractalview.scene.palette import PALETTES, Palette
from fractalview.scene.scene import MOST_ITERATIONS, Scene
from fractalview.scene.view import Size, Skew, View

__all__ = [
    "CURVES",
    "FAMILIES",
    "MOST_ITERATIONS",
    "MOST_SAMPLES",
    "PALETTES",
    "RAW",
    "USUAL_SAMPLES",
    "Colouring",
    "CountRange",
    "Family",
    "Fold",
    "Formula",
    "Layers",
    "Palette",
    "Scene",
    "Size",
    "Skew",
    "View",
]
