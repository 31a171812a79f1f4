"""Upper bounds for all sizes: forms counted layer by layer, live pieces, and the product rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from graphs.architecture import Architecture
from theorems.claim import Json
from theorems.exhibits import Exhibit
from theorems.language.families import Family, varies
from theorems.language.formulas import latex, letters, normalise, to_sympy
from theorems.provers.case_trees.table import case_table
from theorems.provers.counting.ranges import Range, about, by_architecture, graph_bound

# The affine forms of neuron j of a group, and of a whole group of j. The verifier checks both.
_FORMS = {"linked": ("j", "j * (j + 1) / 2"), "dense": ("2 ** (j - 1)", "2 ** j - 1")}
_UNTIED = ("1", "j")
RATIOS = ("1", "1 / 2", "2", "2 / 3", "3 / 2", "3", "4")


class Proof(NamedTuple):
    """A proposed proof of a claim's own statement."""

    proof: Json
    words: str
    exhibits: tuple[Exhibit, ...] = ()


def ratios(scope: Range, formula: str) -> Sequence[str]:
    """Constants by which a layer's factor may differ from the formula's, if factors vary."""
    if not any(map(varies, scope.family.letters())):
        return RATIOS[:1]
    if any(map(varies, letters(formula))):
        return RATIOS
    return [str(number) for number in range(2, 17)]


def _forms_proof(kind: str, rule: str) -> Json:
    neuron, group = _FORMS.get(kind, _UNTIED)
    return {"rule": rule, "neuron": neuron, "group": group}


def layer_factor(family: Family, width: str) -> str:
    """By how much a layer can multiply the pieces, as a formula."""
    group = to_sympy(_FORMS.get(family.kind, _UNTIED)[1])
    j, w, n = sympy.Symbol("j", real=True), sympy.Symbol("W"), sympy.Symbol("N")
    chain = family.chain_of(width)
    if family.kind != "linked" or chain == width:
        return normalise(f"{group.subs(j, w)} + 1".replace("W", f"({width})"))
    full, last = (str(group.subs(j, size)) for size in (n, w))
    total = f"W // N * ({full}) + {last.replace('W', '(W % N)')} + 1"
    return normalise(total.translate({ord("W"): f"({width})", ord("N"): f"({chain})"}))


def derived(scope: Range) -> Json:
    """The theorem that counting forms gives for a family whose repeated layers are all alike."""
    family = scope.family
    factors = [f"({layer_factor(family, width)})" for width in family.head]
    if family.tail:
        repeats = f"{family.layers} - {len(family.head)}"
        factors.append(f"({layer_factor(family, family.tail)}) ** ({repeats})")
    statement = scope.statement("at-most", normalise(" * ".join(factors)))
    return {"statement": statement, "proof": _forms_proof(family.kind, "layer-forms")}


def by_forms(scope: Range, formula: str) -> Iterator[Proof]:
    """Proofs that need no search."""
    family = scope.family
    neuron, group = map(latex, _FORMS.get(family.kind, _UNTIED))
    words = "Where the layer before is affine, each neuron is one affine form."
    if family.kind in _FORMS:
        words = (
            f"Where the layer before is affine, neuron $j$ of a group takes ${neuron}$ affine "
            f"forms and a group of $j$ takes ${group}$, by induction on $j$."
        )
    cut = "adds at most one breakpoint" if family.inputs == "1" else "adds one hyperplane"
    for ratio in ratios(scope, formula):
        proof = _forms_proof(family.kind, "layer-forms") | {"ratio": ratio}
        yield Proof(proof, f"{words} Each form {cut}. Induction over the layers gives the bound.")
    if family.tail and not family.head and not letters(family.tail) and family.kind != "residual":
        live = f"A layer turns it into at most {2 ** min(int(family.tail), 64) - 1} such"
        yield Proof(
            _forms_proof(family.kind, "live-pieces"),
            f"Only a piece that is not constant can split. {live}, one for each pattern with a "
            "neuron on, and no two constant pieces are adjacent.",
        )


def block_architectures(scope: Range, depth: int) -> tuple[list[Architecture], list[Architecture]]:
    """The head as one block, and tails of 1 to ``depth`` layers. Both empty if widths vary."""
    family = scope.family
    if not family.tail or not scope.members or family.inputs != "1":
        return [], []
    if letters(*(size for width in family.widths for size in (width, family.chain_of(width)))):
        return [], []
    deepest, split = scope.members[-1].architecture, len(family.head)
    head = (
        [Architecture(family.kind, deepest.widths[:split], deepest.chains[:split])] if split else []
    )
    width, chain = int(family.tail), int(family.chain_of(family.tail))
    chains = (chain,) if family.kind == "linked" else ()
    return head, [Architecture(family.kind, (width,) * d, chains * d) for d in range(1, depth + 1)]


def by_product(head: list[Json], repeated: list[Json]) -> Proof:
    """The product rule, from bounds on the head and on 1, 2, ... of the repeated layers."""
    facts = ", ".join(
        f"{lemma['statement']['pieces']} for {lemma['statement']['architecture']}"
        for lemma in head + repeated
    )
    tables = [
        case_table(Architecture.parse(lemma["statement"]["architecture"]).network(), lemma["proof"])
        for lemma in head + repeated
        if lemma["proof"]["rule"] == "case-tree"
    ]
    return Proof(
        {"rule": "product", "lemmas": head, "repeated": repeated},
        f"The pieces are at most {facts}. On each piece of the earlier layers the later ones are "
        "a network of one input, so these bounds multiply to cover every depth.",
        tuple(filter(None, tables)),
    )


def by_lemmas(scope: Range, lemmas: list[Json]) -> Iterator[Proof]:
    """The product rule on proved bounds for single architectures, and the graph's for the rest."""
    known = by_architecture(lemmas, "at-most")
    head, tails = block_architectures(scope, max((len(a.widths) for a in known), default=0))
    if tails:
        bounds = [
            known.get(block) or about(block, "at-most", graph_bound(block), {"rule": "forms"})
            for block in head + tails
        ]
        yield by_product(bounds[: len(head)], bounds[len(head) :])
