"""Lower bounds for all sizes: a block for each layer, stacked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy

from theorems.language.proofs import Product, Proof, Theorem
from theorems.language.reading import condition, formula
from theorems.language.statements import Count, CountKind
from theorems.language.terms import ONE, Condition, Number, Term, letters_of, product
from theorems.language.values import holds, latex, value
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block, any_width, found_block
from theorems.provers.counting.ranges import Range, graph_bound
from theorems.provers.counting.upper import Argument, block_architectures, ratios

TOLERANCE = sympy.Rational(1, 100)  # lower terms leave a formula's growth just above its base

Blocks = list[Theorem[Count]]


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


def _layer_block(scope: Range, place: int, kinds: Sequence[CountKind]) -> Theorem[Count] | None:
    """The strongest block for the layer at this place, or for all from it on if they repeat."""
    family = scope.family
    span = slice(place, None if place == len(family.head) else place + 1)
    layers = {
        size
        for _, member in scope.members
        for size in zip(member.widths[span], member.chains[span], strict=True)
    }
    for theorem in any_width() if family.chain in (None, Number(2)) else []:
        stated = theorem.statement
        alike = (stated.family.kind, "relu") == (family.kind, family.activation)
        if alike and stated.kind in kinds and all(holds(stated.where, {"w": w}) for w, _ in layers):
            return theorem.cited({"w": family.widths[place]})
    if len(layers) != 1 or "crossings" not in kinds:
        return None
    ((size, chain),) = layers
    only = replace(scope.members[0].architecture, widths=(size,), chains=(chain,))
    return found_block(only).theorem


def _factor(block: Theorem[Count]) -> Term:
    return block.statement.pieces.at(block.at)


def _words(kind: CountKind, blocks: Blocks) -> str:
    verbs = {"crossings": "crosses a level {} times", "sloped": "has {} pieces with sloped ends"}
    verbs["sawtooth"] = "is a sawtooth of {} laps"
    parts = []
    for block in blocks:
        name = f"a layer of width ${latex(block.at['w'])}$" if block.at else block.statement.family
        count = f"${latex(_factor(block))}$"
        parts.append(f"{name} {verbs[block.statement.kind].format(count)}")
    words = f"With the weights in the certificate, {'; '.join(dict.fromkeys(parts))}. "
    if any(letters_of(*block.at.values()) for block in blocks):
        words += "Each further tooth adds the same stretch, which covers every width. "
    return words + f"Stacked, {'the laps' if kind == 'sawtooth' else 'these counts'} multiply."


def _stack(scope: Range, kind: CountKind, own: Block | None) -> tuple[Blocks, Blocks]:
    """Blocks for the head layers, and for each number of repeated layers up to ``own``'s."""
    family, depth = scope.family, len(own.architecture.widths) if own else 1
    inner: list[CountKind] = ["crossings"] if kind == "attains" else [kind]
    last: list[CountKind] = [*inner, "sloped"] if kind == "attains" else inner
    head = [
        _layer_block(scope, place, last if place + 1 == len(family.widths) else inner)
        for place in range(len(family.head))
    ]
    repeated = []
    if family.tail:
        _, tails = block_architectures(scope, depth)
        repeated = [_layer_block(scope, len(head), last if depth > 1 else inner)]
        repeated += [found_block(tail).theorem for tail in tails[1:-1]]
        repeated = [*repeated[: depth - 1], own.theorem] if own else repeated
    if None in head + repeated:
        return [], []
    return list(filter(None, head)), list(filter(None, repeated))


def searched_block(scope: Range, pieces: Term, depth: int, seconds: float) -> Block | None:
    """A block of so many repeated layers, sought to cross as often as the formula grows in them."""
    tails = block_architectures(scope, depth)[1]
    if not tails or sum(tails[-1].widths) > LARGEST_BLOCK:
        return None
    counts = {len(member.widths): value(pieces, values) for values, member in scope.members}
    growth = [counts[k] / counts[k - depth] for k in counts if counts.get(k - depth, 0) > 0]
    wanted = int(sympy.ceiling(growth[-1] - TOLERANCE)) if growth else 0
    return found_block(tails[-1], wanted, seconds if wanted <= graph_bound(tails[-1]) else 0)


def by_blocks(scope: Range, claimed: Count, own: Block | None = None) -> Iterator[Argument]:
    """Proofs by stacking. The repeated layers go one by one, or in blocks like ``own``."""
    family, kind = scope.family, claimed.kind
    if family.inputs != ONE or not scope.members:
        return
    if kind == "attains" and family.wiring.within == "link" and family.depth == ONE:
        yield Argument(
            _CHAIN,
            "By induction along the chain, neuron $j$'s pre-activation alternates in sign over "
            "$j + 1$ fixed points, so the neuron adds $j$ breakpoints.",
        )
    head, repeated = _stack(scope, kind, own)
    if head or repeated:
        for ratio in ratios(scope, claimed.pieces):
            yield Argument(Product(head, repeated, ratio), _words(kind, head + repeated))


def derived(scope: Range, kind: CountKind) -> Theorem[Count] | None:
    """The theorem that one-layer blocks give for a family whose repeated layers are all alike."""
    head, repeated = _stack(scope, kind, None) if scope.members else ([], [])
    if not head and not repeated:
        return None
    powers = [_factor(block) ** scope.family.repeats for block in repeated]
    count = product([*map(_factor, head), *powers])
    return Theorem(scope.statement(kind, count), Product(head, repeated))
