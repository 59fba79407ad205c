"""Draws the program's icon: python assets/draw_icon.py > fractalview/ui/icons/fractalview.svg"""

import cmath
import math

SCALE, CENTRE = 50, -0.62


def place(c: complex) -> complex:
    """The plane on a 128-pixel square, with the needle pointing up."""
    return 64 + 64j + (c - CENTRE) * SCALE * 1j


def cardioid(turns: float) -> complex:
    multiplier = cmath.rect(1, math.tau * turns)
    return multiplier / 2 - multiplier**2 / 4


def bulb(numerator: int, period: int) -> tuple[complex, float]:
    """Centre and radius of the near-circle attached to the cardioid at this internal angle."""
    turns = numerator / period
    tangent = cardioid(turns + 1e-6) - cardioid(turns)
    radius = math.sin(math.pi * turns) / period**2
    return cardioid(turns) - 1j * radius * tangent / abs(tangent), radius


def main() -> None:
    bulbs = [bulb(n, period) for period in range(2, 6) for n in range(1, period) if math.gcd(n, period) == 1]
    bulbs += [(-1.31, 0.062), (-0.11 + 0.86j, 0.028), (-0.11 - 0.86j, 0.028)]
    outline = " ".join(f"{p.real:.1f},{p.imag:.1f}" for p in (place(cardioid(step / 72)) for step in range(72)))
    needle = f"M62.5 {place(-1.3).imag:.1f}L64 {place(-1.66).imag:.1f}L65.5 {place(-1.3).imag:.1f}z"
    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 128">')
    print('  <radialGradient id="glow" cx="64" cy="76" r="76" gradientUnits="userSpaceOnUse">')
    for offset, colour in ((0.36, "#f7bd4f"), (0.52, "#fdf6dc"), (0.64, "#9fdbe0"), (0.8, "#2a86b8"), (1, "#123f7a")):
        print(f'    <stop offset="{offset}" stop-color="{colour}"/>')
    print('  </radialGradient>\n  <rect x="4" y="4" width="120" height="120" rx="26" fill="url(#glow)"/>')
    print(f'  <g fill="#071330">\n    <polygon points="{outline}"/>\n    <path d="{needle}"/>')
    for centre, radius in bulbs:
        print(
            f'    <circle cx="{place(centre).real:.1f}" cy="{place(centre).imag:.1f}" r="{radius * SCALE + 0.4:.1f}"/>'
        )
    print("  </g>\n</svg>")


if __name__ == "__main__":
    main()
