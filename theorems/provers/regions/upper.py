"""Upper bounds on regions for all sizes: hyperplanes counted layer by layer, in the right rank."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import comb

import sympy

from graphs.architecture import Architecture
from theorems.language.families import Family, varies
from theorems.language.proofs import Forms, Theorem
from theorems.language.statements import Count
from theorems.language.terms import Number, Sum, Term, call, choice, letters_named, term
from theorems.language.values import from_sympy
from theorems.provers.counting import upper
from theorems.provers.counting.goals import Argument, Bound, Goal, layer_ratio
from theorems.provers.counting.ranges import Range
from theorems.provers.counting.trials import threshold
from theorems.provers.regions.proofs import Ranks
from theorems.provers.regions.ranks import rank_bound

LEFT, RANK = letters_named("_j _r")  # as the verifier's induction calls them
MOST_RANKS = 4  # for which the recurrence over the layers is solved
MEMBERS_TALLIED = 60

BY_RANKS = (
    "Where the layers before are affine of rank $r$, a layer cuts a region as it would cut "
    "$r$-space, and each neuron that is off there is one value fewer to pass on."
)


@cache
def tallied(architecture: Architecture) -> Theorem[Count]:
    """The bound for one architecture."""
    regions = rank_bound(architecture.network(), architecture.inputs)
    return Theorem(Count.of("at-most", architecture, regions), Ranks())


def bounds(scope: Range) -> Iterator[Bound]:
    """The bounds that come with a formula of their own."""
    family = scope.family
    if not family.letters():
        yield Bound(tallied(family.at({})), BY_RANKS)
    elif family.activation != "maxout":
        yield upper.by_forms(scope)


def arguments(goal: Goal) -> Iterator[Argument]:
    """Proofs of the goal. There are none if the tally of some small member is above the claim."""
    scope, family = goal.scope, goal.scope.family
    for member in scope.members[:MEMBERS_TALLIED]:
        if tallied(member.architecture).statement.number >= threshold(goal.claimed, member):
            return
    yield from goal.arguments(bounds(scope))
    if not family.letters():
        return
    ratio = layer_ratio(scope, goal.claimed.pieces)
    if any(isinstance(part, Sum) for part in goal.claimed.pieces.walk()):
        yield Argument(Ranks(termwise=True), f"{BY_RANKS} The sums agree term by term.")
    if family.activation != "maxout":
        yield from _by_narrowest(family, ratio)
    yield Argument(Ranks(ratio=ratio), BY_RANKS)
    if potential := _potential(family):
        words = f"{BY_RANKS} Induction over the layers solves the recurrence."
        yield Argument(Ranks(potential), words)


def _by_narrowest(family: Family, ratio: Term) -> Iterator[Argument]:
    """Zaslavsky's count in the dimension of the narrowest layer so far, and two bounds on it."""
    words = (
        "A layer of $m$ bends cuts a region into at most $\\sum_{j \\le r} \\binom{m}{j}$ parts, "
        "where $r$ is at most the number of inputs and the width of any layer before."
    )
    yield Argument(Forms(sharp=True, ratio=ratio), words)
    if varies(*family.sizes):
        return
    bends = [upper.bends(family, place) for place in range(len(family.widths))]
    for ceilings in ([(m + 1) ** family.inputs for m in bends], [2**m for m in bends]):
        pairs = zip(bends, ceilings, strict=True)
        steps = [[call("binomial_sum", m, family.inputs) <= ceiling] for m, ceiling in pairs]
        yield Argument(Forms(steps=steps), f"{words} That is at most $2^m$, and $(m + 1)^r$.")


def _potential(family: Family) -> Term | None:
    """In closed form, what _j plain layers of the repeated width make of a region of rank _r."""
    if (family.kind, family.activation) != ("feedforward", "relu"):
        return None
    if not isinstance(family.tail, Number):
        return None
    width = family.tail.value
    top = min(width, family.inputs.value) if isinstance(family.inputs, Number) else width
    if top > MOST_RANKS:
        return None
    layer = sympy.zeros(top + 1)
    for rank, off in product(range(top + 1), repeat=2):
        layer[rank, min(rank, width - off)] += comb(width, off) if off <= rank else 0
    layers = sympy.Symbol("j", integer=True, nonnegative=True)
    counts = [from_sympy(sympy.expand(each)) for each in layer**layers * sympy.ones(top + 1, 1)]
    potential = term(1)
    for rank, count in enumerate(counts[1:], 1):
        potential = choice(count.at({layers.name: LEFT}), rank <= RANK, potential)
    return potential
