"""Exact numbers from text and from Python's number types."""

import math
import numbers
import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

from gmpy2 import mpfr, mpq, mpz

from graphs.errors import InputError, shown
from graphs.limits import MAX_COMPUTED_BITS, MAX_DIGITS, MAX_EXPONENT, check_limit

ZERO = mpq(0)
ONE = mpq(1)

# The ends of a closed interval. None stands for an infinite end.
Interval: TypeAlias = "tuple[mpq | None, mpq | None]"

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")
_SIMPLE_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")  # most weights; gmpy2 reads it exactly
_FRACTION = re.compile(r"([+-]?[0-9]+)\s*/\s*([0-9]+)")


def rational(value: object) -> mpq:
    """The exact value: the text ``"0.1"`` is 1/10, and a float is the rational that it stores."""
    if isinstance(value, str):
        return _parse(value)
    if isinstance(value, mpq):
        return value
    if type(value) is int:
        return mpq(value)
    if isinstance(value, Decimal):
        return _parse(str(value))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return mpq(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        if not math.isfinite(value):
            raise InputError(f"{value} is not a finite number")
        if hasattr(value, "as_integer_ratio"):
            return mpq(*value.as_integer_ratio())
    raise InputError(f"{shown(value)} is not a rational number")


@lru_cache(maxsize=2**14)
def _parse(text: str) -> mpq:
    check_limit(len(text), MAX_DIGITS, "digits in a number")
    if _SIMPLE_DECIMAL.fullmatch(text):
        return mpq(text)
    plain = text.strip().replace("\N{MINUS SIGN}", "-")
    if match := _DECIMAL.fullmatch(plain):
        sign, units, decimals, exponent = match.groups("")
        power = int(exponent or 0)
        if abs(power) > MAX_EXPONENT:
            raise InputError(f"the exponent of {shown(text)} is past the limit of {MAX_EXPONENT:,}")
        digits, shift = mpz(sign + units + decimals, 10), power - len(decimals)
        return mpq(digits * 10**shift) if shift >= 0 else mpq(digits, 10**-shift)
    if match := _FRACTION.fullmatch(plain):
        if int(match[2]) == 0:
            raise InputError(f"{shown(text)} divides by zero")
        return mpq(int(match[1]), int(match[2]))
    raise InputError(f"{shown(text)} is not a finite number such as 3, -0.25, 1e-9 or 7/4")


def whole(value: object, what: str, least: int) -> int:
    """A count, which may be written 2, 2.0 or "2"."""
    with suppress(InputError):
        if (number := rational(value)).denominator == 1 and number >= least:
            return int(number)
    raise InputError(f"{what} must be a whole number from {least} up, not {shown(value)}")


def readable(number: mpq) -> str:
    """The exact text, and after a long one the first decimal digits."""
    return str(number) if len(str(number)) <= 12 else f"{number} (~{mpfr(number):.6g})"


def check_bits(number: mpq) -> int:
    """The length of a computed number in bits, which must be within the limit."""
    bits: int = number.numerator.bit_length() + number.denominator.bit_length()
    check_limit(bits, MAX_COMPUTED_BITS, "bits in a number that the network computes")
    return bits


def room(number: mpq) -> int:
    """How many pieces with short numbers take the memory of one with numbers like this."""
    return 1 + check_bits(number) // 1024


def parse_point(text: str) -> list[mpq]:
    """The coordinates in ``"0.5,-1/3"``."""
    return [rational(part) for part in text.split(",")]


def parse_domain(text: str) -> Interval:
    """The ends in ``"LO:HI"``. An end that is empty, ``-inf`` or ``inf`` is infinite."""
    if text.count(":") != 1:
        raise InputError(f"{shown(text)} is not an interval: write LO:HI, as in -1:1")
    left, right = (part.strip().lower() for part in text.split(":"))
    low = None if left in ("", "-inf") else rational(left)
    high = None if right in ("", "inf", "+inf") else rational(right)
    if low is not None and high is not None and low > high:
        raise InputError(f"the interval {shown(text)} is empty: LO is above HI")
    return low, high


def parse_interval(text: str) -> tuple[mpq, mpq]:
    """The finite ends in ``"LO:HI"``. They may be equal."""
    low, high = parse_domain(text)
    if low is None or high is None:
        raise InputError(f"the interval {shown(text)} needs two finite ends")
    return low, high
