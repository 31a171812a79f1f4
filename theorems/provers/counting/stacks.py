"""Cutting a family into blocks of layers, whose counts multiply. It serves both kinds of bound."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

import sympy

from graphs.architecture import Architecture
from theorems.exhibits import Exhibit
from theorems.language.families import Family, varies
from theorems.language.proofs import Part, Specialise, Stack, Theorem
from theorems.language.statements import Count, CountKind
from theorems.language.terms import ONE, OverLayers, Term, product
from theorems.language.values import folded, from_sympy, to_sympy
from theorems.provers.counting.goals import Argument, Bound, Goal, counted_by
from theorems.provers.counting.ranges import Range


def head_segments(family: Family) -> Iterator[list[int]]:
    """The places of the layers that do not repeat. Neighbours without letters go together."""
    places = range(len(family.head))
    for has_letters, run in groupby(places, lambda place: bool(family.layer(place).letters())):
        together = list(run)
        yield from [[place] for place in together] if has_letters else [together]


def repeated_blocks(family: Family, depth: int) -> list[Architecture]:
    """Blocks of 1 to ``depth`` of the repeated layers. There are none if those have letters."""
    if not family.tail or family.layer(-1).letters():
        return []
    return [family.of_places([-1] * layers).at({}) for layers in range(1, depth + 1)]


def over_layers(factor: Term, repeats: Term) -> Term:
    """The product of a layer's factor over the repeated layers."""
    return OverLayers(factor) if varies(factor) else factor**repeats


def multiplied(scope: Range, kind: CountKind, parts: Sequence[Part]) -> Theorem[Count]:
    """The theorem that the counts of the parts multiply."""
    factors = (over_layers(counted_by(part.lemma), part.times or ONE) for part in parts)
    return Theorem(scope.statement(kind, product(factors)), Stack(parts))


def in_blocks(
    goal: Goal,
    head: Sequence[Part],
    blocks: Sequence[Theorem[Count]],
    words: str,
    exhibits: tuple[Exhibit, ...] = (),
) -> Iterator[Argument]:
    """The proof from the head and from counts for 1, 2, ... of the repeated layers.

    The deepest block repeats, and a shorter one takes the layers that are left over. So there is
    a case for each remainder.
    """
    depth, repeats = len(blocks), goal.scope.family.repeats

    def with_one_remainder(part: Goal) -> Argument | None:
        layers = part.scope.family.repeats
        rests = {count % depth for count in part.scope.values_of(layers)} or {0}
        if len(rests) > 1:
            return None
        (rest,) = rests
        times = folded(from_sympy(sympy.expand((to_sympy(layers) - rest) / depth)))
        parts = [*head, Part(blocks[-1], times), *([Part(blocks[rest - 1])] if rest else [])]
        bound = Bound(multiplied(part.scope, goal.claimed.kind, parts), words, exhibits)
        return next(part.arguments([bound]), None)

    if argument := with_one_remainder(goal):
        yield argument
    elif depth > 1 and len(repeats.letters()) == 1:
        cases = []
        for subgoal in goal.by_remainders(min(repeats.letters()), depth):
            if not (argument := with_one_remainder(subgoal.goal)):
                return
            cases.append(subgoal.case(argument.proof))
        yield Argument(Specialise(cases), words, exhibits)
