"""Big complex numbers: the address of a register for the real part, with the imaginary part in the next.

A result may be the first operand.
"""

from numba.extending import register_jitable

from fractalview.deep import gmp

IMAGINARY = gmp.FLOAT_BYTES


@register_jitable
def add(result: int, a: int, b: int) -> None:
    gmp.add(result, a, b)
    gmp.add(result + IMAGINARY, a + IMAGINARY, b + IMAGINARY)


@register_jitable
def square(result: int, a: int, scratch: int) -> None:
    gmp.add(scratch, a, a + IMAGINARY)
    gmp.subtract(scratch + IMAGINARY, a, a + IMAGINARY)
    gmp.multiply(result + IMAGINARY, a, a + IMAGINARY)
    gmp.add(result + IMAGINARY, result + IMAGINARY, result + IMAGINARY)
    gmp.multiply(result, scratch, scratch + IMAGINARY)


@register_jitable
def multiply(result: int, a: int, b: int, scratch: int) -> None:
    gmp.multiply(scratch, a + IMAGINARY, b + IMAGINARY)
    gmp.multiply(scratch + IMAGINARY, a, b + IMAGINARY)
    gmp.multiply(result, a, b)
    gmp.subtract(result, result, scratch)
    gmp.multiply(result + IMAGINARY, a + IMAGINARY, b)
    gmp.add(result + IMAGINARY, result + IMAGINARY, scratch + IMAGINARY)
