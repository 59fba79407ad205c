"""Exact decimal numbers of any length: reading them, and arithmetic that sets its own precision."""

import decimal
import math
import reprlib
from contextlib import suppress
from decimal import Decimal
from numbers import Real

from fractalview.errors import SceneError

MOST_DIGITS = 1_000_000


def digits(count: int) -> decimal.Context:
    """Arithmetic to `count` digits. Plain operators round to the calling thread's 28."""
    return decimal.Context(prec=count, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


ROUGH, _LONGEST = digits(20), digits(MOST_DIGITS + 100)


def parse_decimal(text: str, name: str) -> Decimal:
    """Read a number as people type or paste it: long ones come broken over lines."""
    with suppress(decimal.InvalidOperation):
        if (number := Decimal("".join(text.split()).replace("\N{MINUS SIGN}", "-"))).is_finite():
            return number
    hint = " (the decimal mark is a point)" if "," in text else ""
    raise SceneError(f"{name} must be a number, not {reprlib.repr(text)}{hint}")


def exact(number: Decimal | str | float, name: str) -> Decimal:
    """So that scripts can give text or plain numbers."""
    return number if isinstance(number, Decimal) else parse_decimal(str(number), name)


def parse_whole(text: str, name: str) -> int:
    """Read a whole number, which may be written as 1e9."""
    number = parse_decimal(text, name)
    if number.adjusted() > 18 or number != number.to_integral_value():
        raise SceneError(f"{name} must be a whole number below 1e19, not {reprlib.repr(text)}")
    return int(number)


def require_within(number: object, name: str, lowest: str, highest: str) -> None:
    if not isinstance(number, Decimal | Real):
        raise SceneError(f"{name} must be a number, not {reprlib.repr(number)}")
    exact = Decimal(number if isinstance(number, Decimal | int) else float(number))
    if not (exact.is_finite() and Decimal(lowest) <= exact <= Decimal(highest)):
        raise SceneError(f"{name} must be from {lowest} to {highest}, not {exact:.6g}")
    if _LONGEST.create_decimal(exact).compare_total(exact):
        raise SceneError(f"{name} has more than {MOST_DIGITS:,} digits")


def split_binary(number: Decimal) -> tuple[float, int]:
    """Like `math.frexp`, past the range of a float."""
    rough = round(number.adjusted() * math.log2(10))
    mantissa, rest = math.frexp(ROUGH.multiply(number, ROUGH.power(2, -rough)))
    return mantissa, rough + rest
