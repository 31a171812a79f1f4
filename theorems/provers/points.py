"""Points at which a condition may fail: the simplest ones in order, and those the solver finds."""

from __future__ import annotations

import operator
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import count, islice

import sympy
import z3

from graphs.errors import InputError
from theorems.language import terms
from theorems.language.statements import Arithmetic
from theorems.language.terms import Expression, Number, Operation, letters_of
from theorems.language.values import UndefinedError, holds, truth, value
from theorems.provers.solver import roundings, solve

Point = dict[str, Fraction]

MAX_MISSES = 2_000  # values of one letter that its own conditions may reject
LARGEST_EXPONENT = 16  # that is written out for the solver
BOXES = (8, 100, None)  # bounds on the letters, so that the solver's first answer is a small one


def fails(claim: Arithmetic, point: Point) -> bool:
    """Whether the claim covers the point, and is false or has no value there."""
    try:
        return holds(claim.where, point) and truth(claim.holds, point) == sympy.false
    except InputError as error:
        return isinstance(error, UndefinedError)


def shrunk(claim: Arithmetic, point: Point) -> Point:
    """A failing point with each whole value moved towards 0, by bisection."""
    for letter in sorted(point.keys() - set(claim.reals)):
        near = Fraction(0)
        while abs(point[letter] - near) > 1:
            trial = {**point, letter: Fraction((point[letter] + near) // 2)}
            if fails(claim, trial):
                point = trial
            else:
                near = trial[letter]
    return point


def simplest_points(claim: Arithmetic) -> Iterator[Point]:
    """Points from the simplest up: by the sum of each value's place in its letter's order."""
    letters = letters_of(claim.holds, claim.where)
    sources = [_candidates(claim, letter) for letter in letters]
    columns: list[list[Fraction]] = [[] for _ in letters]
    for total in count():
        for column, source in zip(columns, sources, strict=True):
            column.extend(islice(source, 1))
        if not all(columns) or total > sum(len(column) - 1 for column in columns):
            return
        for values in _with_places_summing_to(total, columns):
            yield dict(zip(letters, values, strict=True))


def _candidates(claim: Arithmetic, letter: str) -> Iterator[Fraction]:
    """The letter's values that pass those parts of ``where`` in which it stands alone."""
    own = terms.all_of(part for part in claim.where.conjuncts() if part.letters() == {letter})
    misses = 0
    for number in _simplest_first(_constants(claim), real=letter in claim.reals):
        if holds(own, {letter: number}):
            yield number
        elif (misses := misses + 1) > MAX_MISSES:
            return


def _constants(claim: Arithmetic) -> list[Fraction]:
    """The rational values of the claim's parts without letters. It may turn at these."""
    found = set()
    for part in (*claim.holds.walk(), *claim.where.walk()):
        if isinstance(part, Number | Operation) and not part.letters():
            with suppress(InputError):
                if (number := value(part, {})).is_Rational:
                    found.add(abs(Fraction(number.p, number.q)))
    return sorted(found)


def _simplest_first(constants: list[Fraction], *, real: bool) -> Iterator[Fraction]:
    """Numbers by their height, of both signs. After the first few, also those near constants."""
    seen = set()
    for height in count():
        sizes = [Fraction(height)]
        if real:
            sizes += [Fraction(part, height) for part in range(1, height)]
            sizes += [Fraction(height, part) for part in range(2, height)]
        if height >= (4 if real else 32):
            step = Fraction(1, 2**height) if real and height < 64 else height % 32
            sizes += [constant + sign * step for constant in constants for sign in (-1, 1)]
            sizes += constants
        for number in (sign * size for size in sizes for sign in (1, -1)):
            if number not in seen and (real or number.denominator == 1):
                seen.add(number)
                yield number


def _with_places_summing_to(total: int, columns: list[list[Fraction]]) -> Iterator[list[Fraction]]:
    """One value of each column, in every way that their places add up to the total."""
    if not columns:
        yield []
        return
    first, *rest = columns
    least = max(0, total - sum(len(column) - 1 for column in rest))
    for place in range(least, min(total + 1, len(first))):
        for others in _with_places_summing_to(total - place, rest):
            yield [first[place], *others]


class _NotPolynomialError(Exception):
    """The solver has no term for a part of the claim."""


def solved_points(claim: Arithmetic, seconds: float) -> Iterator[Point]:
    """Points at which the solver finds the claim false: small whole ones first, then any."""
    letters, deadline = letters_of(claim.holds, claim.where), time.monotonic() + seconds
    attempts = [(box, ()) for box in BOXES[:-1]] + [(box, claim.reals) for box in BOXES[1:]]
    for done, (box, reals) in enumerate(attempts):
        unknowns = {
            name: z3.Real(f"x{place}") if name in reals else z3.ToReal(z3.Int(f"x{place}"))
            for place, name in enumerate(letters)
        }
        solver = z3.Solver()
        try:
            solver.add(_to_z3(claim.where & ~claim.holds, unknowns))
        except _NotPolynomialError:
            return
        solver.add([z3.Abs(unknown) <= (box or z3.Abs(unknown)) for unknown in unknowns.values()])
        share = (deadline - time.monotonic()) / (len(attempts) - done)
        names = [f"x{place}" for place in range(len(letters))]
        if letters and share > 0 and (found := solve(solver.sexpr(), share, names).values):
            for rounded in roundings(found):
                numbers = (Fraction(str(rounded[name])) for name in names)
                yield dict(zip(letters, numbers, strict=True))


def _floor(number: z3.ArithRef) -> z3.ArithRef:
    return z3.ToReal(z3.ToInt(number))


_Z3: dict[str, Callable[..., z3.ExprRef]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: _floor(a / b),
    "%": lambda a, b: a - b * _floor(a / b),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "relu": lambda a: z3.If(a > 0, a, 0),
    "abs": z3.Abs,
    "floor": _floor,
    "ceil": lambda a: -_floor(-a),
    "min": lambda *numbers: reduce(lambda a, b: z3.If(a < b, a, b), numbers),
    "max": lambda *numbers: reduce(lambda a, b: z3.If(a > b, a, b), numbers),
}


def _to_z3(expression: Expression, unknowns: Mapping[str, z3.ArithRef]) -> z3.ExprRef:
    parts = [_to_z3(child, unknowns) for child in expression.children()]
    match expression:
        case Number(number):
            return z3.RealVal(number)
        case terms.Letter(name) if name in unknowns:
            return unknowns[name]
        case terms.Negative():
            return -parts[0]
        case Operation("**", _, Number(exponent)) if exponent <= LARGEST_EXPONENT:
            return z3.Product([z3.RealVal(1), *[parts[0]] * exponent])
        case Operation(name) | terms.Call(name) if name in _Z3:
            return _Z3[name](*parts)
        case terms.Choice():
            return z3.If(parts[1], parts[0], parts[2])
        case terms.Truth(constant):
            return z3.BoolVal(constant)
        case terms.Comparison(relations=relations):
            steps = zip(parts, relations, parts[1:], strict=False)
            return z3.And([_Z3[relation](a, b) for a, relation, b in steps])
        case terms.And():
            return z3.And(parts)
        case terms.Or():
            return z3.Or(parts)
        case terms.Not():
            return z3.Not(parts[0])
    raise _NotPolynomialError
