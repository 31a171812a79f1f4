"""Lower bounds on regions for all sizes: fold each coordinate, and then cut generically."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

import sympy

from graphs.architecture import Architecture
from graphs.errors import InputError
from graphs.functions.evaluate import output_function
from graphs.network import Network
from theorems.language.families import Family, varies
from theorems.language.proofs import Concrete, Theorem, following_from
from theorems.language.statements import CountKind
from theorems.language.terms import FALSE, ONE, ZERO, Letter, Number, Sum, Term, call, letters_of
from theorems.language.values import folded, from_sympy, holds, latex, to_sympy
from theorems.provers.counting import lower
from theorems.provers.counting.blocks import LARGEST_BLOCK
from theorems.provers.counting.goals import Argument, Bound, Goal
from theorems.provers.counting.ranges import Range
from theorems.provers.regions.folds import one_input
from theorems.provers.regions.proofs import Folds

SEEDS = 8  # of searches for a block without flat ends
MOST_AXES_TRIED = 4


def arguments(goal: Goal) -> Iterator[Argument]:
    """Proofs of the goal, from each construction that the small members do not show too weak."""
    has_sum = any(isinstance(part, Sum) for part in goal.claimed.pieces.walk())
    for bound in bounds(goal.scope, bool(goal.claimed.count)):
        proof = bound.theorem.proof
        if isinstance(proof, Folds) and _is_enough(goal, bound.pieces):
            for termwise in (False, True) if has_sum else (False,):
                yield Argument(replace(proof, termwise=termwise), bound.words)


def _is_enough(goal: Goal, count: Term) -> bool:
    """Whether the count is as large as is claimed, in the small members and in some wider ones."""
    with suppress(InputError):  # too large to tell here, so the verifier is asked
        for values in goal.scope.spread_values():
            if goal.slack(count, values).is_negative:
                return False
    return goal.is_met_by(count)


def bounds(scope: Range, linear: bool) -> Iterator[Bound]:
    """The constructions that count linear regions or, if those are not asked for, any regions."""
    return (bound for bound in _constructions(scope) if bound.theorem.statement.count or not linear)


def _constructions(scope: Range) -> Iterator[Bound]:
    """On as many axes as there are inputs, and then on fewer."""
    for axes in _axes(scope) if scope.members else ():
        yield from _cut_after_folds(scope, axes)
        for grid in _on_each_axis(scope, scope.family, axes, "attains"):
            words = f"The network is a sum of functions of one input each. {grid.words}"
            yield _bound(scope, grid.pieces**axes, Folds(axes, grid.theorem), words)


def _axes(scope: Range) -> list[Term]:
    family = scope.family
    fewest = min(min(each.inputs, *each.widths) for _, each in scope.members)
    options = [family.inputs, *map(Number, range(min(fewest, MOST_AXES_TRIED), 0, -1))]
    if family.depth != ONE and not varies(*family.sizes):
        options.append(folded(call("min", family.inputs, *family.widths)))
    return list(dict.fromkeys(options))


def _bound(scope: Range, count: Term, proof: Folds, words: str, linear: bool = True) -> Bound:
    stated = replace(scope.statement("attains", folded(count)), count="linear" if linear else None)
    return Bound(Theorem(stated, proof), words)


def _group(family: Family, place: int) -> Term:
    """How many neurons of a layer go together, so that no link runs from one copy to the next."""
    return family.group(place) if family.wiring.within == "link" else ONE


def _on_each_axis(scope: Range, layers: Family, axes: Term, kind: CountKind) -> Iterator[Bound]:
    """What one axis can do with its share of each of these layers."""
    shares = list(layers.widths)
    for place, width in enumerate(layers.widths if axes != ONE else ()):
        group = _group(layers, place)
        shares[place] = folded(_quotient(width, group * axes) * group)
    if ZERO not in shares:
        share = Range(replace(layers, widths=tuple(shares), inputs=ONE), scope.at({}).where)
        for bound in () if share.flaws else lower.bounds(share, kind):
            if (
                bound.theorem.statement.family.depth != share.family.depth
            ):  # later layers pass it on
                whole = Theorem(share.statement(kind, bound.pieces), following_from(bound.theorem))
                bound = bound._replace(theorem=whole)
            yield bound


def _quotient(width: Term, divisor: Term) -> Term:
    """The quotient rounded down, written without rounding where it is plainly whole."""
    exact = sympy.cancel(to_sympy(width / divisor))
    is_whole = exact.is_polynomial() and all(
        c.is_Integer for c in exact.as_coefficients_dict().values()
    )
    return width if divisor == ONE else from_sympy(exact) if is_whole else width // divisor


def _all_but_last(family: Family) -> Family:
    if family.layers:
        return replace(family, layers=folded(family.layers - 1))
    return family.of_places(range(len(family.widths) - 1))


@cache
def _block(architecture: Architecture) -> Concrete | None:
    """A group of one input with many pieces on different lines, with few flat ends."""
    found = []
    for seed in range(SEEDS):
        network = one_input(architecture, "pieces", seed=seed)
        function = output_function(network)
        lines = list(zip(function.slopes, function.intercepts, strict=True))
        if len(set(lines)) == len(lines) > 1:
            found.append((len(lines), -_flat_ends(network), seed, network))
            if _flat_ends(network) == 0 or architecture.widths == (1,):
                break
    return Concrete(architecture, max(found)[-1]) if found else None


def _flat_ends(network: Network) -> int:
    slopes = output_function(network).slopes
    return [slopes[0], slopes[-1]].count(0)


def _stay_apart(scope: Range, block: Concrete, copies: Term, axes: Term, boxes: Term) -> bool:
    """Whether no small member has flat cells that reach from one box into the next."""
    if all(output_function(block.network).slopes):
        return True
    flat_ends = _flat_ends(block.network)
    bounded = copies >= axes + flat_ends if flat_ends < 2 else FALSE
    return all(holds(bounded | (boxes <= 1), values) for values, _ in scope.members)


def _last_groups(family: Family) -> Iterator[Architecture]:
    """The parts of one input that the last layer may hold copies of."""
    sizes = [_group(family, -1)]
    if family.wiring.within == "mix":
        sizes[:0] = [family.widths[-1], Number(2)]
    for size in dict.fromkeys(sizes):
        group = replace(family.layer(-1), widths=(size,), inputs=ONE)
        if isinstance(size, Number) and size.value <= LARGEST_BLOCK and not group.letters():
            yield group.at({})


def _cut_after_folds(scope: Range, axes: Term) -> Iterator[Bound]:
    family = scope.family
    is_deep = family.depth != ONE
    if varies(*family.sizes) or (is_deep and family.tail and _may_lack_layers(scope)):
        return
    for block in filter(None, map(_block, _last_groups(family))):
        size, width = block.architecture.widths[0], family.widths[-1]
        copies = _quotient(width, Number(size))
        if scope.values_of(copies)[0] < 1:
            continue
        cuts = output_function(block.network).pieces - 1
        cells = _cells(copies, cuts, axes, letters_of(scope.where))
        is_open_sum = isinstance(cells, Sum) and bool(axes.letters())
        proof = Folds(axes, None, block, copies, termwise=is_open_sum)
        bundles = "hyperplanes" if cuts == 1 else f"bundles of {cuts} parallel hyperplanes"
        words = f"The last layer bends along ${latex(copies)}$ {bundles} in general position."
        if not is_deep:
            yield _bound(scope, cells, proof, words)
            continue
        for fold in _on_each_axis(scope, _all_but_last(family), axes, "crossings"):
            boxes = folded(fold.pieces**axes)
            folding = (
                f"The layers before the last fold each of ${latex(axes)}$ coordinates, and so map "
                f"${latex(boxes)}$ boxes onto one cube. {fold.words} {words} Each box holds all "
                "the cells."
            )
            linear = _stay_apart(scope, block, copies, axes, boxes)
            yield _bound(scope, boxes * cells, replace(proof, fold=fold.theorem), folding, linear)


def _may_lack_layers(scope: Range) -> bool:
    """Whether some member has no repeated layer to be the last, or no layer before that."""
    family = scope.family
    return scope.values_of(family.repeats)[0] < 1 or scope.values_of(family.depth)[0] < 2


def _cells(bundles: Term, cuts: int, axes: Term, taken: list[str]) -> Term:
    """The cells of so many bundles in general position, each of ``cuts`` parallel hyperplanes."""
    if cuts == 1:
        return call("binomial_sum", bundles, axes)
    j = Letter("j" + "".join(name for name in taken if name.startswith("j")))
    return Sum(call("binomial", bundles, j) * cuts**j, j.name, ZERO, axes)
