"""A piecewise-linear target, or its iterate, that rises and falls more often than a network can."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np

from graphs.functions.pwl import PiecewiseLinear
from theorems.language.proofs import Proof, Steps, Theorem
from theorems.language.statements import Statement
from theorems.language.terms import (
    TRUE,
    Condition,
    Letter,
    Number,
    Term,
    all_of,
    any_of,
    call,
    choice,
    term,
)
from theorems.language.values import latex
from theorems.provers.approximation.estimates import Estimate, PieceBound, Question, in_norm
from theorems.provers.approximation.targets import Span, fraction

MOST_LEVELS, MOST_STEPS = 8, 40  # the latter are listed one by one
DONE = Letter("_j")

Counts = list[list[int]]  # how often the map, on the band of a row, crosses that of a column


@dataclass(frozen=True)
class Oscillation(Proof):
    """The target crosses a ``band``, between two ``levels``, too often for the ``bound``."""

    RULE = "oscillation"
    bound: Theorem[Statement]
    levels: Sequence[Fraction]
    band: int = 1
    invariant: Condition = TRUE
    steps: Steps = ()


def _heights(function: PiecewiseLinear, span: Span) -> list[Fraction]:
    places = [span[0], *function.restrict(*span).breakpoints, span[1]]
    return [fraction(function(place)) for place in places]


def _crossings(function: PiecewiseLinear, span: Span, band: Span) -> int:
    sides = [y >= band[1] for y in _heights(function, span) if y <= band[0] or y >= band[1]]
    return sum(a != b for a, b in pairwise(sides))


def _choices_of_levels(function: PiecewiseLinear, span: Span) -> Iterator[list[Fraction]]:
    """The extreme values, then with more and more of the orbits of the breakpoints."""
    heights = _heights(function, span)
    yield [min(heights), max(heights)]
    levels = {*span, *map(fraction, function.restrict(*span).breakpoints)}
    for _ in range(MOST_LEVELS):
        yield sorted(levels)
        more = levels | {fraction(function(level)) for level in levels}
        if more == levels or len(more) > MOST_LEVELS:
            return
        levels = more


def _after(counts: Sequence[int | Fraction], matrix: Counts) -> list[int | Fraction]:
    columns = zip(*matrix, strict=True)
    return [sum(n * m for n, m in zip(counts, column, strict=True)) for column in columns]


def _listed(matrix: Counts, times: int, letters: list[Letter]) -> tuple[Condition, list[Term]]:
    """The exact counts after each step, as an invariant, and the last ones."""
    rows: list[Sequence[int | Fraction]] = [[1] * len(matrix)]
    for _ in range(times):
        rows.append(_after(rows[-1], matrix))
    exact = (map(Term.equals, [DONE, *letters], [j, *row]) for j, row in enumerate(rows))
    return any_of(map(all_of, exact)), [*map(term, rows[-1])]


def _geometric(matrix: Counts, times: Term, letters: list[Letter]) -> tuple[Condition, list[Term]]:
    """Counts that grow by a rational just below the largest eigenvalue, and those after a while."""
    vector = np.ones(len(matrix))
    for _ in range(500):
        vector = vector + vector @ np.array(matrix)
        vector /= vector.max()
    shares = [Fraction(each).limit_denominator(100) for each in vector]
    later = _after(shares, matrix)
    growth = term(min(new / old for new, old in zip(later, shares, strict=True) if old))
    invariant = all_of(n >= term(s) * growth**DONE for n, s in zip(letters, shares, strict=True))
    return invariant, [term(share) * growth**times for share in shares]


def _estimate(question: Question, bound: PieceBound, proof: Oscillation, crossed: Term) -> Estimate:
    target, times, norm = question.target, question.stated.iterate, question.stated.norm
    low, high = proof.levels[proof.band - 1 : proof.band + 1]
    steepest = term(max(abs(fraction(s)) for s in target.polyline.restrict(*target.on).slopes))
    lines = call("max", crossed // 2 - bound.pieces + 1, 0)
    each = (high - low) ** 2 / 4 if norm == "l1" else (high - low) ** 3 / 12
    error = in_norm(lines * each / (steepest**times if times else steepest), norm)
    if norm == "sup":
        error = choice((high - low) / 2, bound.pieces < crossed, 0)
    words = (
        f"The target passes between ${low}$ and ${high}$ at least ${latex(crossed)}$ times, and a "
        f"network has at most ${latex(bound.pieces)}$ pieces. One line cannot follow both a rise "
        "and a fall."
    )
    return Estimate(error, proof, words)


def too_many_crossings(question: Question, bound: PieceBound) -> Iterator[Estimate]:
    """An estimate for each band that the target crosses more than once."""
    target, times = question.target, question.stated.iterate
    function = target.polyline
    if times is None:
        heights = sorted(set(_heights(function, target.on)))
        spread = heights[:: len(heights) // MOST_LEVELS + 1]
        for band in combinations(sorted({*spread, heights[-1]}), 2):
            if (crossed := _crossings(function, target.on, band)) > 1:
                yield _estimate(question, bound, Oscillation(bound.theorem, band), term(crossed))
        return
    for levels in _choices_of_levels(function, target.on) if target.stays_inside() else ():
        bands = [*pairwise(levels)]
        matrix = [[_crossings(function, old, new) for new in bands] for old in bands]
        if levels[0] == levels[-1] or not any(map(any, matrix)):
            continue
        letters = [Letter(f"_c{place}") for place in range(1, len(levels))]
        if isinstance(times, Number) and times.value <= MOST_STEPS:
            invariant, counts = _listed(matrix, times.value, letters)
        else:
            invariant, counts = _geometric(matrix, times, letters)
        for place, count in enumerate(counts, 1):
            proof = Oscillation(bound.theorem, levels, place, invariant)
            yield _estimate(question, bound, proof, count)
