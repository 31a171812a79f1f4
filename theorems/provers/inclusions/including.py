"""Proofs that one family computes all that another does, or all functions of so many pieces."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from graphs.architecture import Architecture
from graphs.errors import InputError
from theorems.claim import Inquiry
from theorems.language.proofs import Case, Specialise, Theorem
from theorems.language.statements import Count, Inclusion, Universality
from theorems.language.terms import ONE, Number
from theorems.language.values import Values, folded, latex
from theorems.provers.counting import upper
from theorems.provers.counting.goals import Argument, counted_by
from theorems.provers.counting.ranges import Range, is_deep
from theorems.provers.counting.searched import searched_bound
from theorems.provers.inclusions.knots import computing
from theorems.provers.inclusions.last_pairs import sums_of_four
from theorems.provers.inclusions.substitutions import (
    MAX_GROUP,
    Substitution,
    carriers,
    changing_activation,
    pair_cases,
    unlinking,
)

SECONDS_FOR_A_CEILING = 10

_PADDING = "The wider layers get idle neurons, and the further edges the weight 0."
_UNLINKING = (
    r"For all real $g$ and all $f \ge 0$, $\sigma(\sigma(g) - f) = \sigma(g - f)$. So {depth} "
    "plain layers do the work of one with chains of {chain}: the first takes the ReLU of each "
    "sum, and each later one does one link of each chain."
)
_CHANGING = (
    "For all real sums, each old neuron is a mix of new ones, which the next layer takes up."
)
_CARRYING = "Further neurons carry a value on unchanged, past a layer or through one more."
_LINKING_TWO = (
    "Two cases, by which neuron is on wherever the other is. They are shown to cover all real "
    "parameters: both signs, both orders of the breakpoints, and ties. In each, both old neurons "
    "are linear in the linked pair, for all real $x$."
)
_LINKING_THREE = (
    "Among any three plain neurons, two face the same way or one is constant. In each of these "
    "{} cases, which cover all real parameters, the three are affine in a linked pair and one "
    "plain neuron, and the next layer takes up the difference. This can be done again while three "
    "plain neurons are left."
)
_LINKING_FOUR = (
    "The output needs only one sum of the last four. In each of {} more cases that sum is a mix of "
    "two linked pairs, whose weights depend on those of the output."
)


class Pair(NamedTuple):
    """The two architectures of an inclusion at some values of its letters."""

    values: Values
    inner: Architecture
    outer: Architecture


def _is_no_larger(inner: Architecture, outer: Architecture) -> bool:
    alike = len(inner.widths) == len(outer.widths)
    return alike and all(map(operator.le, inner.widths, outer.widths))


@dataclass(frozen=True)
class Including:
    """The provers of one inclusion."""

    stated: Inclusion
    inquiry: Inquiry

    @cached_property
    def scope(self) -> Range:
        """The members of the inner family."""
        return Range(self.stated.architecture, self.stated.where)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The small sizes, with the fewest inner neurons first."""
        found = []
        for values, inner in self.scope.members:
            with suppress(InputError):
                if not is_deep(self.stated.into, values):
                    found.append(Pair(values, inner, self.stated.into.at(values)))
        return found

    @property
    def is_plain(self) -> bool:
        """Whether it speaks of the two families as they are."""
        return self.stated == Inclusion(self.scope.family, self.stated.into, self.stated.where)

    def arguments(self, *, search: bool = True) -> Iterator[Argument]:
        """Proofs neuron by neuron, and then by way of all functions of so many pieces."""
        self.inquiry.account.tried.append("padding, and replacing neurons by mixes of others")
        if self.is_plain and all(_is_no_larger(pair.inner, pair.outer) for pair in self.pairs):
            yield Argument(Specialise([Case()]), _PADDING)
        yield from self._linking() if self.stated.into.kind == "linked" else self._replacing()
        if self.is_plain and self.scope.family.inputs == ONE:
            self.inquiry.account.tried.append("a hinge for each breakpoint that the bound allows")
            yield from self._by_pieces(search=search)

    def _linking(self) -> Iterator[Argument]:
        if self.stated.when is not None:
            yield Argument(Substitution([*pair_cases(2)]), _LINKING_TWO)
        cases = [*pair_cases(3)]
        yield Argument(Substitution(cases), _LINKING_THREE.format(len(cases)))
        if self.scope.family.depth == ONE:
            last = [*sums_of_four()]
            words = f"{_LINKING_THREE.format(len(cases))} {_LINKING_FOUR.format(len(last))}"
            yield Argument(Substitution(cases, last=last), words)

    def _replacing(self) -> Iterator[Argument]:
        inner, outer, repeat = self.scope.family, self.stated.into, self.stated.repeat
        chains = [inner.group(place) for place in range(len(inner.widths))]
        chain = max(each.value if isinstance(each, Number) else MAX_GROUP + 1 for each in chains)
        cases, words = [], []
        if chain > 1 or repeat:
            depth = repeat.value if isinstance(repeat, Number) else chain
            if not chain <= depth <= MAX_GROUP:
                return
            cases, words = unlinking(chain, depth), [_UNLINKING.format(depth=depth, chain=chain)]
        elif (inner.activation, inner.slope) != (outer.activation, outer.slope):
            cases, words = changing_activation(inner, outer), [_CHANGING]
        if (inner.kind, outer.kind) == ("residual", "densenet"):
            words.append("The stream is a mix of the input and of the neurons before.")
        if words:
            yield Argument(Substitution(cases), " ".join(words))
        depths = ((len(pair.inner.widths), len(pair.outer.widths)) for pair in self.pairs)
        for carry in carriers(outer) if all(ours <= theirs for ours, theirs in depths) else ():
            yield Argument(Substitution(cases, carry), " ".join([*words, _CARRYING]))

    def _ceilings(self, *, search: bool) -> Iterator[Theorem[Count]]:
        yield from (bound.theorem for bound in upper.bounds(self.scope))
        family, seconds = self.scope.family, self.inquiry.seconds_left(SECONDS_FOR_A_CEILING)
        if search and seconds and not family.letters():
            yield searched_bound(family.at({}), seconds)

    def _by_pieces(self, *, search: bool) -> Iterator[Argument]:
        outer = self.stated.into
        for ceiling in self._ceilings(search=search):
            pieces = counted_by(ceiling)
            stated = Universality(outer, pieces, self.stated.where, "line")
            for proof, words, _ in universal_arguments(stated):
                case = Case(Theorem(stated, proof), ceiling=ceiling)
                opening = f"A network of {self.scope.family} has at most ${latex(pieces)}$ pieces."
                yield Argument(Specialise([case]), f"{opening} {words}")


def universal_arguments(stated: Universality) -> Iterator[Argument]:
    """Proofs by the family's own neurons, or by those of a ReLU family that it includes."""
    family, line = stated.architecture, stated.domain == "line"
    if argument := computing(Range(family, stated.where), stated.pieces, line=line):
        yield argument
    plain = replace(family, activation="relu", slope=None, rank=None)
    if family.activation == "relu" or not (cases := changing_activation(plain, family)):
        return
    cost = len(cases[0].mixes[0]) - 1
    plain = replace(plain, widths=tuple(folded(w // cost) if cost > 1 else w for w in plain.widths))
    if argument := computing(Range(plain, stated.where), stated.pieces, line=line):
        lemma = Theorem(replace(stated, architecture=plain), argument.proof)
        through = Theorem(Inclusion(plain, family, stated.where), Substitution(cases))
        words = f"{argument.words} Each of its ReLUs is a mix of {cost} of these neurons."
        yield Argument(Specialise([Case(lemma, through=through)]), words)
