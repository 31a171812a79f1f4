"""Weights as formulas, and how each activation does the work of a ReLU."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import sympy

from theorems.language.families import Family
from theorems.language.terms import Term
from theorems.language.values import from_sympy

Row: TypeAlias = Sequence[Term]  # weights, and then a bias
Symbols: TypeAlias = Sequence[sympy.Symbol]


def numbered(stem: str, count: int) -> Symbols:
    """The real symbols stem1, stem2, ..."""
    return [sympy.Symbol(f"{stem}{place}", real=True) for place in range(1, count + 1)]


def rows(formulas: Iterable[sympy.Expr], inputs: Symbols) -> list[Row]:
    """The weights and the bias of each formula, which is affine in the inputs."""
    origin = dict.fromkeys(inputs, 0)
    return [
        [*(from_sympy(formula.diff(each)) for each in inputs), from_sympy(formula.subs(origin))]
        for formula in map(sympy.S, formulas)
    ]


class Slopes(NamedTuple):
    """An activation that is ``left`` times its sum below 0, and ``right`` times it above."""

    left: sympy.Rational
    right: sympy.Rational

    @classmethod
    def of(cls, family: Family) -> Slopes | None:
        """The slopes of the family's activation, if it is of this form."""
        slope = {"relu": 0, "abs": -1, "leaky": family.slope}.get(family.activation)
        return None if slope is None else cls(*sorted([sympy.Rational(slope), sympy.S.One]))

    def hinge(self, neuron: sympy.Expr, its_sum: sympy.Expr) -> sympy.Expr:
        """relu(g), from the neuron that reads g and from g itself."""
        return (neuron - self.left * its_sum) / (self.right - self.left)

    def passed(self, neuron: sympy.Expr, mirrored: sympy.Expr) -> sympy.Expr:
        """g, from the neurons that read g and -g. The slopes must not be opposite."""
        return (neuron - mirrored) / (self.left + self.right)
