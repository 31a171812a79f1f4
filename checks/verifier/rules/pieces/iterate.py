"""The rule ``iterate``: one block again and again, with the turns of the function counted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from checks.verifier.errors import require
from checks.verifier.exact.polyline import Polyline
from checks.verifier.formulas.terms import (
    ONE,
    ZERO,
    Condition,
    Letter,
    Term,
    is_whole,
    letters,
    substitute,
    term,
    total,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Run
from checks.verifier.kernel.scope import Scope, free_letters
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.citing import ANY_FAMILY, Block, by_invariant
from checks.verifier.rules.fitting import fits

Corner = tuple[Fraction, Fraction, Fraction]  # the values at a vertex and at its two neighbours
DONE = Letter("_j")


def corners_of(function: Polyline) -> Counter[Corner]:
    """The corner at each breakpoint. The two rays are followed for a length of 1."""
    require(function.breaks, "the start must bend")
    places = (function.breaks[0] - 1, *function.breaks, function.breaks[-1] + 1)
    values = [*map(function.at, places)]
    return Counter(zip(values, values[1:], values[2:], strict=False))


def corners_after(corner: Corner, block: Polyline) -> Counter[Corner]:
    """What the block makes of a vertex and of the segment to its left."""

    def path(a: Fraction, b: Fraction) -> list[Fraction]:
        between = [x for x in block.breaks if min(a, b) < x < max(a, b)]
        return [block.at(x) for x in (a, *sorted(between, reverse=a > b), b)]

    before, here, after = corner
    values = [*path(before, here), path(here, after)[1]]
    return Counter(zip(values, values[1:], values[2:], strict=False))


def is_turn(corner: Corner) -> bool:
    """Whether the function changes there between rising, falling and level."""
    a, b, c = corner
    return (a < b, a > b) != (b < c, b > c)


@dataclass(frozen=True)
class Iterate(Rule[Reaches]):
    """The function of ``start``, followed so many ``times`` by that of ``block``.

    Only the listed ``corners`` are counted, as _c1, _c2, .... The block acts linearly on these
    counts, and the ``invariant`` holds of them after _j blocks.
    """

    name = "iterate"
    accepts = ANY_FAMILY | {"Reaches"}

    start: Block
    block: Block
    times: Term
    corners: tuple[Corner, ...]
    invariant: Condition

    def obligations(self, statement: Reaches) -> Iterator[Obligation]:
        scope, first, further = (
            Scope.of(statement),
            self.start.architecture,
            self.block.architecture,
        )
        alike = (first.kind, first.activation) == (further.kind, further.activation)
        require(
            alike and len(set(further.layers())) == 1, "expected blocks of one kind and like layers"
        )
        require(len(set(self.corners)) == len(self.corners), "a corner is listed twice")
        require(letters(self.times) <= free_letters(statement), "times has a stray letter")
        width, chain = further.layers()[0]
        repeated = Run(term(width), term(chain), further.depth() * self.times)
        yield Holds(is_whole(self.times) & (self.times >= 0), scope.fixed)
        yield from fits(replace(first, runs=(*first.runs, repeated)), statement.networks, scope)
        yield Fact.COMPOSITION
        yield Fact.CORNERS
        count = {corner: Letter(f"_c{n}") for n, corner in enumerate(self.corners, 1)}
        block, at_first = self.block.function(), corners_of(self.start.function())
        images = {corner: corners_after(corner, block) for corner in count}
        start = {count[new].name: term(at_first[new]) for new in count}
        step = {
            count[new].name: total(
                ZERO, *(count[old] * n for old in count if (n := images[old][new]))
            )
            for new in count
        }
        yield from by_invariant(
            self.invariant,
            start | {DONE.name: ZERO},
            step | {DONE.name: DONE + 1},
            at_start=scope.fixed,
            at_step=scope.fixed & (DONE >= 0),
            reals=start,
        )
        pieces = total(ONE, *(count[corner] for corner in count if is_turn(corner)))
        known = scope.fixed & substitute(self.invariant, {DONE.name: self.times})
        yield Holds(pieces >= statement.amount, known, frozenset(start))
