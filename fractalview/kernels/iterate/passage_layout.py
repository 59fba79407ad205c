"""A slow passage as the iteration kernel reads it. docs/interior.md defines the symbols."""

import enum

from fractalview.lanes import record

EXIT_TERMS = 20


class Row(enum.IntEnum):
    """Of a table in which each row is a polynomial in u. Every polynomial has its highest term first."""

    PARENT = 0  # the cycle's point, alpha
    SATELLITE_RESIDUE = 1  # b
    RESIDUE = 2  # kappa
    PERIOD = 3  # T, less its `whole_period`
    PARENT_PERIOD = 4  # T' - T
    EXIT = 5  # the coefficients of Psi, in time over the exit's radius
    SERIES = EXIT + EXIT_TERMS  # those of w S, in 1 / w, and then those of H, in w


GATE = record(
    centre="c16",
    per_radius="c16",  # w is z - alpha, times this
    bend="c16",  # the petals curve: one lies along arg w - Im(bend w) = constant
    exit_time="c16",
    norm="f8",  # of z less the centre, at the gate's edge
    height="f8",  # the most |Im time| at which an orbit takes the exit
    per_exit_radius="f8",
    whole_period="f8",
    parent_period="f8",  # in steps
    spin="f8",  # 1 if orbits go anticlockwise round the satellite, or else -1
    turning="f8",  # the parent's periods that move an orbit back by one petal
    return_gap="f8",  # the squared difference at which an exit time has come back to itself
    leaving_steps="i4",  # after which an orbit that has left by the exit is clear of the gate
    petals="i4",
    terms="i4",  # in a row
    smooth_terms="i4",  # of H
)
