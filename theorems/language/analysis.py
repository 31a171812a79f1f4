"""Statements and proofs about sequences, integrals and the distance to a target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import sympy

from theorems.language.encoding import Json, Record, to_json
from theorems.language.families import Family
from theorems.language.proofs import Proof, Steps
from theorems.language.statements import Norm, Statement
from theorems.language.terms import Condition, Letter, Term
from theorems.language.values import from_sympy, to_sympy


@dataclass(frozen=True)
class AfterSteps(Statement):
    """``holds`` after any number i of steps, which i plain layers of this width compute."""

    KIND = "recurrence"
    start: Mapping[str, Term]
    step: Mapping[str, Term]
    holds: Condition
    where: Condition
    reals: Sequence[str]
    width: int | None = None


@dataclass(frozen=True)
class Invariant(Proof):
    RULE = "recurrence"
    invariant: Condition
    step: Steps = ()
    steps: Steps = ()
    neurons: Sequence[Term] = ()
    mixes: Mapping[str, Term] | None = None


class Stretch(NamedTuple):
    """A letter that runs from ``low`` to ``high``, or for ever."""

    letter: str
    low: Term
    high: Term | None


@dataclass(frozen=True)
class OfIntegral(Statement):
    """``holds`` of I, the integral ``of`` a formula."""

    KIND = "integral"
    of: Term
    over: Stretch
    holds: Condition
    where: Condition
    reals: Sequence[str]


@dataclass(frozen=True)
class PowerRule(Proof):
    """Between the ``cuts`` the integrand is these ``polynomials``, given by coefficients."""

    RULE = "integral"
    polynomials: Sequence[Sequence[Term]]
    cuts: Sequence[Term] = ()
    below: bool = False
    steps: Steps = ()
    values: Mapping[str, int] | None = None
    above: bool = False


def coefficients(polynomial: Term, letter: str) -> list[Term]:
    """The coefficients of a polynomial in the letter, from the constant up."""
    expanded = sympy.Poly(to_sympy(polynomial), to_sympy(Letter(letter)))
    return [from_sympy(coefficient) for coefficient in reversed(expanded.all_coeffs())]


@dataclass(frozen=True)
class Budget(Record):
    """All feedforward ReLU networks of one input with at most so many hidden layers and neurons."""

    layers: Term
    neurons: Term

    def __str__(self) -> str:
        return f"at most {self.layers} layers and {self.neurons} neurons"


@dataclass(frozen=True)
class AboutNetworks(Statement):
    """A statement about a family or a budget, which have different keys in a certificate."""

    networks: Family | Budget

    def json(self) -> Json:
        keys = Record.json(self)
        named = {"architecture": keys.pop("networks")}
        return keys | (to_json(self.networks) if isinstance(self.networks, Budget) else named)


@dataclass(frozen=True)
class BudgetBound(AboutNetworks):
    """No network has more ``pieces``."""

    kind: Literal["at-most"]
    pieces: Term
    where: Condition


@dataclass(frozen=True)
class Distance(AboutNetworks):
    """Some network is within ``error`` of the ``target``, or none is closer.

    The target is a formula in x, which is composed with itself ``iterate`` times.
    """

    kind: Literal["approximates", "cannot-approximate"]
    target: Term
    on: tuple[Fraction, Fraction]
    norm: Norm
    error: Term
    where: Condition
    iterate: Term | None = None
