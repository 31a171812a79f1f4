"""The exact value of a formula."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from types import MappingProxyType

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import (
    And,
    Call,
    Choice,
    Compare,
    Condition,
    Letter,
    Negation,
    Number,
    Or,
    Sum,
    Term,
)

MAX_BITS = 1_000_000
MAX_SUMMANDS = 1000

Point = Mapping[str, Fraction]
NOWHERE: Point = MappingProxyType({})


class Undefined(Invalid):
    """The formula has no value here, as 1 / 0 has none."""


class Inexact(Invalid):
    """The formula has a value, but it is irrational or too large to write down."""


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if (base == 0 and exponent < 0) or (base < 0 and exponent.denominator > 1):
        raise Undefined(f"({base})**({exponent}) has no value")
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if exponent.denominator > 1 or bits * abs(exponent) > MAX_BITS:
        raise Inexact("a power is irrational or too large")
    return base**exponent.numerator


def _log2(number: Fraction) -> int:
    if number <= 0:
        raise Undefined(f"log2({number}) has no value")
    exponent = number.numerator.bit_length() - number.denominator.bit_length()
    if Fraction(2) ** exponent != number:
        raise Inexact("a logarithm is irrational")
    return exponent


def _binomial_sum(m: Fraction, n: Fraction) -> int:
    """C(m, 0) + ... + C(m, n), with m and n rounded down."""
    if min(m, n) < 0:
        raise Undefined(f"binomial_sum({m}, {n}) has no value")
    if min(m, n) > MAX_SUMMANDS or m > 10**9:
        raise Inexact("a sum of binomials is too large")
    return sum(math.comb(int(m), j) for j in range(int(min(m, n)) + 1))


def _binomial(m: Fraction, j: Fraction) -> int:
    """C(m, j), with m and j rounded down."""
    return _binomial_sum(m, j) - (_binomial_sum(m, j - 1) if j >= 1 else 0)


OPERATIONS: dict[str, Callable[..., Fraction | int]] = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "-": operator.sub,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
    "negative": operator.neg,
    "relu": lambda number: max(number, 0),
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
    "log2": _log2,
    "binomial": _binomial,
    "binomial_sum": _binomial_sum,
}
RELATIONS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def value(term: Term, point: Point = NOWHERE) -> Fraction:
    """The value of a term where its letters have those of the point."""
    match term:
        case Number(number):
            return number
        case Letter(name):
            require(name in point, f"the letter {name} has no value")
            return point[name]
        case Choice(test, then, otherwise):
            return value(then if holds(test, point) else otherwise, point)
        case Sum(summand, index, low, high):
            first, last = math.ceil(value(low, point)), math.floor(value(high, point))
            if last - first > MAX_SUMMANDS:
                raise Inexact("a sum has too many terms")
            points = ({**point, index: Fraction(j)} for j in range(first, last + 1))
            return sum((value(summand, each) for each in points), Fraction(0))
        case Call(function, arguments) if function in OPERATIONS:
            try:
                return Fraction(OPERATIONS[function](*(value(each, point) for each in arguments)))
            except ZeroDivisionError:
                raise Undefined("a formula divides by zero") from None
    raise Invalid("a formula has no value until its layers or its network are known")


def holds(condition: Condition, point: Point = NOWHERE) -> bool:
    """Whether a condition holds where its letters have the values of the point."""
    match condition:
        case Compare(relation, left, right):
            return RELATIONS[relation](value(left, point), value(right, point))
        case And(parts):
            return all(holds(part, point) for part in parts)
        case Or(parts):
            return any(holds(part, point) for part in parts)
        case Negation(part):
            return not holds(part, point)
    raise NotImplementedError(condition)


def constant(term: Term) -> Fraction | None:
    """The value of a term, if it has an exact one that depends on no letter."""
    try:
        return value(term)
    except Invalid:
        return None


def folded(term: Term) -> Term:
    """The term, written as a number if it is one."""
    number = constant(term)
    return term if number is None else Number(number)


def whole(term: Term) -> int:
    """The value of a term without letters, which must be a whole number."""
    number = value(term)
    require(number.denominator == 1, f"{number} is not a whole number")
    return number.numerator
