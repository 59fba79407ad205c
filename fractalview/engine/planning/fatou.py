"""The Fatou coordinate of a slow passage: the function of z that each of the satellite's periods adds 1 to.

Arrays have a row for each sample of c. docs/interior.md derives the form, and defines the symbols.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

TERMS_A_PETAL = 10
NEWTON_ROUNDS, NUDGE = 12, 1e-7


@dataclass(frozen=True)
class ReturnMap:
    """One period of the parent, on w = (z - alpha) / unit."""

    power: int
    cycle: np.ndarray  # its points, from alpha on
    unit: complex
    rotation: complex  # the root of unity that its multiplier is near

    def __call__(self, w: np.ndarray) -> np.ndarray:
        """By perturbation, so that a small w keeps its precision."""
        delta = w * self.unit
        for point in self.cycle.T[..., None]:
            z = point + delta
            delta = delta * sum(z**order * point ** (self.power - 1 - order) for order in range(self.power))
        return delta / self.unit


@dataclass(frozen=True)
class FatouCoordinate:
    """Phi = b log(1 + S) + kappa log w + H."""

    b: np.ndarray
    kappa: np.ndarray
    satellite: np.ndarray  # the coefficients of w S in 1 / w, highest first
    smooth: np.ndarray  # and those of H in w

    @property
    def petals(self) -> int:
        return self.satellite.shape[1]

    @property
    def bend(self) -> complex:
        """Phi is nearly a multiple of (w e^(-bend w))^-petals."""
        return complex(self.satellite[0, 1] / self.satellite[0, 0]) / self.petals if self.petals > 1 else 0j

    def __call__(self, log_w: np.ndarray) -> np.ndarray:
        return self.single_valued(np.exp(log_w)) + self.kappa * log_w

    def single_valued(self, w: np.ndarray) -> np.ndarray:
        """All but the term in log w."""
        return self.b * _log1p(_horner(self.satellite, 1 / w) / w) + _horner(self.smooth, w)

    def fitted(self, step: ReturnMap, radius: float) -> Self:
        """With the H that fits best on the circle |w| = radius. Its constant term is 0."""
        orders = np.arange(TERMS_A_PETAL * self.petals, 0, -1)
        w = circle(2 * orders.size) * np.full_like(self.b, radius)
        after, bare = step(w), replace(self, smooth=np.zeros_like(self.b))
        gains = (after[..., None] / radius) ** orders - (w[..., None] / radius) ** orders
        terms = [np.linalg.lstsq(*each, rcond=None)[0] for each in zip(gains, bare.shortfall(step, w), strict=True)]
        return replace(self, smooth=np.pad(terms / radius**orders, ((0, 0), (0, 1))))

    def shortfall(self, step: ReturnMap, w: np.ndarray) -> np.ndarray:
        """By how much it fails to gain its share of 1 in one period of the parent."""
        after = step(w)
        gain = self.single_valued(after) - self.single_valued(w) + self.kappa * np.log(after / (w * step.rotation))
        return 1 / self.petals - gain

    def twist(self, w: np.ndarray, spin: int) -> np.ndarray:
        """The angle from the middle of the nearest petal of w's own kind, incoming or outgoing, times `petals`."""
        middle = 1j * spin * np.sign(self.single_valued(w).real)
        return np.angle((w * np.exp(-self.bend * w)) ** self.petals / middle)

    def inverse(self, time: np.ndarray, log_w: complex) -> np.ndarray:
        """log w, by Newton's method from a guess."""
        found = np.full((self.b.size, time.size), log_w)
        for _ in range(NEWTON_ROUNDS):
            value = self(found)
            step = (time - value) * NUDGE / (self(found + NUDGE) - value)
            found += step / np.maximum(1, 2 * self.petals * np.abs(step))
        return found


def circle(count: int) -> np.ndarray:
    return np.exp(1j * math.tau / count * np.arange(count))


def _horner(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    total = np.zeros_like(x)
    for column in coefficients.T[..., None]:
        total = total * x + column
    return total


def _log1p(z: np.ndarray) -> np.ndarray:
    """numpy's own loses a small complex number's precision."""
    return np.log1p(z.real * (2 + z.real) + z.imag**2) / 2 + 1j * np.arctan2(z.imag, 1 + z.real)
