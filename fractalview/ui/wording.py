"""Numbers and formulas as the window writes them."""

from decimal import Decimal

from fractalview.scene import Formula


def zoom_text(zoom: Decimal) -> str:
    if zoom >= 100_000:
        return f"{zoom:.2e}".replace("+", "")
    return f"{zoom:,.0f}" if zoom >= 100 else f"{float(zoom):.3g}"


def seed_text(formula: Formula) -> str:
    assert formula.julia
    re, im = formula.julia
    return f"c = {re:.6f} {'-' if im < 0 else '+'} {im.copy_abs():.6f}i".replace("-", "\N{MINUS SIGN}")


def formula_text(formula: Formula) -> str:
    name = formula.family.title + (f" of power {formula.power}" if formula.power != 2 else "")
    return f"{name}, Julia set" if formula.julia else name
