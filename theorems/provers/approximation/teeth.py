"""The iterates of the tent map are rows of equal teeth, and a line misses each by a fixed share."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from graphs.functions.pwl import PiecewiseLinear
from theorems.language.analysis import AfterSteps, Invariant, OfIntegral, PowerRule, Stretch
from theorems.language.analysis import coefficients as coefficients_of
from theorems.language.proofs import Proof, Steps, Theorem
from theorems.language.statements import Statement
from theorems.language.terms import TRUE, Condition, Term, any_of, call, letters_named, term
from theorems.language.values import folded, latex, to_sympy
from theorems.provers.approximation.estimates import Estimate, PieceBound, Question, in_norm

TENT = PiecewiseLinear.through([(0, 0), (Fraction(1, 2), 1), (1, 0)])
a, b, c, d, i, j, t, x, area, t_next = letters_named("a b c d i j t x I t_next")
TOOTH = 1 - abs(2 * (x - a) / (b - a) - 1)


@dataclass(frozen=True)
class Cells(Proof):
    """The target has one ``shape`` on all ``cells``, and a ``line`` errs by ``each`` on one."""

    RULE = "cells"
    bound: Theorem[Statement]
    line: Theorem[Statement]
    cells: Term
    shape: Term
    each: Term
    iterates: Theorem[Statement]
    shape_steps: Steps
    steps: Steps = ()


def zigzag(u: Term) -> Term:
    """The distance from u to the nearest even number."""
    return abs((u + 1) % 2 - 1)


def nearest_even(u: Term, *candidates: Term | int) -> Condition:
    """That the even number nearest to u is one of these. The solver needs such cases named."""
    return any_of((2 * ((u + 1) // 2)).equals(each) for each in candidates)


TEETH = t.equals(zigzag(2**i * x))


def doubling(step: Term) -> list[list[Condition]]:
    """The steps by which a tent map takes the teeth after i steps to those after i + 1."""
    halves = nearest_even(2 ** (i + 1) * x, *(4 * ((2**i * x + 1) // 2) + n for n in (-2, 0, 2)))
    more_teeth = t_next.equals(zigzag(2 ** (i + 1) * x))
    return [[halves, TRUE], [TEETH.implies(more_teeth), halves, t_next.equals(step)]]


def _iterates(tent: Term) -> Theorem[Statement]:
    step, unit = tent.at({"x": t}), (x >= 0) & (x <= 1)
    lemma = AfterSteps({"t": x}, {"t": step}, TEETH, unit, ["x"])
    return Theorem(lemma, Invariant(TEETH, doubling(step)))


def line_against_tooth(norm: str) -> Theorem[Statement]:
    """Every line errs by 1/4 of a tooth's width in L1, and by 1/12 in the square of L2."""
    line, middle = c * x + d, (a + b) / 2
    rising, falling = 2 * (x - a) / (b - a) - line, 2 * (b - x) / (b - a) - line
    if norm == "l1":
        of, share, sides = abs(TOOTH - line), 4, [-rising, rising, falling, -falling]
        cuts = [(a + middle) / 2, middle, (middle + b) / 2]
    else:
        of, share, sides, cuts = (TOOTH - line) ** 2, 12, [rising**2, falling**2], [middle]
    stated = OfIntegral(of, Stretch("x", a, b), area >= (b - a) / share, a < b, [*"abcd"])
    return Theorem(stated, PowerRule([coefficients_of(each, "x") for each in sides], cuts, True))


def few_enough(pieces: Term, teeth: Term, error: Term, norm: str | None) -> list[Steps]:
    """Steps to try, of which the first says how few the pieces must be beside the teeth.

    The solver compares such products by their logarithms, which it cannot do within a sum.
    """
    if norm == "sup" or error.letters():
        return [()]
    spare = 1 - (4 * to_sympy(error) if norm == "l1" else 12 * to_sympy(error) ** 2)
    if not spare.is_Rational or spare <= 0:
        return [()]
    shares = dict.fromkeys([2 ** math.ceil(math.log2(1 / spare)), Fraction(spare.q, spare.p)])
    return [*([[term(share) * pieces <= teeth]] for share in shares), ()]


def equal_teeth(question: Question, bound: PieceBound) -> Iterator[Estimate]:
    """A network is a line on all teeth but one for each of its breakpoints."""
    target, times, norm = question.target, question.stated.iterate, question.stated.norm
    if times is None or norm == "sup" or target.polyline.restrict(*target.on) != TENT:
        return
    teeth = folded(2 ** (times - 1))
    each = 1 / ((4 if norm == "l1" else 12) * teeth)
    in_cell = [[nearest_even(2**times * x, 2 * j, 2 * j + 2)]]
    line, lemma = line_against_tooth(norm), _iterates(target.formula)
    error = in_norm(call("max", teeth - bound.pieces + 1, 0) * each, norm)
    words = (
        f"The target has ${latex(teeth)}$ teeth, and a network at most ${latex(bound.pieces)}$ "
        "pieces. So it is a line on all teeth but one for each breakpoint, and a line misses a "
        f"tooth by {'a quarter of its width' if norm == 'l1' else 'a mean square of 1/12'}."
    )
    for steps in few_enough(bound.pieces, teeth, question.stated.error, norm):
        proof = Cells(bound.theorem, line, teeth, TOOTH, each, lemma, in_cell, steps)
        yield Estimate(error, proof, words)
