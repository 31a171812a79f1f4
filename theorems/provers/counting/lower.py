"""Lower bounds for all sizes: a block for each layer, stacked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from graphs.architecture import Architecture
from theorems.claim import Json
from theorems.language.formulas import latex, letters, normalise, value
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block, any_width, found_block
from theorems.provers.counting.ranges import Range, graph_bound
from theorems.provers.counting.upper import Proof, block_architectures, ratios

TOLERANCE = sympy.Rational(1, 100)  # lower terms leave a formula's growth just above its base

# The paper's theorem 16, with one choice of the "small enough" slopes.
_CHAIN = {
    "rule": "chain",
    "first": "1",
    "slope": "e / 2 if j == 1 else e / (4 * j + 4)",
    "zero": "-j",
    "point": "1 if i == 0 else -i - 1 / 2",
    "invariant": "e > 0 and (i > j or s * v <= -e / 2) and (i <= j or v < 0)"
    " and (j > 1 or i > 0 or v == 2 * e)",
}


def _layer_block(scope: Range, place: int, kinds: Sequence[str]) -> Json | None:
    """The strongest block for the layer at this place, or for all from it on if they repeat."""
    family = scope.family
    width = family.widths[place]
    span = slice(place, None if place == len(family.head) else place + 1)
    layers = {
        size
        for _, member in scope.members
        for size in zip(member.widths[span], member.chains[span], strict=True)
    }
    fitting = [
        {**theorem, "at": {"w": width}}
        for theorem in any_width()
        if theorem["statement"]["kind"] in kinds
        and theorem["statement"]["architecture"] == f"{family.kind}:w"
        and all(
            chain <= 2 and value(theorem["statement"]["where"], {"w": w}) for w, chain in layers
        )
        and family.chain in (None, "2")
    ]
    if fitting or len(layers) != 1 or "crossings" not in kinds:
        return fitting[0] if fitting else None
    ((size, chain),) = layers
    return found_block(Architecture(family.kind, (size,), (chain,))).theorem


def _factor(citation: Json) -> str:
    pieces = str(citation["statement"]["pieces"])
    return pieces.replace("w", f"({citation['at']['w']})") if "at" in citation else pieces


def _words(kind: str, citations: list[Json]) -> str:
    verbs = {"crossings": "crosses a level {} times", "sloped": "has {} pieces with sloped ends"}
    verbs["sawtooth"] = "is a sawtooth of {} laps"
    parts = []
    for citation in citations:
        statement = citation["statement"]
        name = statement["architecture"]
        name = f"a layer of width ${latex(citation['at']['w'])}$" if "at" in citation else name
        count = f"${latex(normalise(_factor(citation)))}$"
        parts.append(f"{name} {verbs[statement['kind']].format(count)}")
    listed = "; ".join(dict.fromkeys(parts))
    teeth = any("at" in citation and letters(citation["at"]["w"]) for citation in citations)
    return (
        f"With the weights in the certificate, {listed}. "
        + "Each further tooth adds the same stretch, which covers every width. " * teeth
        + f"Stacked, {'the laps' if kind == 'sawtooth' else 'these counts'} multiply."
    )


def _stack(scope: Range, kind: str, own: Block | None) -> tuple[list[Json], list[Json]]:
    """Blocks for the head layers, and for each number of repeated layers up to ``own``'s."""
    family, depth = scope.family, len(own.architecture.widths) if own else 1
    inner = ["crossings"] if kind == "attains" else [kind]
    last = [*inner, "sloped"] if kind == "attains" else inner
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
    return ([], []) if None in head + repeated else (head, repeated)


def searched_block(scope: Range, formula: str, depth: int, seconds: float) -> Block | None:
    """A block of so many repeated layers, sought to cross as often as the formula grows in them."""
    tails = block_architectures(scope, depth)[1]
    if not tails or sum(tails[-1].widths) > LARGEST_BLOCK:
        return None
    counts = {len(member.widths): value(formula, values) for values, member in scope.members}
    growth = [counts[k] / counts[k - depth] for k in counts if counts.get(k - depth, 0) > 0]
    wanted = int(sympy.ceiling(growth[-1] - TOLERANCE)) if growth else 0
    return found_block(tails[-1], wanted, seconds * (wanted <= graph_bound(tails[-1])))


def by_blocks(scope: Range, kind: str, formula: str, own: Block | None = None) -> Iterator[Proof]:
    """Proofs by stacking. The repeated layers go one by one, or in blocks like ``own``."""
    family = scope.family
    if family.inputs != "1" or not scope.members:
        return
    if (
        kind == "attains"
        and family.kind == "linked"
        and len(family.head) == len(family.widths) == 1
    ):
        yield Proof(
            _CHAIN,
            "By induction along the chain, neuron $j$'s pre-activation alternates in sign over "
            "$j + 1$ fixed points, so the neuron adds $j$ breakpoints.",
        )
    head, repeated = _stack(scope, kind, own)
    if head or repeated:
        for ratio in ratios(scope, formula):
            proof = {"rule": "product", "lemmas": head, "repeated": repeated, "ratio": ratio}
            yield Proof(proof, _words(kind, head + repeated))


def derived(scope: Range, kind: str) -> Json | None:
    """The theorem that one-layer blocks give for a family whose repeated layers are all alike."""
    head, repeated = _stack(scope, kind, None) if scope.members else ([], [])
    factors = [f"({_factor(citation)})" for citation in head + repeated]
    if not factors:
        return None
    if repeated:
        factors[-1] += f" ** ({scope.family.layers} - {len(head)})"
    statement = scope.statement(kind, normalise(" * ".join(factors)))
    return {
        "statement": statement,
        "proof": {"rule": "product", "lemmas": head, "repeated": repeated},
    }
