"""An exact count for one block that is applied again and again, from the corners that it makes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from gmpy2 import mpq

from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from theorems.language.proofs import Concrete, Proof
from theorems.language.terms import Condition, Letter, Term, all_of

Corner: TypeAlias = tuple[mpq, mpq, mpq]  # the values at a vertex and at its two neighbours


@dataclass(frozen=True)
class Iterate(Proof):
    """After _j ``times`` the ``block``, the counts _c1, _c2, ... of corners meet the invariant."""

    RULE = "iterate"
    start: Concrete
    block: Concrete
    times: Term
    corners: Sequence[Corner]
    invariant: Condition


def _corners(values: Sequence[mpq]) -> Counter[Corner]:
    return Counter(zip(values, values[1:], values[2:], strict=False))


def _after(block: PiecewiseLinear, values: Sequence[mpq]) -> list[mpq]:
    """The values at the vertices of the block's image of the path through these."""
    image = [block(values[0])]
    for here, there in pairwise(values):
        passed = [x for x in block.breakpoints if min(here, there) < x < max(here, there)]
        image += map(block, [*sorted(passed, reverse=here > there), there])
    return image


def orbit(start: Concrete, block: Concrete, times: Term, growth: int) -> Iterate:
    """The proof for a block that, from its second use on, adds ``growth`` times as many corners."""
    first, step = output_function(start.network), output_function(block.network)
    points = first.breakpoints
    paths = [[*map(first, [points[0] - 1, *points, points[-1] + 1])]]
    for _ in range(2):
        paths.append(_after(step, paths[-1]))
    none, one, two = map(_corners, paths)
    corners, done = sorted(none | one | two), Letter("_j")
    counts = {corner: Letter(f"_c{number}") for number, corner in enumerate(corners, 1)}
    gained = (growth ** (done - 1) - 1) / (growth - 1)
    at_first = all_of(count.equals(none[corner]) for corner, count in counts.items())
    later = all_of(
        count.equals(gained * (two[corner] - one[corner]) + one[corner])
        for corner, count in counts.items()
    )
    return Iterate(
        start, block, times, corners, (done.equals(0) & at_first) | ((done >= 1) & later)
    )
