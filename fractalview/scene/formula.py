"""The iterated maps. Each is z <- after(before(z) ^ power) + c, where `before` and `after` fold the plane."""

import enum
from dataclasses import dataclass, field
from decimal import Decimal

from fractalview.errors import SceneError
from fractalview.scene.decimals import exact, require_within
from fractalview.scene.view import View


class Fold(enum.IntFlag):
    """What happens to the real or the imaginary part. `ABS | NEGATE` gives -|x|."""

    KEEP = 0
    ABS = 1
    NEGATE = 2


UNFOLDED = (Fold.KEEP, Fold.KEEP)


@dataclass(frozen=True)
class Family:
    """A formula at any power. Its step, perturbed step, derivative, orbit and skips all follow from the folds."""

    title: str
    before: tuple[Fold, Fold] = UNFOLDED
    after: tuple[Fold, Fold] = UNFOLDED
    powers: range = range(2, 17)
    home: View = field(default_factory=View)  # at power 2; higher powers sit around the origin

    @property
    def folds(self) -> tuple[int, ...]:
        """All four, as plain numbers."""
        return tuple(map(int, self.before + self.after))

    @property
    def holomorphic(self) -> bool:
        return not any(self.folds)


def _home(re: str, im: str, zoom: str, flip: bool = False) -> View:
    return View(Decimal(re), Decimal(im), Decimal(zoom), flip=flip)


FAMILIES = {
    "mandelbrot": Family("Mandelbrot", home=_home("-0.65", "0", "1.5")),
    "burning-ship": Family("Burning Ship", before=(Fold.ABS, Fold.ABS), home=_home("-0.4", "-0.55", "1.4", flip=True)),
    "tricorn": Family("Tricorn", before=(Fold.KEEP, Fold.NEGATE), home=_home("-0.35", "0", "1.05")),
    "celtic": Family("Celtic", after=(Fold.ABS, Fold.KEEP), powers=range(2, 3), home=_home("-0.8", "0", "1.05")),
    "perpendicular-ship": Family(
        "Perpendicular Ship",
        before=(Fold.KEEP, Fold.ABS | Fold.NEGATE),
        powers=range(2, 3),
        home=_home("-0.45", "0", "1.15", flip=True),
    ),
}


@dataclass(frozen=True)
class Formula:
    """With a `julia` seed, z starts at the pixel and c is the seed; otherwise z starts at 0 and c is the pixel."""

    name: str = "mandelbrot"
    power: int = 2
    julia: tuple[Decimal, Decimal] | None = None

    def __post_init__(self) -> None:
        if self.name not in FAMILIES:
            raise SceneError(f"there is no formula {self.name!r}; choose from {', '.join(FAMILIES)}")
        powers = self.family.powers
        if self.power not in powers:
            allowed = f"from {powers[0]} to {powers[-1]}" if len(powers) > 1 else powers[0]
            raise SceneError(f"the power of {self.name} must be {allowed}, not {self.power}")
        if self.julia is not None:
            parts = (self.julia.real, self.julia.imag) if isinstance(self.julia, complex) else self.julia
            if not isinstance(parts, tuple | list) or len(parts) != 2:
                raise SceneError("a Julia seed is a complex number, or a pair of numbers")
            object.__setattr__(self, "julia", tuple(exact(part, "the Julia seed") for part in parts))
        for part in self.julia or ():
            require_within(part, "each part of the Julia seed", "-16", "16")

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def home(self) -> View:
        """A view of the whole set."""
        if self.power == 2 and not self.julia:
            return self.family.home
        return _home("0", "0", "1.25", self.family.home.flip)
