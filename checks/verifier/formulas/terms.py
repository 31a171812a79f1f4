"""Terms and conditions as frozen values. Python's operators build them.

``==`` tells whether two are written alike. The condition that two terms are equal is ``equals``.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace
from fractions import Fraction
from typing import NoReturn, TypeVar, cast

from checks.verifier.errors import require

T = TypeVar("T")


def _operation(name: str) -> Callable[[Term, Term | Fraction | int], Term]:
    return lambda left, right: call(name, left, right)


def _comparison(relation: str) -> Callable[[Term, Term | Fraction | int], Condition]:
    return lambda left, right: Compare(relation, left, term(right))


class Term:
    """A formula whose value is a real number."""

    __add__ = _operation("+")
    __sub__ = _operation("-")
    __mul__ = _operation("*")
    __truediv__ = _operation("/")
    __floordiv__ = _operation("//")
    __mod__ = _operation("%")
    __pow__ = _operation("**")
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")
    equals = _comparison("==")
    differs = _comparison("!=")

    def __neg__(self) -> Term:
        return call("negative", self)


class Condition:
    """A formula that is true or false. It is read from the left, and only as far as needed."""

    def __and__(self, other: Condition) -> Condition:
        return all_of(self, other)

    def __or__(self, other: Condition) -> Condition:
        return Or((self, other))

    def __invert__(self) -> Condition:
        return Negation(self)

    def __bool__(self) -> NoReturn:
        raise NotImplementedError("a condition is proved or evaluated, and has no truth of its own")


Formula = Term | Condition


@dataclass(frozen=True)
class Number(Term):
    value: Fraction


@dataclass(frozen=True)
class Letter(Term):
    """A name that starts with an underscore is a rule's, and with two is in no certificate."""

    name: str


@dataclass(frozen=True)
class Call(Term):
    function: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Choice(Term):
    test: Condition
    then: Term
    otherwise: Term


@dataclass(frozen=True)
class Sum(Term):
    """The ``summand`` added over the whole numbers ``index`` from ``low`` to ``high``."""

    summand: Term
    index: str
    low: Term
    high: Term


@dataclass(frozen=True)
class Product(Term):
    """The ``factor`` multiplied over the repeated layers of a family, which number ``repeats``."""

    factor: Term
    repeats: Term


@dataclass(frozen=True)
class Compare(Condition):
    relation: str
    left: Term
    right: Term


@dataclass(frozen=True)
class And(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Or(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Negation(Condition):
    part: Condition


TRUE, FALSE = And(()), Or(())
ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))


def term(value: Term | Fraction | int) -> Term:
    return value if isinstance(value, Term) else Number(Fraction(value))


def call(function: str, *arguments: Term | Fraction | int) -> Term:
    return Call(function, tuple(map(term, arguments)))


def total(*terms: Term) -> Term:
    return terms[0] if len(terms) == 1 else call("+", ZERO, *terms)


def product(*terms: Term) -> Term:
    return terms[0] if len(terms) == 1 else call("*", ONE, *terms)


def over_layers(factor: Term, repeats: Term) -> Term:
    """The product of a factor over so many layers. It is a power if the factor does not vary."""
    if varying(factor):
        return Product(factor, repeats)
    return factor if repeats == ONE else factor**repeats


def conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, And):
        return [each for part in condition.parts for each in conjuncts(part)]
    return [condition]


def all_of(*conditions: Condition) -> Condition:
    parts = tuple(dict.fromkeys(conjuncts(And(conditions))))
    return parts[0] if len(parts) == 1 else And(parts)


def is_whole(number: Term) -> Condition:
    return (number % 1).equals(0)


def has_value(number: Term) -> Condition:
    return (number * 0).equals(0)


def parts(value: object) -> Iterator[object]:
    """What a formula, a tuple or any record of formulas is directly made of."""
    if isinstance(value, tuple):
        yield from value
    elif is_dataclass(value):
        yield from vars(value).values()


def inside(value: object) -> Iterator[object]:
    """The value and all that it is made of, at any depth."""
    yield value
    for part in parts(value):
        yield from inside(part)


def rebuilt(value: T, change: Callable[[object], object]) -> T:
    """The value with each of its parts changed."""
    if isinstance(value, tuple):
        return cast(T, tuple(map(change, value)))
    if is_dataclass(value) and not isinstance(value, type):
        return cast(T, replace(value, **{key: change(part) for key, part in vars(value).items()}))
    return value


def letters(*values: object) -> set[str]:
    """The free letters of formulas, or of records that hold formulas."""
    found: set[str] = set()
    for value in values:
        if isinstance(value, Letter):
            found.add(value.name)
        elif isinstance(value, Sum):
            found |= (letters(value.summand) - {value.index}) | letters(value.low, value.high)
        else:
            found |= letters(*parts(value))
    return found


def varying(*values: object) -> set[str]:
    """The letters that may differ from one repeated layer to the next: those that end in _i."""
    return {name for name in letters(*values) if name.endswith("_i")}


def substitute(value: T, terms: Mapping[str, Term]) -> T:
    """The value with terms in place of its free letters, all at once."""
    changed: object
    match value:
        case Letter(name):
            changed = terms.get(name, value)
        case Product(factor, repeats):
            changed = over_layers(substitute(factor, terms), substitute(repeats, terms))
        case Sum(summand, index, low, high):
            free = {name: terms[name] for name in letters(summand) - {index} if name in terms}
            require(index not in letters(*free.values()), f"{index} is the index of a sum")
            changed = Sum(substitute(summand, free), index, *substitute((low, high), terms))
        case _:
            changed = rebuilt(value, lambda part: substitute(part, terms))
    return cast(T, changed)


def replaced(value: T, terms: Mapping[Term, Term]) -> T:
    """The value with other terms in place of the given ones, wherever they stand."""
    if isinstance(value, Term) and value in terms:
        return cast(T, terms[value])
    return rebuilt(value, lambda part: replaced(part, terms))
