"""Formulas and conditions as frozen values.

Python's operators build them: ``(w + 1) ** k`` is a term, and ``(w >= 2) & (k < 5)`` a condition.
``==`` compares two terms as values of Python, so an equation is written ``w.equals(2)``.
``str`` gives the one spelling that certificates use.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import reduce
from typing import Literal, NoReturn, Self, TypeAlias

Operator: TypeAlias = Literal["+", "-", "*", "/", "//", "%", "**"]
Relation: TypeAlias = Literal["==", "!=", "<", "<=", ">", ">="]
Numeric: TypeAlias = "Term | int | Fraction"

OPERATOR_SYNTAX: dict[Operator, type[ast.operator]] = {
    "+": ast.Add,
    "-": ast.Sub,
    "*": ast.Mult,
    "/": ast.Div,
    "//": ast.FloorDiv,
    "%": ast.Mod,
    "**": ast.Pow,
}
RELATION_SYNTAX: dict[Relation, type[ast.cmpop]] = {
    "==": ast.Eq,
    "!=": ast.NotEq,
    "<": ast.Lt,
    "<=": ast.LtE,
    ">": ast.Gt,
    ">=": ast.GtE,
}


@dataclass(frozen=True)
class Expression:
    """A term or a condition."""

    def __str__(self) -> str:
        return ast.unparse(_syntax(self))

    def children(self) -> Iterator[Expression]:
        """The expressions that it is directly made of."""
        for field in fields(self):
            held = getattr(self, field.name)
            members = held if isinstance(held, tuple) else (held,)
            yield from (member for member in members if isinstance(member, Expression))

    def walk(self) -> Iterator[Expression]:
        """Itself, and all that it is made of."""
        yield self
        for child in self.children():
            yield from child.walk()

    def letters(self) -> set[str]:
        """The names of its free letters."""
        return {name for child in self.children() for name in child.letters()}

    def rewritten(self, change: Callable[[Expression], Term | None]) -> Self:
        """The expression with each outermost term replaced for which ``change`` gives another."""

        def visit(held: object) -> object:
            if isinstance(held, tuple):
                return tuple(map(visit, held))
            return held.rewritten(change) if isinstance(held, Expression) else held

        if (changed := change(self)) is not None:
            return changed  # type: ignore[return-value]
        return replace(self, **{f.name: visit(getattr(self, f.name)) for f in fields(self)})

    def at(self, formulas: Mapping[str, Numeric]) -> Self:
        """The expression with these formulas in place of its free letters."""

        def change(part: Expression) -> Term | None:
            match part:
                case Letter(name) if name in formulas:
                    return term(formulas[name])
                case Sum(summand, index, low, high):
                    inner = {name: given for name, given in formulas.items() if name != index}
                    return Sum(summand.at(inner), index, low.at(formulas), high.at(formulas))
            return None

        return self.rewritten(change)


@dataclass(frozen=True)
class Term(Expression):
    """A formula whose value is a number."""

    def __add__(self, other: Numeric) -> Term:
        return _operation("+", self, other)

    def __radd__(self, other: Numeric) -> Term:
        return _operation("+", other, self)

    def __sub__(self, other: Numeric) -> Term:
        return _operation("-", self, other)

    def __rsub__(self, other: Numeric) -> Term:
        return _operation("-", other, self)

    def __mul__(self, other: Numeric) -> Term:
        return _operation("*", self, other)

    def __rmul__(self, other: Numeric) -> Term:
        return _operation("*", other, self)

    def __truediv__(self, other: Numeric) -> Term:
        return _operation("/", self, other)

    def __rtruediv__(self, other: Numeric) -> Term:
        return _operation("/", other, self)

    def __floordiv__(self, other: Numeric) -> Term:
        return _operation("//", self, other)

    def __mod__(self, other: Numeric) -> Term:
        return _operation("%", self, other)

    def __pow__(self, other: Numeric) -> Term:
        return _operation("**", self, other)

    def __rpow__(self, other: Numeric) -> Term:
        return _operation("**", other, self)

    def __neg__(self) -> Term:
        return Negative(self)

    def __abs__(self) -> Term:
        return Call("abs", (self,))

    def __lt__(self, other: Numeric) -> Condition:
        return self.compared("<", other)

    def __le__(self, other: Numeric) -> Condition:
        return self.compared("<=", other)

    def __gt__(self, other: Numeric) -> Condition:
        return self.compared(">", other)

    def __ge__(self, other: Numeric) -> Condition:
        return self.compared(">=", other)

    def equals(self, other: Numeric) -> Condition:
        """The condition that the two have one value."""
        return self.compared("==", other)

    def differs(self, other: Numeric) -> Condition:
        """The condition that the two have different values."""
        return self.compared("!=", other)

    def compared(self, relation: Relation, other: Numeric) -> Condition:
        """The condition that this term stands in the relation to the other."""
        return Comparison((self, term(other)), (relation,))


@dataclass(frozen=True)
class Number(Term):
    """A whole number from 0 up. ``term`` gives any rational."""

    value: int


@dataclass(frozen=True)
class Letter(Term):
    name: str

    def letters(self) -> set[str]:
        return {self.name}


@dataclass(frozen=True)
class Negative(Term):
    operand: Term


@dataclass(frozen=True)
class Operation(Term):
    operator: Operator
    left: Term
    right: Term


@dataclass(frozen=True)
class Call(Term):
    """One of the ``FUNCTIONS`` of ``theorems.language.values``."""

    function: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Choice(Term):
    """``then if test else otherwise``."""

    then: Term
    test: Condition
    otherwise: Term


@dataclass(frozen=True)
class OverLayers(Term):
    """``prod(factor)``: the product over the repeated layers of a family."""

    factor: Term


@dataclass(frozen=True)
class Sum(Term):
    """The sum as the letter ``index`` runs from ``low`` to ``high``, both included."""

    summand: Term
    index: str
    low: Term
    high: Term

    def letters(self) -> set[str]:
        return (self.summand.letters() - {self.index}) | self.low.letters() | self.high.letters()


@dataclass(frozen=True)
class Condition(Expression):
    """A formula that is true or false."""

    def __and__(self, other: Condition) -> Condition:
        return all_of([self, other])

    def __or__(self, other: Condition) -> Condition:
        return any_of([self, other])

    def __invert__(self) -> Condition:
        return Not(self)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"the condition {self} has no truth value by itself: join with & and |")

    def implies(self, other: Condition) -> Condition:
        """The condition that the other holds if this one does."""
        return ~self | other

    def conjuncts(self) -> tuple[Condition, ...]:
        """The conditions that it joins with ``and``."""
        if isinstance(self, And):
            return tuple(inner for part in self.parts for inner in part.conjuncts())
        return () if self == TRUE else (self,)


@dataclass(frozen=True)
class Truth(Condition):
    value: bool


@dataclass(frozen=True)
class Comparison(Condition):
    """A chain such as ``0 <= x < 1``, with one relation between each two sides."""

    sides: tuple[Term, ...]
    relations: tuple[Relation, ...]


@dataclass(frozen=True)
class And(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Or(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Not(Condition):
    operand: Condition


TRUE, FALSE = Truth(True), Truth(False)
ZERO, ONE = Number(0), Number(1)


def term(number: Numeric) -> Term:
    """A term as it is, or a rational number as a term."""
    if isinstance(number, Term):
        return number
    numerator, denominator = int(number.numerator), int(number.denominator)
    whole = Negative(Number(-numerator)) if numerator < 0 else Number(numerator)
    return whole if denominator == 1 else Operation("/", whole, Number(denominator))


def letters_named(names: str) -> tuple[Letter, ...]:
    """A letter for each word, as in ``w, k = letters_named("w k")``."""
    return tuple(map(Letter, names.split()))


def letters_of(*expressions: Expression | None) -> list[str]:
    """The names of the free letters in any of them, sorted."""
    return sorted({name for each in expressions if each is not None for name in each.letters()})


def call(function: str, *arguments: Numeric) -> Term:
    """A function of the language, such as ``call("min", w, 3)``."""
    return Call(function, tuple(map(term, arguments)))


def relu(argument: Numeric) -> Term:
    return call("relu", argument)


def choice(then: Numeric, test: Condition, otherwise: Numeric) -> Term:
    """``then if test else otherwise``."""
    return Choice(term(then), test, term(otherwise))


def product(factors: Iterable[Numeric]) -> Term:
    result: Term = reduce(operator.mul, factors, ONE)
    return result


def total(summands: Iterable[Numeric]) -> Term:
    result: Term = reduce(operator.add, summands, ZERO)
    return result


def all_of(conditions: Iterable[Condition]) -> Condition:
    """The conjunction, flattened and without repeats."""
    parts = tuple(dict.fromkeys(part for each in conditions for part in each.conjuncts()))
    return And(parts) if len(parts) > 1 else parts[0] if parts else TRUE


def any_of(conditions: Iterable[Condition]) -> Condition:
    """The disjunction, flattened."""
    parts = tuple(p for each in conditions for p in (each.parts if type(each) is Or else [each]))
    return Or(parts) if len(parts) > 1 else parts[0] if parts else FALSE


def _operation(symbol: Operator, first: Numeric, second: Numeric) -> Term:
    """The operation, without a neutral element, and worked out on sums and products of numbers."""
    left, right = term(first), term(second)
    match symbol, left, right:
        case "+", Number(a), Number(b):
            return Number(a + b)
        case "-", Number(a), Number(b):
            return term(a - b)
        case "*", Number(a), Number(b):
            return Number(a * b)
        case ("+" | "-", _, Number(0)) | ("*" | "/" | "**", _, Number(1)):
            return left
        case ("+", Number(0), _) | ("*", Number(1), _):
            return right
    return Operation(symbol, left, right)


def _syntax(expression: Expression) -> ast.expr:
    """The expression as a tree of Python's, which knows where parentheses are needed."""
    parts = [_syntax(child) for child in expression.children()]
    match expression:
        case Number(constant) | Truth(constant):
            return ast.Constant(constant)
        case Letter(name):
            return ast.Name(name)
        case Negative():
            return ast.UnaryOp(ast.USub(), parts[0])
        case Operation(symbol):
            return ast.BinOp(parts[0], OPERATOR_SYNTAX[symbol](), parts[1])
        case Call(function):
            return ast.Call(ast.Name(function), parts, [])
        case Choice():
            return ast.IfExp(parts[1], parts[0], parts[2])
        case OverLayers():
            return ast.Call(ast.Name("prod"), parts, [])
        case Sum(index=index):
            return ast.Call(ast.Name("sum"), [parts[0], ast.Name(index), *parts[1:]], [])
        case Comparison(relations=relations):
            return ast.Compare(parts[0], [RELATION_SYNTAX[each]() for each in relations], parts[1:])
        case And():
            return ast.BoolOp(ast.And(), parts)
        case Or():
            return ast.BoolOp(ast.Or(), parts)
        case Not():
            return ast.UnaryOp(ast.Not(), parts[0])
    raise TypeError(f"{expression!r} is no term and no condition")
