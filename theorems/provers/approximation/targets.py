"""The functions that networks are held against, and the exact distance to one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple, get_args

import sympy

from graphs.convert import Graph
from graphs.errors import InputError, located, shown
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.limits import check_limit
from graphs.operations import as_function, exact_interval
from graphs.rationals import parse_domain
from theorems.language.piecewise import formula_network
from theorems.language.reading import formula
from theorems.language.statements import Norm
from theorems.language.terms import Term
from theorems.language.values import to_sympy

MAX_DEGREE = 20
X = sympy.Symbol("x", real=True)

Ends = str | Sequence[object]
Span = tuple[Fraction, Fraction]


def fraction(number: object) -> Fraction:
    """A rational of gmpy2's or of sympy's as one of Python's."""
    return Fraction(str(number))


def bounded_interval(on: Ends) -> Span:
    """The interval that a user gave, which must have two ends."""
    low, high = parse_domain(on) if isinstance(on, str) else exact_interval(on)
    if low is None or high is None or low == high:
        raise InputError("an error is measured on a bounded interval, such as on=(0, 1)")
    return fraction(low), fraction(high)


def read_norm(given: object) -> Norm:
    """One of sup, l1 and l2, in any letter case."""
    norms: tuple[Norm, ...] = get_args(Norm)
    if norm := next((norm for norm in norms if norm == str(given).strip().lower()), None):
        return norm
    raise InputError(f"the norm {shown(given)} is none of {', '.join(norms)}")


def _piecewise_linear(part: Term) -> PiecewiseLinear:
    """The function of a formula in x that is no curved polynomial."""
    with located("the target is neither a rational polynomial nor piecewise linear"):
        return output_function(formula_network(part, 1))


class Stretch(NamedTuple):
    """From ``low`` to ``high``, a function is this ``polynomial``."""

    low: sympy.Rational
    high: sympy.Rational
    polynomial: sympy.Poly


@dataclass(frozen=True)
class Target:
    """A ``formula`` in x, on an interval: a curved polynomial, or else piecewise linear."""

    formula: Term
    on: Span

    @classmethod
    def read(cls, given: object, on: Ends) -> Target:
        """The target that a user gave. Any other formula is refused."""
        target = cls(formula(given), bounded_interval(on))
        if stray := target.formula.letters() - {"x"}:
            raise InputError(f"the target is a formula in x, and has the letter {min(stray)}")
        if target.polynomial is None:
            _piecewise_linear(target.formula)
        return target

    @cached_property
    def polynomial(self) -> sympy.Poly | None:
        """The target as a polynomial, if it is one of degree 2 or more."""
        expression = to_sympy(self.formula)
        if not expression.is_polynomial(X):
            return None
        powers = (each.exp for each in expression.atoms(sympy.Pow) if each.has(X))
        check_limit(int(max(powers, default=0)), MAX_DEGREE, "as an exponent of a target")
        expanded = sympy.Poly(expression, X)
        check_limit(max(expanded.degree(), 0), MAX_DEGREE, "as the degree of a target")
        is_rational = all(each.is_Rational for each in expanded.coeffs())
        return expanded if expanded.degree() >= 2 and is_rational else None

    @cached_property
    def polyline(self) -> PiecewiseLinear:
        """The target on the whole line, where it is known to be piecewise linear."""
        return _piecewise_linear(self.formula)

    def stays_inside(self) -> bool:
        """Whether a piecewise-linear target maps its interval into itself."""
        low, high = map(fraction, self.polyline.restrict(*self.on).image())
        return self.on[0] <= low and high <= self.on[1]

    def iterated(self, times: int, most_pieces: int) -> PiecewiseLinear | None:
        """A piecewise-linear target applied so many times, unless that has too many pieces."""
        function = PiecewiseLinear.affine(1, 0, self.on)
        for _ in range(times):
            if (function := self.polyline.compose(function)).pieces > most_pieces:
                return None
        return function

    def gaps(self, function: PiecewiseLinear) -> list[Stretch]:
        """The target less the function, from left to right."""
        curved = self.polynomial or sympy.Poly(0, X)
        lines = (function if self.polynomial else function - self.polyline).restrict(*self.on)
        numbers = ([sympy.Rational(str(each)) for each in piece] for piece in lines)
        return [Stretch(a, b, curved - sympy.Poly(c * X + d, X)) for a, b, c, d in numbers]


def turning_points(polynomial: sympy.Poly, low: sympy.Expr, high: sympy.Expr) -> list[sympy.Expr]:
    """The two ends, and the real zeros of a polynomial that lie between them, in order."""
    zeros = [] if polynomial.is_zero else dict.fromkeys(polynomial.real_roots())
    return [low, *(zero for zero in zeros if low < zero < high), high]


def size_of(gaps: list[Stretch], norm: Norm) -> sympy.Expr:
    """The exact norm of a function that is a polynomial on each stretch."""
    sizes = []
    for low, high, polynomial in gaps:
        if norm == "sup":
            places = turning_points(polynomial.diff(), low, high)
            sizes += [abs(polynomial.as_expr().subs(X, place).expand()) for place in places]
        else:
            places = turning_points(polynomial, low, high) if norm == "l1" else [low, high]
            area = (polynomial if norm == "l1" else polynomial**2).integrate().as_expr()
            rises = (area.subs(X, b) - area.subs(X, a) for a, b in pairwise(places))
            sizes += [abs(rise.expand()) for rise in rises]
    if norm == "sup":
        return reduce(lambda a, b: a if (a - b).is_nonnegative else sympy.Max(a, b), sizes)
    return sympy.Add(*sizes) if norm == "l1" else sympy.sqrt(sympy.Add(*sizes))


def distance(network: Graph, target: str, *, on: Ends = (0, 1), norm: str = "sup") -> sympy.Expr:
    """The exact distance from a network of one input to a polynomial or piecewise-linear formula.

    ``norm`` is sup, l1 or l2. The result is a sympy number, and may be irrational.

    >>> from theorems import square_network
    >>> [distance(square_network(2), "x**2", norm=norm) for norm in ("sup", "l1", "l2")]
    [1/64, 1/96, sqrt(30)/480]
    """
    read, chosen = Target.read(target, on), read_norm(norm)
    return size_of(read.gaps(as_function(network, on=read.on)), chosen)
