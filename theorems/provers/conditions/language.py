"""Side conditions as typed trees, and what they mean.

A condition is a list of requirements, which ``and`` joins. One that names a group, such as
``weights``, holds for each member of the group. The same tree is read exactly, to check a network,
and as SMT-LIB, to ask z3 for one.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

from gmpy2 import mpq

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
GROUPS = ("weights", "biases", "slopes", "kinks")
OF_THE_OUTPUT = frozenset({"slopes", "kinks"})

T = TypeVar("T")


class Output(NamedTuple):
    """``f(point)``."""

    point: mpq


class Apply(NamedTuple):
    """An operation of ``EXACT`` on its arguments."""

    operation: str
    arguments: tuple[Formula, ...]


Unknown: TypeAlias = str | Output  # text names a parameter or a group
Formula: TypeAlias = "mpq | Unknown | Apply"

EXACT: dict[str, Callable[..., mpq | bool]] = {
    "number": lambda number: number,
    "+": lambda *terms: sum(terms),
    "-": operator.sub,
    "*": lambda *factors: math.prod(factors),
    "abs": abs,
    "min": min,
    "max": max,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "integer": lambda number: number.denominator == 1,
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "not": operator.not_,
}


def value(
    formula: Formula, known: Mapping[Unknown, T], operations: Mapping[str, Callable[..., T]]
) -> T:
    """The formula read with these operations, where its unknowns have the ``known`` values."""
    if isinstance(formula, Apply):
        arguments = (value(part, known, operations) for part in formula.arguments)
        return operations[formula.operation](*arguments)
    if isinstance(formula, str | Output):
        return known[formula]
    return operations["number"](formula)


def parts(formula: Formula) -> Iterator[Formula]:
    """The formula and all that it is made of."""
    yield formula
    if isinstance(formula, Apply):
        for argument in formula.arguments:
            yield from parts(argument)


@dataclass(frozen=True)
class Requirement:
    """One of the parts that ``and`` joins."""

    formula: Formula

    @cached_property
    def names(self) -> list[str]:
        """The parameters and groups that it names."""
        return list(dict.fromkeys(part for part in parts(self.formula) if isinstance(part, str)))

    @cached_property
    def groups(self) -> list[str]:
        return [name for name in self.names if name in GROUPS]

    @cached_property
    def outputs(self) -> list[Output]:
        return [part for part in parts(self.formula) if isinstance(part, Output)]

    @cached_property
    def reads_output(self) -> bool:
        return bool(self.outputs or OF_THE_OUTPUT.intersection(self.groups))

    def for_each(self, members: Mapping[str, Sequence[Formula]]) -> Iterator[Requirement]:
        """A copy for each choice of members, for those of its groups that are listed."""
        groups = [group for group in self.groups if group in members]
        for chosen in product(*(members[group] for group in groups)):
            yield Requirement(_renamed(self.formula, dict(zip(groups, chosen, strict=True))))


def _renamed(formula: Formula, names: Mapping[str, Formula]) -> Formula:
    if isinstance(formula, Apply):
        return Apply(formula.operation, tuple(_renamed(part, names) for part in formula.arguments))
    return names.get(formula, formula) if isinstance(formula, str) else formula


@dataclass(frozen=True)
class Given:
    """A condition, with its ``text`` as certificates spell it. No text is no condition."""

    text: str = ""
    requirements: tuple[Requirement, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text)

    def parameters(self) -> list[str]:
        """The parameters that it names one by one."""
        names = (name for each in self.requirements for name in each.names)
        return [name for name in dict.fromkeys(names) if name not in GROUPS]


NO_CONDITION = Given()
