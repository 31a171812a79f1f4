"""Upper bounds for all sizes: forms counted layer by layer, and products of bounds on blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from graphs.activations import ACTIVATIONS
from graphs.architecture import Architecture
from theorems.exhibits import Exhibit
from theorems.language.families import Family, varies
from theorems.language.proofs import Forms, Part, Recorded, Theorem
from theorems.language.statements import Count
from theorems.language.terms import ONE, ZERO, Number, Term, call, letters_named, product
from theorems.language.values import folded, latex
from theorems.provers.case_trees.table import case_table
from theorems.provers.counting.clamps import Clamps, clamped
from theorems.provers.counting.curves import by_curves
from theorems.provers.counting.goals import Argument, Bound, Goal, counted_by
from theorems.provers.counting.ranges import Range
from theorems.provers.counting.stacks import (
    head_segments,
    in_blocks,
    multiplied,
    over_layers,
    repeated_blocks,
)

PAIR = Number(2)
J, WIDTH = letters_named("j width")
DONE, PIECES, LIVE = letters_named("_j _pieces _live")  # as the verifier's induction calls them

BlockBound = Callable[[Architecture], Theorem[Count]]


def _activation_pieces(family: Family) -> Term:
    return family.rank or Number(ACTIVATIONS[family.activation].kinks + 1)


def _group_bends(family: Family, size: Term) -> Term:
    """The bends of so many neurons that are tied together."""
    if family.wiring.within == "link" and family.activation == "relu":
        return size * (size + 1) / 2
    return _activation_pieces(family) ** size - 1


def bends(family: Family, place: int) -> Term:
    """How often the layer at this place can bend on one piece of the layers before."""
    width, chain = family.widths[place], family.group(place)
    if chain == ONE:
        return (_activation_pieces(family) - 1) * width
    if chain == width:
        return folded(_group_bends(family, width))
    whole_groups = width // chain * folded(_group_bends(family, chain))
    return folded(whole_groups + _group_bends(family, width % chain))


def _forms_words(family: Family) -> str:
    words = "Where the layer before is affine, each neuron is one affine form."
    cut = "adds at most one breakpoint" if family.inputs == ONE else "adds one hyperplane"
    if family.wiring.within != "nothing":
        count = latex(_group_bends(family, J))
        words = (
            f"Where the layer before is affine, a group of $j$ neurons takes ${count}$ affine "
            "forms, by induction on $j$."
        )
    elif (kinks := _activation_pieces(family) - 1) != ONE:
        cut = f"adds at most ${latex(kinks)}$ {'breakpoints' if family.inputs == ONE else 'bends'}"
    return f"{words} Each form {cut}. Induction over the layers gives the bound."


def by_forms(scope: Range, *, rounded: bool = False) -> Bound:
    """Each layer multiplies the count by the parts that its bends cut one part into.

    ``rounded`` up, b bends count as 2b parts.
    """
    family = scope.family

    def factor(place: int) -> Term:
        if family.inputs == ONE:
            return 2 * bends(family, place) if rounded else bends(family, place) + 1
        return folded(call("binomial_sum", bends(family, place), family.inputs))

    count = product(map(factor, range(len(family.head))))
    if family.tail:
        count *= over_layers(factor(-1), family.repeats)
    return Bound(Theorem(scope.statement("at-most", count), Forms()), _forms_words(family))


def _live_parts(family: Family, place: int) -> Term:
    """Into how many stretches that are not constant the layer can cut one such."""
    width, parts = family.widths[place], bends(family, place) + 1
    if family.wiring.passes_on != "layer" or not isinstance(width, Number) or width.value > 2:
        return parts
    if flat := ACTIVATIONS[family.activation].constants:
        patterns = _activation_pieces(family) ** width - flat**width.value
        return folded(call("min", parts, patterns))
    return ONE if width == ONE and family.slope is not None and family.slope >= 0 else parts


def by_live_stretches(scope: Range) -> Bound | None:
    """A bend adds a piece only where the layers before are not constant. Narrow ones often are."""
    family = scope.family
    if family.inputs != ONE or varies(*family.sizes):
        return None
    if all(_live_parts(family, at) == bends(family, at) + 1 for at in range(len(family.widths))):
        return None
    pieces: Term = ONE
    live: Term = ONE
    for place in range(len(family.head)):
        grown = pieces + bends(family, place) * live
        if family.activation == "relu" and family.widths[place] == ONE:
            grown = call("min", grown, pieces * 3 // 2 + 1)
        pieces, live = folded(grown), live * _live_parts(family, place)
    invariant = None
    if family.tail:
        added, growth = bends(family, -1), _live_parts(family, -1)
        if growth == ONE:
            pieces += added * live * DONE
        else:
            share = ONE if growth == added + 1 else folded(added / (growth - 1))
            pieces, live = pieces + share * live * (growth**DONE - 1), live * growth**DONE
        invariant = (pieces >= PIECES) & (live >= LIVE) & (LIVE >= ZERO)
        pieces, live = (each.at({DONE.name: family.repeats}) for each in (pieces, live))
    if ACTIVATIONS[family.activation].constants:
        pieces = call("min", pieces, 2 * live + 1)
    words = (
        "Only a piece that is not constant can split, and a narrow layer leaves few such: one for "
        "each pattern in which a neuron is not constant. No two constant pieces are adjacent."
    )
    stated = scope.statement("at-most", folded(pieces))
    return Bound(Theorem(stated, Forms(sharp=True, invariant=invariant)), words)


def by_clamps(scope: Range) -> Bound | None:
    """Where the last two layers are linked pairs, each live stretch before them adds few kinks."""
    family = scope.family
    if (family.kind, family.activation, family.inputs) != ("linked", "relu", ONE):
        return None
    last = [-1] if family.tail else [-2, -1]
    if varies(*family.sizes) or (not family.tail and len(family.widths) < 2):
        return None
    if any((family.widths[place], family.group(place)) != (PAIR, PAIR) for place in last):
        return None
    if family.tail and min(scope.values_of(family.repeats), default=0) < 2:
        return None
    live = product(_live_parts(family, at) for at in range(len(family.widths) - len(last)))
    if family.tail:
        live *= _live_parts(family, -1) ** (family.repeats - 2)
    lemma = clamped(Architecture("linked", (PAIR.value, PAIR.value)))
    kinks = lemma.statement.number - 1
    words = (
        "Only a piece that is not constant can split, and a pair turns one into at most 3 such. "
        f"The last two layers give each at most {kinks} kinks, those at its ends included."
    )
    stated = scope.statement("at-most", folded(live * kinks + 1))
    return Bound(Theorem(stated, Clamps(lemma)), words)


def bounds(scope: Range) -> Iterator[Bound]:
    """The bounds that need no search, the plainest first."""
    yield by_forms(scope)
    if sharp := by_live_stretches(scope):
        yield sharp
    if curved := by_curves(scope):
        yield curved
    if clamped_bound := by_clamps(scope):
        yield clamped_bound


def derived(scope: Range) -> Theorem[Count]:
    """The theorem that counting forms gives."""
    return by_forms(scope).theorem


def _any_width(family: Family, place: int) -> Theorem[Count]:
    """The bound for the layer at this place, as a case of that for any width."""
    layer = replace(family.layer(place), widths=(WIDTH,))
    return derived(Range(layer, WIDTH >= 1)).cited({WIDTH.name: family.widths[place]})


def by_blocks(goal: Goal, depth: int, bound_of: BlockBound) -> Iterator[Argument]:
    """The product rule, with ``bound_of`` for the blocks that have no letters."""
    family = goal.scope.family
    segments = [family.of_places(places) for places in head_segments(family)]
    repeated = [*map(bound_of, repeated_blocks(family, depth))]
    head = [
        Part(_any_width(block, 0) if block.letters() else bound_of(block.at({})))
        for block in segments
    ]
    lemmas = [part.lemma for part in head] + repeated
    facts = ", ".join(
        f"${latex(counted_by(each))}$ for {each.statement.family.specialised(each.at)}"
        for each in lemmas
    )
    words = (
        f"The pieces are at most {facts}. On each piece of the earlier layers the later ones are "
        "a network of one input, so these bounds multiply to cover every depth."
    )
    tables = tuple(filter(None, map(_case_table, lemmas)))
    if repeated:
        yield from in_blocks(goal, head, repeated, words, tables)
    elif any(not block.letters() for block in segments):
        tail = [Part(_any_width(family, -1), family.repeats)] if family.tail else []
        theorem = multiplied(goal.scope, "at-most", head + tail)
        yield from goal.arguments([Bound(theorem, words, tables)])


def _case_table(lemma: Theorem[Count]) -> Exhibit | None:
    if isinstance(lemma.proof, Recorded):
        return case_table(lemma.statement.family.at({}).network(), lemma.proof.data)
    return None
