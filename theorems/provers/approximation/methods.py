"""The estimates that suit a question, from below and from above."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from graphs.architecture import Architecture
from theorems.language.families import Family, varies
from theorems.language.proofs import Theorem, following_from
from theorems.language.statements import Statement, Universality
from theorems.language.terms import ONE, TRUE, Term
from theorems.language.values import folded
from theorems.provers.approximation import fitting, layers, oscillation, stretches, teeth
from theorems.provers.approximation.estimates import Estimate, Question
from theorems.provers.inclusions.including import universal_arguments


def from_below(
    question: Question, lemmas: tuple[Theorem[Statement], ...] = ()
) -> Iterator[Estimate]:
    """Errors that no network beats."""
    for bound in question.piece_bounds(lemmas):
        if question.target.polynomial:
            yield stretches.too_few_pieces(question, bound)
        elif not varies(bound.pieces):
            yield from teeth.equal_teeth(question, bound)
            yield from oscillation.too_many_crossings(question, bound)


def _free_pieces(family: Family) -> list[Term]:
    """Numbers of pieces that the family may be able to place at will."""
    if varies(*family.sizes):
        return []
    first, rest = family.widths[0], family.widths[1:]
    narrow = [] if rest or not family.layers else [(first - 2) * family.depth + 1, family.depth]
    return [*dict.fromkeys(map(folded, [first + 1, first, *narrow]))]


def from_above(question: Question) -> Iterator[Estimate]:
    """Errors that a construction for all sizes reaches."""
    if not question.scope:
        return
    stated, family = question.stated, question.scope.family
    if not question.target.polynomial:
        yield from layers.iterates(question)
        function = fitting.exact_target(question)
        if function and question.has_room_for(function.pieces, ONE):
            one_layer = Architecture("feedforward", (function.pieces,))
            error, proof = fitting.exactly(question, fitting.hinges(function))
            lemma = replace(stated, kind="approximates", networks=Family.of(one_layer))
            lemma = replace(lemma, error=error, where=TRUE)
            words = f"One layer of {function.pieces} neurons computes the target."
            yield Estimate(error, following_from(Theorem(lemma, proof)), words)
        return
    yield from layers.folding(question)
    for pieces in _free_pieces(family):
        universal = Universality(family, pieces, stated.where)
        for argument in universal_arguments(universal):
            yield stretches.interpolated(question, pieces, Theorem(universal, argument.proof))
