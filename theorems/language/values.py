"""The exact values of terms and conditions, as sympy objects, and their LaTeX."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import comb
from typing import NamedTuple, TypeAlias, TypeVar

import sympy

from graphs.errors import InputError
from graphs.limits import MAX_POWER_BITS, MAX_SUMMANDS
from theorems.language.terms import (
    And,
    Call,
    Choice,
    Comparison,
    Condition,
    Expression,
    Letter,
    Negative,
    Not,
    Number,
    Operation,
    Operator,
    Or,
    OverLayers,
    Relation,
    Sum,
    Term,
    Truth,
    call,
    product,
    term,
    total,
)

# A letter that ends in _i has a list of values, one for each repeated layer.
Values: TypeAlias = Mapping[str, int | Fraction | Sequence[int]]
Folded = TypeVar("Folded", bound=Expression)

LARGEST_FOLDED = 10**30


class UndefinedError(InputError):
    """The formula has no value here."""


class TooLargeError(InputError):
    """The formula's value is past the limit here."""


class _OverLayers(sympy.Function):  # type: ignore[misc]
    def _latex(self, printer: sympy.printing.latex.LatexPrinter, exp: str | None = None) -> str:
        text = rf"\prod_i \left({printer.doprint(self.args[0])}\right)"
        return rf"\left({text}\right)^{{{exp}}}" if exp else text


class _Log2(sympy.Function):  # type: ignore[misc]
    def _latex(self, printer: sympy.printing.latex.LatexPrinter, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\log_2{power}\left({printer.doprint(self.args[0])}\right)"


def _log2(argument: sympy.Expr) -> sympy.Expr:
    return sympy.log(argument, 2) if argument.is_number else _Log2(argument)


def _binomial_sum(m: sympy.Expr, n: sympy.Expr) -> sympy.Expr:
    if not (m.is_number and n.is_number):
        j = sympy.Symbol("j")
        return sympy.Sum(sympy.binomial(m, j), (j, 0, n))
    if max(m, n) > MAX_SUMMANDS:
        raise TooLargeError(f"binomial_sum takes numbers up to {MAX_SUMMANDS:,}")
    if min(m, n) < 0 or not (m.is_Integer and n.is_Integer):
        return sympy.nan
    return sympy.Integer(sum(comb(int(m), j) for j in range(int(n) + 1)))


def _binomial(m: sympy.Expr, j: sympy.Expr) -> sympy.Expr:
    if not (m.is_number and j.is_number):
        return sympy.binomial(m, j)
    if max(m, j) > MAX_SUMMANDS:
        raise TooLargeError(f"binomial takes numbers up to {MAX_SUMMANDS:,}")
    is_defined = min(m, j) >= 0 and m.is_Integer and j.is_Integer
    return sympy.Integer(comb(int(m), int(j))) if is_defined else sympy.nan


def _power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if base.is_number and exponent.is_number and base not in (0, 1, -1):
        size = max(abs(base.p), base.q) if base.is_Rational else sympy.ceiling(abs(base)) + 1
        if abs(exponent) * int(size).bit_length() > MAX_POWER_BITS:
            raise TooLargeError(f"a power has more than {MAX_POWER_BITS:,} bits")
    return base**exponent


class Function(NamedTuple):
    """A function of the language. With no number of ``arguments``, it takes two or more."""

    evaluate: Callable[..., sympy.Expr]
    arguments: int | None = 1


FUNCTIONS = {
    "relu": Function(lambda x: sympy.Max(x, 0)),
    "abs": Function(sympy.Abs),
    "floor": Function(sympy.floor),
    "ceil": Function(sympy.ceiling),
    "log2": Function(_log2),
    "min": Function(sympy.Min, None),
    "max": Function(sympy.Max, None),
    "binomial": Function(_binomial, 2),
    "binomial_sum": Function(_binomial_sum, 2),
}
_OPERATIONS: dict[Operator, Callable[[sympy.Expr, sympy.Expr], sympy.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: sympy.floor(a / b),
    "%": lambda a, b: sympy.nan if b == 0 else sympy.Mod(a, b),
    "**": _power,
}
_RELATIONS: dict[Relation, tuple[Callable[..., sympy.Basic], Callable[[int, int], bool]]] = {
    "==": (sympy.Eq, operator.eq),
    "!=": (sympy.Ne, operator.ne),
    "<": (sympy.Lt, operator.lt),
    "<=": (sympy.Le, operator.le),
    ">": (sympy.Gt, operator.gt),
    ">=": (sympy.Ge, operator.ge),
}


def each_layer(values: Values) -> list[Values] | None:
    """The values in each repeated layer, if some letter has a list of them."""
    lists = {name: given for name, given in values.items() if isinstance(given, Sequence)}
    rows = zip(*lists.values(), strict=True)
    return [{**values, **dict(zip(lists, row, strict=True))} for row in rows] if lists else None


def value(formula: Term, values: Values) -> sympy.Expr:
    """The exact value of a term. A letter that is not given stays, as a real symbol."""
    match formula:
        case Number(number):
            return sympy.Integer(number)
        case Letter(name):
            return sympy.Rational(values[name]) if name in values else sympy.Symbol(name, real=True)
        case Negative(operand):
            return -value(operand, values)
        case Operation(symbol, left, right):
            result = _OPERATIONS[symbol](value(left, values), value(right, values))
        case Call(function, arguments):
            result = FUNCTIONS[function].evaluate(*(value(each, values) for each in arguments))
        case Choice(then, test, otherwise):
            if (truth := _truth(test, values)) in (sympy.true, sympy.false):
                return value(then if truth else otherwise, values)
            return sympy.Piecewise((value(then, values), truth), (value(otherwise, values), True))
        case OverLayers(factor):
            if (layers := each_layer(values)) is None:
                return _OverLayers(value(factor, values))
            return sympy.Mul(*(value(factor, layer) for layer in layers))
        case Sum():
            result = _sum(formula, values)
    if result.is_Rational:
        return result
    if result.has(sympy.nan, sympy.zoo) or (result.is_number and not result.is_real):
        raise UndefinedError(f"{formula} has no value")
    return result


def _sum(formula: Sum, values: Values) -> sympy.Expr:
    low, high = value(formula.low, values), value(formula.high, values)
    if not (low.is_number and high.is_number):
        outer = {name: given for name, given in values.items() if name != formula.index}
        index = sympy.Symbol(formula.index, real=True)
        return sympy.Sum(value(formula.summand, outer), (index, low, high))
    if not (low.is_Integer and high.is_Integer):
        return sympy.nan
    if high - low >= MAX_SUMMANDS:
        raise TooLargeError(f"a sum has more than {MAX_SUMMANDS:,} terms")
    rows = ({**values, formula.index: index} for index in range(low, high + 1))
    return sympy.Add(*(value(formula.summand, row) for row in rows))


def _compared(left: sympy.Expr, relation: Relation, right: sympy.Expr) -> sympy.Basic:
    """Rationals are compared by Python, which is far quicker than sympy's relations."""
    symbolic, plain = _RELATIONS[relation]
    if left.is_Rational and right.is_Rational:
        return sympy.true if plain(left.p * right.q, right.p * left.q) else sympy.false
    return symbolic(left, right)


def _all(parts: list[sympy.Basic]) -> sympy.Basic:
    left = [part for part in parts if part is not sympy.true]
    return sympy.And(*left) if left[1:] else left[0] if left else sympy.true


def _truth(condition: Condition, values: Values) -> sympy.Basic:
    match condition:
        case Truth(truth):
            return sympy.true if truth else sympy.false
        case Not(operand):
            return sympy.Not(_truth(operand, values))
        case Comparison(sides, relations):
            numbers = [value(side, values) for side in sides]
            steps = zip(numbers, relations, numbers[1:], strict=False)
            return _all([_compared(a, relation, b) for a, relation, b in steps])
        case And(parts) | Or(parts):
            is_and = isinstance(condition, And)
            settling = sympy.false if is_and else sympy.true
            results = []
            for part in parts:
                results.append(_truth(part, values))
                if results[-1] == settling:
                    return settling  # what follows need not have a value
            return _all(results) if is_and else sympy.Or(*results)
    raise TypeError(f"{condition!r} is no condition")


def truth(condition: Condition, values: Values) -> sympy.Basic:
    """The value of a condition. With lists for letters, that it holds in each repeated layer."""
    return _all([_truth(condition, layer) for layer in each_layer(values) or [values]])


def holds(condition: Condition, values: Values) -> bool:
    """Whether the condition is seen to be true. It is not where it has no value."""
    with suppress(UndefinedError, TooLargeError):
        return bool(truth(condition, values) == sympy.true)
    return False


def folded(expression: Folded) -> Folded:
    """The expression with a number for each part that has no letters and a short rational value."""

    def number(part: Expression) -> Term | None:
        if isinstance(part, Term) and not part.letters():
            with suppress(UndefinedError, TooLargeError):
                found = value(part, {})
                if found.is_Rational and max(abs(found.p), found.q) < LARGEST_FOLDED:
                    return from_sympy(found)
        return None

    return expression.rewritten(number)


def to_sympy(expression: Expression) -> sympy.Basic:
    """A term or a condition, with a real symbol for each letter."""
    if isinstance(expression, Condition):
        return truth(expression, {})
    assert isinstance(expression, Term)
    return value(expression, {})


def from_sympy(expression: sympy.Expr | int) -> Term:
    """The term of a sympy expression that is made of rationals, symbols and arithmetic."""
    expression = sympy.S(expression)
    if expression.is_Rational:
        return term(Fraction(expression.p, expression.q))
    if expression.is_Symbol:
        return Letter(expression.name)
    numerator, denominator = sympy.fraction(expression)
    if denominator != 1:
        return from_sympy(numerator) / from_sympy(denominator)
    parts = [from_sympy(argument) for argument in expression.args]
    names = {sympy.Abs: "abs", sympy.floor: "floor", sympy.ceiling: "ceil", _Log2: "log2"}
    names |= {sympy.Min: "min", sympy.Max: "max"}
    match expression.func:
        case sympy.Add:
            return total(parts)
        case sympy.Mul:
            return product(parts)
        case sympy.Pow:
            return parts[0] ** parts[1]
        case sympy.Mod:
            return parts[0] % parts[1]
        case function if function in names:
            return call(names[function], *parts)
    raise InputError(f"{expression} is no formula of the language")


def latex(expression: Expression) -> str:
    """A term or a condition in LaTeX."""
    return str(sympy.latex(to_sympy(expression)))


def values_text(values: Values) -> str:
    """Such as ``$k = 4$, $w = 2$``."""
    return ", ".join(f"${latex(Letter(name))} = {given}$" for name, given in values.items())
