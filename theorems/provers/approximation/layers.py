"""Deep networks that repeat one layer: the iterates of a map, and folding for a parabola."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from graphs.functions.pwl import PiecewiseLinear
from theorems.language.analysis import AfterSteps, Invariant
from theorems.language.families import varies
from theorems.language.proofs import Proof, Steps, Theorem
from theorems.language.statements import Statement
from theorems.language.terms import TRUE, ZERO, Letter, Term, relu, term, total
from theorems.language.values import folded, latex
from theorems.provers.approximation.estimates import Estimate, Question, in_norm
from theorems.provers.approximation.targets import fraction

MOST_LAPS = 6  # of one layer's fold
x, i = Letter("x"), Letter("i")
folds, height = Letter("fold"), Letter("height")


@dataclass(frozen=True)
class Unroll(Proof):
    """After so many ``layers`` of the ``lemma``'s, the ``output`` is ``within`` of the target."""

    RULE = "unroll"
    lemma: Theorem[Statement]
    layers: Term
    output: Term
    within: Term
    steps: Steps = ()


def _neurons(count: int) -> list[Term]:
    return [Letter(f"n{place}") for place in range(1, count + 1)]


def _knots(function: PiecewiseLinear) -> list[Fraction]:
    return [fraction(piece.start) for piece in function]


def _from_hinges(function: PiecewiseLinear, hinges: Sequence[Term]) -> Term:
    """A function on an interval, as a mix of a hinge at the start of each of its pieces."""
    kinks = (term(fraction(b - a)) for a, b in pairwise([0, *function.slopes]))
    first = term(fraction(function(_knots(function)[0])))
    return first + total(kink * hinge for kink, hinge in zip(kinks, hinges, strict=True))


def iterates(question: Question) -> Iterator[Estimate]:
    """Each layer applies the map once, with a neuron for each of its pieces."""
    target, times = question.target, question.stated.iterate
    if times is None or not target.stays_inside():
        return
    function, (low, high) = target.polyline.restrict(*target.on), map(term, target.on)
    if not question.has_room_for(function.pieces, times):
        return
    step, inside = {folds.name: target.formula.at({"x": folds})}, (low <= x) & (x <= high)
    lemma = AfterSteps({folds.name: x}, step, TRUE, inside, ["x"], function.pieces)
    sums = [folds - knot for knot in _knots(function)]
    mixes = {folds.name: _from_hinges(function, _neurons(function.pieces))}
    proof = Invariant(inside.at({"x": folds}), (), (), sums, mixes)
    words = f"A layer of {function.pieces} neurons applies the map once, so the error is 0."
    yield Estimate(ZERO, Unroll(Theorem(lemma, proof), times, folds, ZERO), words)


def folding(question: Question) -> Iterator[Estimate]:
    """A parabola less its interpolant is a smaller parabola of a sawtooth (after Yarotsky)."""
    polynomial, scope = question.target.polynomial, question.scope
    if polynomial is None or polynomial.degree() != 2 or not scope or varies(*scope.family.sizes):
        return
    narrowest = min((min(each.architecture.widths) for each in question.members), default=0)
    for laps in range(2, min(narrowest - 1, MOST_LAPS) + 1):
        yield _folded(question, laps, fraction(polynomial.LC()), scope.family.depth)


def _folded(question: Question, laps: int, leading: Fraction, layers: Term) -> Estimate:
    """With t folded i times, height - target is bulge * t * (1 - t) / laps**(2 * i)."""
    target, (low, high) = question.target.formula, question.target.on
    bulge, shrink = term(leading * (high - low) ** 2), term(laps**2)
    grid = [Fraction(j, laps) for j in range(laps + 1)]
    sawtooth = PiecewiseLinear.through((t, j % 2) for j, t in enumerate(grid))
    chords = PiecewiseLinear.through((t, t * (1 - t)) for t in grid)
    first, last = (folded(target.at({"x": end})) for end in (low, high))
    share = (x - low) / term(high - low)
    start = {folds.name: share, height.name: first + (last - first) * share}
    sums, (*outputs, carried) = [folds - t for t in grid[:-1]], _neurons(laps + 1)

    def after(hinges: Sequence[Term], kept: Term) -> dict[str, Term]:
        lowered = kept - bulge * _from_hinges(chords, hinges) / shrink**i
        return {folds.name: _from_hinges(sawtooth, hinges), height.name: lowered}

    inside, step = (term(low) <= x) & (x <= high), after([*map(relu, sums)], height)
    gap = height.equals(target + bulge * folds * (1 - folds) / shrink**i)
    invariant = (folds >= 0) & (folds <= 1) & gap
    lift = folded(abs(first) + abs(last) + abs(bulge))  # keeps the carrying neuron on
    later = {name: Letter(f"{name}_next") for name in step}
    facts = [invariant, *(later[name].equals(step[name]) for name in step)]
    induction = [[gap.at({**later, "i": i + 1}), *facts]]
    proof = Invariant(
        invariant, induction, (), [*sums, height + lift], after(outputs, carried - lift)
    )
    lemma = Theorem(AfterSteps(start, step, invariant, inside, ["x"], laps + 1), proof)
    middle, within = bulge / (8 * shrink**layers), folded(abs(bulge)) / (8 * shrink**layers)
    norm, length = question.stated.norm, term(high - low)
    error = {"sup": within, "l1": within * length, "l2": within * in_norm(length, "l2")}[norm]
    words = (
        f"In each layer {laps} neurons fold the input into {laps} laps, and one carries the "
        f"interpolant on. Each fold divides the error by {laps**2}, which leaves ${latex(error)}$."
    )
    return Estimate(error, Unroll(lemma, layers, height - middle, within), words)
