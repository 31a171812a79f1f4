"""A count that is to be proved, and how a bound that a prover derived becomes its proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple

import sympy

from graphs.errors import InputError
from theorems.exhibits import Exhibit
from theorems.language.families import varies
from theorems.language.proofs import Case, Forms, Proof, Specialise, Stack, Theorem
from theorems.language.statements import Count
from theorems.language.terms import ONE, Condition, Letter, Numeric, OverLayers, Term
from theorems.language.values import Values, folded, from_sympy, to_sympy, value
from theorems.provers.counting.ranges import Range


class Argument(NamedTuple):
    """A proposed proof of a claim's own statement, with what a reader is told of it."""

    proof: Proof
    words: str
    exhibits: tuple[Exhibit, ...] = ()


class Bound(NamedTuple):
    """A count that a prover derived for all members of a range, with the formula that it gives."""

    theorem: Theorem[Count]
    words: str
    exhibits: tuple[Exhibit, ...] = ()

    @property
    def pieces(self) -> Term:
        """The count, in the letters of the range."""
        return counted_by(self.theorem)


def counted_by(theorem: Theorem[Count]) -> Term:
    """The count of a theorem, at the formulas that it is cited at."""
    return folded(theorem.statement.pieces.at(theorem.at))


@dataclass(frozen=True)
class Goal:
    """The ``claimed`` count, which is about the members of ``scope``."""

    scope: Range
    claimed: Count

    def at(self, formulas: Mapping[str, Numeric]) -> Goal:
        """The goal with these formulas in place of some of its letters."""
        return self._about(self.scope.at(formulas), folded(self.claimed.pieces.at(formulas)))

    def also(self, condition: Condition) -> Goal:
        """The goal for those members that meet one more condition."""
        return self._about(self.scope.also(condition), self.claimed.pieces)

    def _about(self, scope: Range, pieces: Term) -> Goal:
        stated = replace(self.claimed, architecture=scope.family, pieces=pieces, where=scope.where)
        return Goal(scope, stated)

    def by_remainders(self, name: str, modulus: int) -> list[Subgoal]:
        """A subgoal for each remainder of a letter. There the letter stands for the quotient."""
        letter = Letter(name)
        return [
            Subgoal(
                self.at({name: modulus * letter + rest}),
                (letter % modulus).equals(rest),
                {name: (letter - rest) / modulus},
            )
            for rest in sorted({each % modulus for each in self.scope.values_of(letter)})
        ]

    def slack(self, count: Term, values: Values) -> sympy.Expr:
        """By how much the count says more than is claimed, at these values."""
        gap = value(self.scope.family.with_powers(count - self.claimed.pieces), values)
        return -gap if self.claimed.kind == "at-most" else gap

    def misses(self, count: Term) -> Iterator[Values]:
        """The small members in which the count says less than is claimed."""
        for values, _ in self.scope.members:
            with suppress(InputError):  # too large to tell here, so the verifier is asked
                if self.slack(count, values).is_negative:
                    yield values

    def is_met_by(self, count: Term) -> bool:
        """Whether no small member shows that the count says less than is claimed."""
        return next(self.misses(count), None) is None

    def arguments(self, bounds: Iterable[Bound]) -> Iterator[Argument]:
        """A proof from each of the bounds that the small members do not show to be too weak."""
        for bound in bounds:
            if self.is_met_by(bound.pieces):
                yield Argument(self._proof(bound.theorem), bound.words, bound.exhibits)

    def _proof(self, theorem: Theorem[Count]) -> Proof:
        """The rules that multiply compare their product with any formula. Others are cited."""
        ratio = layer_ratio(self.scope, self.claimed.pieces)
        is_same_range = theorem.statement.architecture == self.scope.family and not theorem.at
        if is_same_range and isinstance(theorem.proof, Forms | Stack):
            return replace(theorem.proof, ratio=ratio)
        return Specialise([Case(theorem, ratio=ratio)])


class Subgoal(NamedTuple):
    """What a goal comes to ``when`` a condition holds, read with the formulas ``at``."""

    goal: Goal
    when: Condition
    at: Mapping[str, Term] = MappingProxyType({})

    def case(self, proof: Proof) -> Case:
        """The case of the larger goal that this proof settles."""
        return Case(Theorem(self.goal.claimed, proof).cited(self.at), self.when)


def layer_ratio(scope: Range, formula: Term) -> Term:
    """By how much the formula grows with each layer, apart from its product over the layers.

    Where widths vary, products are compared factor by factor, and each factor is allowed this
    much. For ``2**k * prod(w_i)`` it is 2.
    """
    family = scope.family
    if not varies(*family.sizes) or len(family.repeats.letters()) != 1:
        return ONE
    rest = family.with_powers(formula).rewritten(
        lambda part: ONE if isinstance(part, OverLayers) else None
    )
    repeats, size = to_sympy(family.repeats), to_sympy(rest)
    (letter,) = repeats.free_symbols
    if not (speed := repeats.diff(letter)).is_Rational or letter not in size.free_symbols:
        return ONE
    # Of a sum, the part that is largest in the end decides.
    leading = max(sympy.Add.make_args(size), key=lambda part: _size_far_out(part, letter))
    powers = (each.as_base_exp() for each in sympy.Mul.make_args(leading))
    ratio = sympy.Mul(*(base ** (exponent.diff(letter) / speed) for base, exponent in powers))
    try:
        return ONE if ratio.has(letter) else from_sympy(ratio)
    except InputError:
        return ONE


def _size_far_out(part: sympy.Expr, letter: sympy.Symbol) -> sympy.Expr:
    far = dict.fromkeys(part.free_symbols, 2) | {letter: 100}
    size = abs(part.subs(far))
    return size if size.is_comparable else sympy.S.Zero
