"""Upper bounds for all sizes: forms counted layer by layer, live pieces, and the product rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from graphs.architecture import Architecture
from theorems.exhibits import Exhibit
from theorems.language.families import Family, varies
from theorems.language.proofs import Product, Proof, Recorded, Theorem
from theorems.language.statements import Count
from theorems.language.terms import ONE, Letter, Number, Term, letters_of, product, term
from theorems.language.values import latex
from theorems.maxima.problem import layers_of
from theorems.provers.case_trees.table import case_table
from theorems.provers.counting.ranges import Range, bound_from_graph, by_architecture

J = Letter("j")

# The affine forms of neuron j of a group, and of a whole group of j. The verifier checks both.
_FORMS = {"nothing": (ONE, J), "link": (J, J * (J + 1) / 2), "mix": (2 ** (J - 1), 2**J - 1)}
RATIOS = [term(Fraction(ratio)) for ratio in ("1", "1/2", "2", "2/3", "3/2", "3", "4")]


class Argument(NamedTuple):
    """A proposed proof of a claim's own statement, with what a reader is told of it."""

    proof: Proof
    words: str
    exhibits: tuple[Exhibit, ...] = ()


@dataclass(frozen=True)
class LayerForms(Proof):
    RULE = "layer-forms"
    neuron: Term
    group: Term
    ratio: Term | None = None


@dataclass(frozen=True)
class LivePieces(Proof):
    RULE = "live-pieces"
    neuron: Term
    group: Term


def ratios(scope: Range, formula: Term) -> Sequence[Term]:
    """Constants by which a layer's factor may differ from the formula's, if factors vary."""
    if not varies(*scope.family.sizes):
        return RATIOS[:1]
    return RATIOS if varies(formula) else [Number(number) for number in range(2, 17)]


def layer_factor(family: Family, place: int) -> Term:
    """By how much a layer can multiply the pieces."""
    group, width, chain = _FORMS[family.wiring.within][1], family.widths[place], family.group(place)
    if family.wiring.within != "link" or chain == width:
        return group.at({"j": width}) + 1
    return width // chain * group.at({"j": chain}) + group.at({"j": width % chain}) + 1


def derived(scope: Range) -> Theorem[Count]:
    """The theorem that counting forms gives for a family whose repeated layers are all alike."""
    family = scope.family
    bound = product(layer_factor(family, place) for place in range(len(family.head)))
    if family.tail:
        bound *= layer_factor(family, -1) ** family.repeats
    return Theorem(scope.statement("at-most", bound), LayerForms(*_FORMS[family.wiring.within]))


def by_forms(scope: Range, formula: Term) -> Iterator[Argument]:
    """Proofs that need no search."""
    family = scope.family
    neuron, group = _FORMS[family.wiring.within]
    words = "Where the layer before is affine, each neuron is one affine form."
    if family.wiring.within != "nothing":
        words = (
            f"Where the layer before is affine, neuron $j$ of a group takes ${latex(neuron)}$ "
            f"affine forms and a group of $j$ takes ${latex(group)}$, by induction on $j$."
        )
    cut = "adds at most one breakpoint" if family.inputs == ONE else "adds one hyperplane"
    words += f" Each form {cut}. Induction over the layers gives the bound."
    for ratio in ratios(scope, formula):
        yield Argument(LayerForms(neuron, group, ratio), words)
    if isinstance(family.tail, Number) and not family.head and family.kind != "residual":
        live = 2 ** min(family.tail.value, 64) - 1
        yield Argument(
            LivePieces(neuron, group),
            f"Only a piece that is not constant can split. A layer turns it into at most {live} "
            "such, one for each pattern with a neuron on, and no two constant pieces are adjacent.",
        )


def block_architectures(scope: Range, depth: int) -> tuple[list[Architecture], list[Architecture]]:
    """The head as one block, and tails of 1 to ``depth`` layers. Both empty if widths vary."""
    family = scope.family
    if not family.tail or not scope.members or family.inputs != ONE:
        return [], []
    if letters_of(*replace(family, layers=None).sizes):
        return [], []
    split = len(family.head)
    deepest = replace(family, layers=Number(split + depth)).at({})
    head = [layers_of(deepest, slice(split))] if split else []
    return head, [layers_of(deepest, slice(split, split + d)) for d in range(1, depth + 1)]


def by_product(head: list[Theorem[Count]], repeated: list[Theorem[Count]]) -> Argument:
    """The product rule, from bounds on the head and on 1, 2, ... of the repeated layers."""
    lemmas = head + repeated
    facts = ", ".join(f"{each.statement.pieces} for {each.statement.family}" for each in lemmas)
    tables = [
        case_table(lemma.statement.family.at({}).network(), lemma.proof.data)
        for lemma in lemmas
        if isinstance(lemma.proof, Recorded)
    ]
    return Argument(
        Product(head, repeated),
        f"The pieces are at most {facts}. On each piece of the earlier layers the later ones are "
        "a network of one input, so these bounds multiply to cover every depth.",
        tuple(filter(None, tables)),
    )


def by_lemmas(scope: Range, lemmas: list[Theorem[Count]]) -> Iterator[Argument]:
    """The product rule on proved bounds for single architectures, and the graph's for the rest."""
    known = by_architecture(lemmas, "at-most")
    if not known:
        return
    head, tails = block_architectures(scope, max(len(each.widths) for each in known))
    if tails:
        bounds = [known.get(block) or bound_from_graph(block) for block in head + tails]
        yield by_product(bounds[: len(head)], bounds[len(head) :])
