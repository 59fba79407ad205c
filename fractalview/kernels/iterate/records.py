"""What the host and the iteration kernel agree on: its variants, and the layout of all that it reads."""

import enum
import functools
from dataclasses import dataclass

import numpy as np

from fractalview.formula.recurrence import Recurrence
from fractalview.kernels.accumulators import ACCUMULATORS, Accumulator
from fractalview.kernels.field import FIELD
from fractalview.kernels.iterate.interior import interior_args
from fractalview.kernels.iterate.passage_layout import GATE
from fractalview.kernels.iterate.rounds import ROUND_ARGS
from fractalview.kernels.iterate.table_layout import TABLE_ARRAYS, table_args
from fractalview.lanes import HANDLE, record
from fractalview.scene import Channels

TALLY = np.dtype([("steps", "i8"), ("skipped", "i8")])
PERTURBED_COST = 6  # of a step beside a reference, in plain ones
PASSAGE_COST = 3  # of watching for a passage's gate at every step


class Phase(enum.IntEnum):
    """Where a pixel stands. In the first two it holds delta; afterwards it holds z."""

    SKIPPING = 0
    PERTURBING = 1
    DIRECT = 2
    ESCAPED = 3
    INTERIOR = 4


@dataclass(frozen=True)
class Variant:
    """The choices that are compiled into a kernel."""

    recurrence: Recurrence
    julia: bool
    real: type[np.floating]
    perturbed: bool  # whether pixels follow a reference orbit before they iterate directly
    channels: Channels
    passage: bool = False  # whether direct iteration crosses a slow passage
    minibrots: bool = False  # whether the table has any. Their code takes registers, which slows a GPU's every pixel

    @property
    def accumulators(self) -> list[Accumulator]:
        return [ACCUMULATORS[channel] for channel in self.channels]

    @property
    def directions(self) -> int:
        """How many derivatives z carries. One determines the other where the formula is holomorphic."""
        needed = any(accumulator.needs_derivative for accumulator in self.accumulators)
        return 0 if not needed else 1 if self.recurrence.holomorphic else 2

    @property
    def has_multipliers(self) -> bool:
        """Whether each pixel's cycles have multipliers that are analytic functions of its place."""
        return self.recurrence.holomorphic and not self.julia

    @property
    def gathered_numbers(self) -> int:
        return sum(accumulator.numbers for accumulator in self.accumulators)

    @functools.cached_property
    def step_cost(self) -> int:
        """Beside a plain Mandelbrot step. A perturbed pixel has its budget again on going direct."""
        work = 1 + 2 * self.directions + 2 * self.gathered_numbers
        work *= 1 + PERTURBED_COST * self.perturbed + PASSAGE_COST * self.passage
        return work * (self.recurrence.degree - 1).bit_length()

    @property
    def unchecked_steps(self) -> int:
        return self.recurrence.ending.unchecked_steps(np.finfo(self.real).maxexp)

    @property
    def burst(self) -> int:
        """The plain perturbed steps between tests. In float64 a pixel soon goes on alone, so it is tested often.

        In float32 a higher power of a small z underflows at once, so there every step must be tested.
        """
        return self.unchecked_steps if self.real == np.float64 else 12 if self.recurrence.degree == 2 else 1

    @property
    def complex(self) -> np.dtype:
        return np.result_type(self.real, np.complex64)

    @functools.cached_property
    def pixel(self) -> np.dtype:
        """A pixel that waits for its next round."""
        z, gathered = (self.real, (2 + 2 * self.directions,)), (self.real, (self.gathered_numbers,))
        place = {"column": "i4", "row": "i4", "exponent": "i4", "m": "i4", "phase": "i4"}
        # A cycle may be more passages long than a round is.
        cycle_test = {"checkpoint": self.complex, "crossings": "i4"} if self.passage else {}
        return record(z=z, gathered=gathered, n="i8", **place, **cycle_test)

    @property
    def args(self) -> np.dtype:
        real, complex_ = self.real, self.complex
        return record(
            **ROUND_ARGS,
            # A pixel lies at (column - middle.re) * across + (row - middle.im) * down + shift, times 2^scale.
            middle=complex_,
            across=complex_,
            down=complex_,
            shift=complex_,
            origin=complex_,  # the point of the plane that this is measured from
            seed=complex_,
            **table_args(real),
            **interior_args(real),
            cycle_gap=real,  # the squared distance at which z has come back to itself
            return_gap=real,  # the same for delta, as a share of |delta|^2
            scale="i4",
            tile=("i4", (4,)),  # left, top, right and bottom
            stride="i4",  # a tile counts in these many pixels
            width="i4",
            clears_wanted="i4",  # whether a finished pixel is no longer wanted
            highest="f8",  # the smooth count of a pixel that only just escapes within the limit
            undecided="f8",  # what the field holds for a pixel that reaches the limit
            limit="i8",
            **FIELD,
            wanted=HANDLE,  # if given, an int32 for each pixel that is 0 where it is to be left alone
            tallies=HANDLE,  # if given, a TALLY for each pixel
            table=[(name, HANDLE) for name in TABLE_ARRAYS],
            along_reference=(HANDLE, (len(self.channels),)),  # for each accumulator
            **({"gate": GATE, "passage": HANDLE} if self.passage else {}),
        )
