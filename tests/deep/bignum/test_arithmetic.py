from decimal import Decimal

import gmpy2
import numpy as np
import pytest
from gmpy2 import mpc, mpfr
from trees import TREES

from fractalview.deep.bignum.arithmetic import Arithmetic, workspace_for
from fractalview.deep.bignum.digits import Format
from fractalview.deep.bignum.evaluation import C_REGISTER, FIRST_SPARE, Z_REGISTER, Evaluation, spares_needed
from fractalview.formula.expression import C, Z
from fractalview.lanes import Array
from fractalview.lanes.emitters.serial import WIDTH
from fractalview.lanes.routines import routine

SQUARE, PRODUCT = (Z**2 + C, lambda z, c: z * z + c), (Z * C, lambda z, c: z * c)


@routine(np.ndarray, np.ndarray, np.ndarray, int, int, float)
def step(variant, registers, room, roots, digit_bits, length, bits):
    tree, transforms = variant
    arithmetic = Arithmetic.of(transforms, digit_bits, length, room, roots).to_bits(bits)
    evaluation = Evaluation(arithmetic, Array(registers, np.float64), lambda *_: None)
    evaluation.store(evaluation.register(Z_REGISTER), tree)


def worst_error(tree, function, format_, z, c, bits, steps=1):
    """In units of 2^-bits, relative to a result above 1."""
    registers, errors = format_.zeros(FIRST_SPARE + spares_needed(tree)), []
    format_.write(registers[Z_REGISTER], z)
    format_.write(registers[C_REGISTER], c)
    for _ in range(steps):
        z = function(z, c)
        step((tree, format_.transforms), registers, *workspace_for(format_), format_.digit_bits, format_.length, bits)
        errors.append(abs(format_.read(registers[Z_REGISTER]) - z) / max(1, abs(z)) * mpfr(2) ** bits)
    return max(errors)


@pytest.mark.parametrize(("name", "bits"), [*((name, 256) for name in TREES), ("burning-ship 5", 5000)])
def test_a_step_is_the_formula(name, bits):
    format_ = Format.holding(bits)
    with format_.context():
        z, c = (format_.parse(tuple(map(Decimal, point))) for point in [("-0.61", "0.37"), ("0.13", "-0.29")])
        assert worst_error(*TREES[name], format_, z, c, bits, steps=3) < 2**8


@pytest.mark.parametrize("operation", [SQUARE, PRODUCT])
def test_products_are_right_at_every_length(operation):
    format_, state = Format.holding(30_000), gmpy2.random_state(1)
    with format_.context():
        z, c = (3 * gmpy2.mpc_random(state) - mpc(1, 2) for _ in "zc")
        assert max(worst_error(*operation, format_, z, c, bits) for bits in range(0, 30_000, 131)) < 1


@pytest.mark.parametrize("bits", [3400, 3700, 14_000, 54_000, 208_000, 780_000])
@pytest.mark.parametrize("alternating", [False, True])
def test_the_largest_digits_leave_a_product_exact(bits, alternating):
    """These lengths are the last before the digits shrink. Equal digits make every term add the same way."""
    format_ = Format.holding(bits)
    with format_.context():
        base = mpfr(2) ** format_.digit_bits
        part = (base / 2 - 1) / (base + 1 if alternating else base - 1)
        assert worst_error(*SQUARE, format_, mpc(part, part), mpc(0), bits) < 4


@pytest.mark.parametrize("bits", [256, 5000])
def test_the_step_that_escapes_is_right_as_a_float(bits):
    format_ = Format.holding(bits)
    registers = format_.zeros(FIRST_SPARE + spares_needed(tree := Z**16 + C))
    format_.write(registers[Z_REGISTER], mpc(z := 190 / 3 - 20j / 7))
    step((tree, format_.transforms), registers, *workspace_for(format_), format_.digit_bits, format_.length, bits)
    parts = registers[Z_REGISTER][:, WIDTH:][:, :8] @ 2.0 ** (-format_.digit_bits * np.arange(8))
    assert complex(*parts) == pytest.approx(z**16, rel=1e-13)
