"""Lean expressions as values. Python's operators build them, and ``text`` prints them.

``==`` tells whether two are written alike. The proposition that two are equal is ``equals``.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import Literal

Sort = Literal["Nat", "Int", "K", "Prop", "other"]
NAT: Sort = "Nat"
INT: Sort = "Int"
FIELD: Sort = "K"
PROP: Sort = "Prop"
NUMERIC: tuple[Sort, ...] = (NAT, INT, FIELD)  # each is part of the next

_ATOM, _APPLIED = 1024, 1000
# The level at which an operator binds, and the levels that its two sides need.
_INFIX = {"+": (65, 65, 66), "-": (65, 65, 66), "^": (75, 76, _ATOM), "++": (65, 65, 66)}
_INFIX |= dict.fromkeys("*/%", (70, 70, 71)) | dict.fromkeys("≤<=", (50, 51, 51))
_INFIX |= {"∧": (35, 36, 35), "∨": (30, 31, 30), "→": (25, 26, 25)}
COMPARISONS = ("≤", "<", "=")


class Unsupported(Exception):
    """The exporter lacks what the message names. That says nothing against the certificate."""


def _operator(op: str, sort: Sort | None = None, flip: bool = False) -> Callable[..., Expr]:
    def apply(left: Expr, right: Expr | int) -> Expr:
        other = right if isinstance(right, Expr) else number(right, NAT if op == "^" else left.sort)
        return Expr(op, (other, left) if flip else (left, other), sort or left.sort)

    return apply


@dataclass(frozen=True, eq=False)
class Expr:
    """An operator or a function on its arguments. A variable or a numeral has a ``name``."""

    op: str
    args: tuple[Expr, ...]
    sort: Sort
    name: str = ""

    __add__ = _operator("+")
    __sub__ = _operator("-")
    __mul__ = _operator("*")
    __truediv__ = _operator("/")
    __mod__ = _operator("%")
    __pow__ = _operator("^")
    __le__ = _operator("≤", PROP)
    __lt__ = _operator("<", PROP)
    __ge__ = _operator("≤", PROP, flip=True)
    __gt__ = _operator("<", PROP, flip=True)
    __and__ = _operator("∧")
    __or__ = _operator("∨")
    equals = _operator("=", PROP)
    implies = _operator("→")

    def __neg__(self) -> Expr:
        return Expr("neg", (self,), self.sort)

    def __invert__(self) -> Expr:
        return Expr("¬", (self,), PROP)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and (self.text, self.sort) == (other.text, other.sort)

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        """The expression as an argument: in brackets if need be, and with its type if in doubt."""
        if self.sort not in NUMERIC or self.op in ("variable", "if"):
            return self.above(_ATOM)
        if self.sort == NAT and (self.op == "number" or variables(self)):
            return self.above(_ATOM)
        return f"({self.text} : {self.sort})"

    @cached_property
    def text(self) -> str:
        """The expression, for a place where its type is known."""
        return self._printed[0]

    def above(self, level: int) -> str:
        text, own = self._printed
        return text if own >= level else f"({text})"

    @cached_property
    def _printed(self) -> tuple[str, int]:
        match self.op, self.args:
            case "variable" | "number" | "word", ():
                return self.name, _APPLIED if " " in self.name else _ATOM
            case op, (left, right) if op in _INFIX:
                level, before, after = _INFIX[op]
                typed = op in COMPARISONS and left.sort != NAT
                first = str(left) if typed else left.above(before)
                return f"{first} {op} {right if op == '^' else right.above(after)}", level
            case "cast", (inner,):  # Lean casts the leaves of a sum or product by itself
                leaf = inner.op in ("variable", "at", "toNat", "binomialSum", "if")
                return inner._printed if leaf else (f"({inner.text} : {inner.sort})", _ATOM)
            case "neg", (inner,):
                return f"-{inner.above(76)}", 65
            case "¬", (inner,):
                return f"¬{inner.above(_APPLIED)}", 40
            case "toNat", (inner,):
                return f"{inner}.toNat", _ATOM
            case "inverse", (inner,):
                return f"{inner}⁻¹", _APPLIED
            case "if", (test, then, otherwise):
                branches = f"then {then.text} else {otherwise.text}"
                return f"(if {test.text} {branches} : {self.sort})", _ATOM
            case "at", (function, index):
                return f"{function} {index}", _APPLIED
            case "fun", (body,):
                return f"fun {'i' if INDEX in inside(body) else '_'} => " + (
                    str(body) if body.sort == FIELD else body.text
                ), 0
            case "set", (body,):
                return f"fun x : K => {body.text}", 0
            case "∀" | "∃", (body,):
                return f"{self.op} {self.name}, {body.text}", 0
            case "binding", (body,):
                return self.name + body.text, 0
            case "⟨⟩" | "[]", parts:
                return self.op[0] + ", ".join(part.text for part in parts) + self.op[1], _ATOM
        return " ".join([self.op, *map(str, self.args)]), _APPLIED


def variable(name: str, sort: Sort) -> Expr:
    return Expr("variable", (), sort, name)


def word(name: str, sort: Sort = "other") -> Expr:
    """A constant of Lean or of the library."""
    return Expr("word", (), sort, name)


def number(value: Fraction | int, sort: Sort = FIELD) -> Expr:
    if value < 0:
        return -number(-value, sort)
    numerator = Expr("number", (), sort, str(value.numerator))
    return numerator if value.denominator == 1 else numerator / value.denominator


def applied(function: str, *args: Expr, sort: Sort = PROP) -> Expr:
    return Expr(function, args, sort)


def cast(value: Expr, sort: Sort = FIELD) -> Expr:
    return value if value.sort == sort else Expr("cast", (value,), sort)


def choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    return Expr("if", (test, then, otherwise), then.sort)


def of_layer(body: Expr) -> Expr:
    """The function from a layer's number, which is ``INDEX``, to the body."""
    return Expr("fun", (body,), "other")


def record(*fields: Expr) -> Expr:
    return Expr("⟨⟩", fields, "other")


def listed(*items: Expr) -> Expr:
    return Expr("[]", items, "other")


def quantified(quantifier: str, binders: str, body: Expr) -> Expr:
    return Expr(quantifier, (body,), PROP, binders) if binders else body


def binding(binders: str, body: Expr) -> Expr:
    """The body under any binders, which are written out."""
    return Expr("binding", (body,), PROP, binders)


def conjunction(*parts: Expr) -> Expr:
    return reduce(lambda rest, part: part & rest, reversed(parts)) if parts else TRUE


def disjunction(*parts: Expr) -> Expr:
    return reduce(lambda rest, part: part | rest, reversed(parts)) if parts else FALSE


def implication(*parts: Expr) -> Expr:
    """That all but the last imply the last."""
    return reduce(lambda rest, part: part.implies(rest), reversed(parts))


INDEX = variable("i", NAT)
TRUE, FALSE = word("True", PROP), word("False", PROP)


def inside(value: Expr, stop: tuple[str, ...] = ()) -> Iterator[Expr]:
    """All that the value is made of, parts first. The operators in ``stop`` are not opened."""
    if value.op not in stop:
        for part in value.args:
            yield from inside(part, stop)
    yield value


def variables(*values: Expr) -> list[Expr]:
    found = (part for value in values for part in inside(value) if part.op == "variable")
    return list(dict.fromkeys(found))


def replaced(value: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """The value with the changes made, all at once."""
    if value in changes:
        return changes[value]
    args = tuple(replaced(part, changes) for part in value.args)
    return Expr(value.op, args, value.sort, value.name) if args else value
