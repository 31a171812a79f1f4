"""Lower bounds for all sizes: a block for each layer or run of layers, stacked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import sympy

from theorems.language.families import varies
from theorems.language.proofs import Part, Proof, Theorem
from theorems.language.reading import condition, formula
from theorems.language.statements import Count, CountKind
from theorems.language.terms import ONE, Condition, Number, Term, letters_of
from theorems.language.values import latex, value
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block, best_block, found_block
from theorems.provers.counting.goals import Argument, Bound, Goal, counted_by
from theorems.provers.counting.layers import layer_theorem
from theorems.provers.counting.ranges import Range, graph_bound
from theorems.provers.counting.stacks import head_segments, in_blocks, multiplied, repeated_blocks

TOLERANCE = sympy.Rational(1, 100)  # lower terms leave a formula's growth just above its base

_REACHES = {
    "attains": "has {} pieces",
    "sloped": "has {} pieces with sloped ends",
    "crossings": "crosses a level {} times",
    "sawtooth": "is a sawtooth of {} laps",
}


@dataclass(frozen=True)
class AlongChain(Proof):
    RULE = "chain"
    first: Term
    slope: Term
    zero: Term
    point: Term
    invariant: Condition


# The paper's theorem 16, with one choice of the "small enough" slopes.
_CHAIN = AlongChain(
    first=ONE,
    slope=formula("e / 2 if j == 1 else e / (4 * j + 4)"),
    zero=formula("-j"),
    point=formula("1 if i == 0 else -i - 1 / 2"),
    invariant=condition(
        "e > 0 and (i > j or s * v <= -e / 2) and (i <= j or v < 0)"
        " and (j > 1 or i > 0 or v == 2 * e)"
    ),
)


def _words(kind: CountKind, blocks: Sequence[Theorem[Count]]) -> str:
    clauses = []
    for block in blocks:
        stated = block.statement
        name = f"a layer of width ${latex(block.at['w'])}$" if block.at else stated.family
        clauses.append(f"{name} {_REACHES[stated.kind].format(f'${latex(counted_by(block))}$')}")
    words = f"With the weights in the certificate, {'; '.join(dict.fromkeys(clauses))}."
    if any(letters_of(*block.at.values()) for block in blocks):
        words += " Each further tooth adds the same stretch, which covers every width."
    return f"{words} Stacked, {'the laps' if kind == 'sawtooth' else 'these counts'} multiply."


@dataclass(frozen=True)
class _Layers:
    """Theorems on the single layers of a range. ``search`` and ``exact`` say how they are made."""

    scope: Range
    search: bool = True
    exact: bool = False

    def theorem(self, place: int, kind: CountKind) -> Theorem[Count] | None:
        layer = self.scope.family.layer(place)
        (width,) = layer.widths
        if not (widths := self.scope.values_of(width)):
            return None
        if layer.rank:  # a higher rank does all that the least does
            layer = replace(layer, rank=Number(self.scope.values_of(layer.rank)[0]))
        # A formula with cases is hard on the solver as the base of a power.
        repeats = self.scope.family.tail and place in (-1, len(self.scope.family.head))
        exact = varies(width) or (
            self.exact and not (repeats and self.scope.family.repeats.letters())
        )
        return layer_theorem(layer, kind, widths, search=self.search, exact=exact)

    def stack(self, kind: CountKind, last: CountKind) -> Bound | None:
        """Each layer sweeps across what the later ones do. The last need count ``last`` only."""
        family, inner = self.scope.family, kind if kind == "sawtooth" else "crossings"
        runs: list[tuple[int, CountKind, Term | None]] = []
        runs += [(place, inner, None) for place in range(len(family.head))]
        if not family.tail:
            runs[-1] = (-1, last, None)
        elif last == inner:
            runs.append((-1, inner, family.repeats))
        elif varies(*family.sizes) or self.scope.values_of(family.repeats)[0] < 1:
            return None
        else:
            runs += [(-1, inner, family.repeats - 1), (-1, last, None)]
        parts = []
        for place, counted, times in runs:
            if not (lemma := self.theorem(place, counted)):
                return None
            parts.append(Part(lemma, times))
        words = _words(kind, [part.lemma for part in parts])
        return Bound(multiplied(self.scope, kind, parts), words)

    def bounds(self, kind: CountKind) -> Iterator[Bound | None]:
        if kind != "attains":
            yield self.stack(kind, kind)
            return
        family = self.scope.family
        has_first = family.head or not varies(*family.sizes)
        first = self.theorem(0, kind) if has_first else None
        if family.depth != ONE:
            yield self.stack(kind, "crossings")
            yield self.stack(kind, "sloped")
        if first:
            words = _words(kind, [first]).rpartition(" Stacked")[0]
            later = "" if family.depth == ONE else " Any later layers pass its output on."
            yield Bound(first, words + later)


def _tied_layer(scope: Range) -> Bound | None:
    """One layer in which each neuron reads the one before, or all before."""
    family, width = scope.family, scope.family.widths[0]
    if family.depth != ONE or varies(width):
        return None
    is_one_chain = all(member.chains == member.widths for _, member in scope.members)
    if family.kind == "linked" and family.activation == "relu" and is_one_chain:
        words = (
            "By induction along the chain, neuron $j$'s pre-activation alternates in sign over "
            "$j + 1$ fixed points, so the neuron adds $j$ breakpoints."
        )
        count = width * (width + 1) / 2 + 1
        return Bound(Theorem(scope.statement("attains", count), _CHAIN), words)
    neuron = replace(family, kind="densenet", widths=(ONE,), layers=None)
    if family.kind == "dense" and not neuron.letters():
        block = found_block(neuron.at({}))
        words = (
            f"A neuron and what it reads have a mix that crosses a level {block.crossings} times. "
            "The next neuron reads that mix, so the counts multiply."
        )
        return Bound(multiplied(scope, "attains", [Part(block.theorem, width)]), words)
    return None


def bounds(scope: Range, kind: CountKind, *, search: bool = True) -> Iterator[Bound]:
    """What single layers give. Written patterns come first, and the plainest formulas."""
    if scope.family.inputs != ONE or not scope.members:
        return
    if kind == "attains" and (tied := _tied_layer(scope)):
        yield tied
    seen = set()
    for searching, exact in product((False, True) if search else (False,), (False, True)):
        for bound in _Layers(scope, searching, exact).bounds(kind):
            if bound and bound.pieces not in seen:
                seen.add(bound.pieces)
                yield bound


def searched_block(goal: Goal, depth: int, seconds: float) -> Block | None:
    """A block of so many repeated layers, sought to cross as often as the formula grows in them."""
    family, blocks = goal.scope.family, repeated_blocks(goal.scope.family, depth)
    if not blocks or sum(blocks[-1].widths) > LARGEST_BLOCK:
        return None
    pieces = family.with_powers(goal.claimed.pieces)
    counts = {len(member.widths): value(pieces, values) for values, member in goal.scope.members}
    growth = [counts[k] / counts[k - depth] for k in counts if counts.get(k - depth, 0) > 0]
    wanted = int(sympy.ceiling(growth[-1] - TOLERANCE)) if growth else 0
    return best_block(blocks[-1], wanted, seconds if wanted <= graph_bound(blocks[-1]) else 0)


def _head_blocks(layers: _Layers, seconds: float) -> Iterator[Theorem[Count] | None]:
    """A block for each run of layers that do not repeat: whole if it is small, or else singly."""
    family = layers.scope.family
    for places in head_segments(family):
        block = family.of_places(places)
        if places[1:] and sum((whole := block.at({})).widths) <= LARGEST_BLOCK:
            yield best_block(whole, graph_bound(whole), seconds).theorem
        else:
            is_last = [place + 1 == len(family.widths) for place in places]
            kinds: list[CountKind] = ["sloped" if last else "crossings" for last in is_last]
            yield from map(layers.theorem, places, kinds)


def by_blocks(goal: Goal, own: Block | None, seconds: float = 0) -> Iterator[Argument]:
    """Proofs in which layers without letters go in blocks, the repeated ones like ``own``."""
    scope, kind, layers = goal.scope, goal.claimed.kind, _Layers(goal.scope, exact=True)
    family = scope.family
    if kind != "attains" or family.inputs != ONE or not scope.members:
        return
    head, repeated = list(_head_blocks(layers, seconds)), []
    if own:
        shorter = repeated_blocks(family, len(own.architecture.widths) - 1)
        repeated = [layers.theorem(-1, "sloped") for _ in shorter[:1]]
        repeated += [*(best_block(block).theorem for block in shorter[1:]), own.theorem]
    elif family.tail:
        repeated = [layers.theorem(-1, "crossings")]
    if None in head + repeated:
        return
    parts, blocks = [Part(each) for each in head if each], [each for each in repeated if each]
    words = _words(kind, [*(part.lemma for part in parts), *blocks])
    if own:
        yield from in_blocks(goal, parts, blocks, words)
    elif len(head) < len(family.head):
        parts += [Part(block, family.repeats) for block in blocks]
        yield from goal.arguments([Bound(multiplied(scope, kind, parts), words)])
