"""The kinds of picture file, and what each can hold. This is quick to import."""

from dataclasses import dataclass
from pathlib import Path

from fractalview.errors import FractalviewError
from fractalview.scene import RAW, Scene, Size

MOST_SIDE = 1_000_000  # libpng, which most programs read with, stops here
MOST_PIXELS = 10**11
MOST_DPI = 65535


@dataclass(frozen=True)
class Kind:
    title: str
    suffixes: tuple[str, ...]
    bits: tuple[int, ...]  # the first is the usual
    most_side: int = MOST_SIDE


PNG = Kind("PNG", (".png",), (8, 16))
TIFF = Kind("TIFF", (".tif", ".tiff"), (8, 16))
JPEG = Kind("JPEG", (".jpg", ".jpeg"), (8,), most_side=65500)
NPZ = Kind("Raw counts", (".npz",), (RAW,))
KINDS = (PNG, TIFF, JPEG, NPZ)


@dataclass(frozen=True)
class Header:
    """What a file says of its pixels."""

    scene: Scene
    size: Size
    bits: int = 8
    dpi: float | None = None

    @property
    def strip_rows(self) -> int:
        """A picture is compressed in strips of this height, each by itself."""
        return 64 if self.size.width <= JPEG.most_side else 8


def check_export(path: Path, size: Size, bits: int = 8, dpi: float | None = None) -> Kind:
    """The kind that the name asks for, if it can hold such a picture."""
    kind = next((kind for kind in KINDS if path.suffix.lower() in kind.suffixes), None)
    if not kind:
        raise FractalviewError(f"{path}: the name must end in one of {', '.join(kind.suffixes[0] for kind in KINDS)}")
    if not 1 <= min(size) <= max(size) <= kind.most_side:
        raise FractalviewError(
            f"{kind.title} holds 1 to {kind.most_side:,} pixels a side, not {size.width}x{size.height}."
        )
    if size.pixels > MOST_PIXELS:
        raise FractalviewError(
            f"{size.width}x{size.height} is too large: the most is {MOST_PIXELS // 10**9} gigapixels."
        )
    if bits not in kind.bits and kind is not NPZ:
        raise FractalviewError(f"{kind.title} holds {' or '.join(map(str, kind.bits))} bits a colour, not {bits}.")
    if dpi is not None and not 1 <= dpi <= MOST_DPI:
        raise FractalviewError(f"The dpi must be from 1 to {MOST_DPI}, not {dpi}.")
    return kind
