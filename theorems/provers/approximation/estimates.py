"""A question about distance, and what a prover answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import sympy

from graphs.architecture import Architecture
from graphs.errors import InputError
from theorems.exhibits import Exhibit
from theorems.language.analysis import Budget, BudgetBound, Distance
from theorems.language.families import Family, varies
from theorems.language.proofs import Forms, Proof, Theorem
from theorems.language.statements import Count, Statement
from theorems.language.terms import TRUE, Condition, Number, Operation, Term, term
from theorems.language.values import Values, folded, from_sympy, to_sympy, value
from theorems.provers.approximation.targets import Target
from theorems.provers.counting import upper
from theorems.provers.counting.ranges import Member, Range, candidates

ONE_NEURON = Family.of(Architecture("feedforward", (1,)))
WIDEST_IN_BUDGET = 40  # neurons of the one layer that stands for a budget


class Estimate(NamedTuple):
    """The ``proof`` shows the statement with this ``error``, and so with any that says less.

    ``proof.steps`` lead from the one error to the other.
    """

    error: Term
    proof: Proof
    words: str
    exhibits: tuple[Exhibit, ...] = ()


@dataclass(frozen=True)
class Question:
    """How close the networks of the ``stated`` claim come to its target."""

    stated: Distance

    @cached_property
    def target(self) -> Target:
        return Target(self.stated.target, self.stated.on)

    @cached_property
    def scope(self) -> Range | None:
        """The range of a family. A budget has none."""
        networks, formulas = self.stated.networks, (self.stated.error,)
        return (
            Range(networks, self.stated.where, formulas) if isinstance(networks, Family) else None
        )

    @cached_property
    def members(self) -> list[Member]:
        """Small values of the letters, each with an architecture that the claim then covers."""
        if self.scope:
            return sorted(self.scope.members, key=self._size)
        budget = self.stated.networks
        assert isinstance(budget, Budget)
        found = []
        for values in candidates(ONE_NEURON, self.stated.where):
            layers, neurons = value(budget.layers, values), value(budget.neurons, values)
            if layers >= 1 and neurons >= 1:
                width = int(min(neurons, WIDEST_IN_BUDGET))
                found.append(Member(values, Architecture("feedforward", (width,))))
        return sorted(found, key=self._size)

    @staticmethod
    def _size(member: Member) -> tuple[int, int]:
        numbers = [each for each in member.values.values() if isinstance(each, int)]
        return sum(member.architecture.widths), sum(numbers)

    def at(self, member: Member) -> Question:
        """The question for one member."""
        stated, values = self.stated, member.values
        times = None if stated.iterate is None else from_sympy(value(stated.iterate, values))
        networks, error = Family.of(member.architecture), term(0)
        return Question(replace(stated, networks=networks, error=error, where=TRUE, iterate=times))

    def renamed(self, letters: Mapping[str, Term]) -> Question:
        """The question with other letters for its sizes."""
        stated = self.stated
        assert isinstance(stated.networks, Family)
        times = None if stated.iterate is None else stated.iterate.at(letters)
        sizes = {"networks": stated.networks.specialised(letters), "iterate": times}
        formulas = {"error": stated.error.at(letters), "where": stated.where.at(letters)}
        return Question(replace(stated, **sizes, **formulas))  # type: ignore[arg-type]

    def has_room_for(self, width: int, layers: Term) -> bool:
        """Whether each small member begins with so many layers of at least this width."""
        depths = ((m.architecture.widths, value(layers, m.values)) for m in self.members)
        return all(0 < n <= len(widths) and min(widths[: int(n)]) >= width for widths, n in depths)

    def number(self, formula: Term, values: Values) -> sympy.Expr:
        """The value of a formula that may have a product over the layers."""
        return value(self.scope.family.with_powers(formula) if self.scope else formula, values)

    def is_met_by(self, error: Term) -> bool:
        """Whether this error says as much as is claimed in each small member."""
        sign = -1 if self.stated.kind == "approximates" else 1
        try:
            gaps = (self.number(error - self.stated.error, each.values) for each in self.members)
            return all((sign * gap).is_nonnegative is not False for gap in gaps)
        except InputError:  # too large to tell here, so the verifier is asked
            return True

    def piece_bounds(self, lemmas: tuple[Theorem[Statement], ...]) -> list[PieceBound]:
        """Bounds on the pieces of its networks: those of the lemmas, then those from forms."""
        networks, where, found = self.stated.networks, self.stated.where, []
        for lemma in lemmas:
            match lemma.statement:
                case BudgetBound(about, _, pieces) | Count("at-most", about, pieces):
                    found += [PieceBound(pieces, lemma)] if about == networks else []
        if self.scope:
            bounds = [*upper.bounds(self.scope), upper.by_forms(self.scope, rounded=True)]
            distinct = {bound.pieces: bound.theorem for bound in bounds}
            return [*found, *(PieceBound(*each) for each in distinct.items())]
        assert isinstance(networks, Budget)
        pieces = (1 + networks.neurons / networks.layers) ** networks.layers
        derived = Theorem(BudgetBound(networks, "at-most", pieces, where), Forms())
        return [*found, PieceBound(pieces, derived)]


class PieceBound(NamedTuple):
    """No network has more ``pieces``, by the ``theorem``."""

    pieces: Term
    theorem: Theorem[Statement]


def in_norm(integral: Term, norm: str) -> Term:
    """The error that goes with a value of the integral that the norm is made from."""
    return integral ** term(sympy.Rational(1, 2)) if norm == "l2" else integral


def laws_of_exponents(*formulas: Term) -> list[list[Condition]]:
    """Steps such as b**(2*k + 1) == b * (b**k)**2, which the solver does not find by itself."""
    steps = []
    for part in dict.fromkeys(part for formula in formulas for part in formula.walk()):
        if isinstance(part, Operation) and part.operator == "**" and part.right.letters():
            shift, rest = to_sympy(part.right).expand().as_coeff_Add()
            factor, rest = rest.as_content_primitive()
            if rest.could_extract_minus_sign():
                factor, rest = -factor, -rest
            plain = _plain_power(part.left, from_sympy(rest))
            if shift.is_Integer and factor.is_Integer and not varies(part) and plain != part:
                spelled = _whole_power(plain, int(factor)) * _whole_power(part.left, int(shift))
                steps.append([part.equals(folded(spelled))])
    return steps


def _plain_power(base: Term, exponent: Term) -> Term:
    """A power of 4 or of 9 as one of 2 or of 3."""
    if isinstance(base, Number) and base.value and (found := sympy.perfect_power(base.value)):
        root, degree = (Number(int(each)) for each in found)
        return (root**exponent) ** degree
    return base**exponent


def _whole_power(base: Term, exponent: int) -> Term:
    return term(1) if exponent == 0 else base**exponent if exponent > 0 else 1 / base**-exponent
