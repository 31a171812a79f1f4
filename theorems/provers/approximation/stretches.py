"""A polynomial against pieces of one length: interpolation, and the bound that it cannot beat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import sympy

from theorems.language.analysis import PowerRule, coefficients
from theorems.language.proofs import BySolver, Proof, Steps, Theorem
from theorems.language.statements import Statement
from theorems.language.terms import ZERO, Term, letters_named, term
from theorems.language.values import from_sympy, latex, to_sympy
from theorems.provers.approximation.estimates import Estimate, PieceBound, Question, in_norm
from theorems.provers.approximation.targets import Span, X, fraction, turning_points

PARTS = 12  # the interval is cut into so many, to find where the target bends most
a, h, c, d, x = letters_named("a h c d x")
QUARTERS = [a + h / 4, a + 3 * h / 4]


@dataclass(frozen=True)
class Stretches(Proof):
    """On each stretch from a to a + h a line errs by ``each``, as the ``proof`` shows."""

    RULE = "stretches"
    pieces: Theorem[Statement]
    each: Term
    proof: Proof
    height: Term = ZERO
    points: Sequence[Term] = ()
    slope: Term = ZERO
    part: Span | None = None
    steps: Steps = ()


def _curvatures(polynomial: sympy.Poly, span: Span) -> Span:
    """Rationals between which the second derivative stays."""
    second = polynomial.diff().diff()
    places = turning_points(second.diff(), *map(sympy.Rational, span))
    values = [second.as_expr().subs(X, place) for place in places]
    lows = (y if y.is_Rational else sympy.floor(y * 1000) / 1000 for y in values)
    highs = (y if y.is_Rational else sympy.ceiling(y * 1000) / 1000 for y in values)
    return fraction(min(lows)), fraction(max(highs))


def _by_quarters(gap: Term, sign: int) -> list[list[Term]]:
    """The gap on the outer quarters, and its negative on the inner half. Lines cancel there."""
    return [coefficients(gap * (sign * side), "x") for side in (1, -1, 1)]


def _in_all(question: Question, each: Term, pieces: Term, span: Span) -> Term:
    on_one = each.at({"h": term(span[1] - span[0]) / pieces})
    norm = question.stated.norm
    return in_norm(on_one if norm == "sup" else pieces * on_one, norm)


def interpolated(question: Question, pieces: Term, universal: Theorem[Statement]) -> Estimate:
    """Join values of the target at equal steps, each moved so that the errors balance."""
    polynomial, norm = question.target.polynomial, question.stated.norm
    assert polynomial is not None
    target, (least, most) = question.target.formula, _curvatures(polynomial, question.target.on)
    under, over = max(most, Fraction(0)), max(-least, Fraction(0))
    height, each = target - term(under - over) * h**2 / 16, term(under + over) * h**2 / 16
    proof: Proof = BySolver()
    if norm != "sup" and least != most:
        each = each if norm == "l1" else each**2
        proof, each = PowerRule([[each]], above=True), each * h
    elif norm != "sup":
        height = target - term(most * (Fraction(3, 32) if norm == "l1" else Fraction(1, 12))) * h**2
        left, right = (height.at({"x": end}) for end in (a, a + h))
        gap = from_sympy(to_sympy(target - left - (right - left) * (x - a) / h).expand())
        if norm == "l1":
            proof = PowerRule(_by_quarters(gap, 1 if most > 0 else -1), QUARTERS)
            each = term(abs(most) / 32) * h**3
        else:
            proof, each = PowerRule([coefficients(gap**2, "x")]), term(most**2 / 720) * h**5
    error = _in_all(question, each, pieces, question.target.on)
    words = (
        f"The networks compute every function of ${latex(pieces)}$ pieces. One that follows the "
        f"target in so many equal steps errs by at most ${latex(error)}$."
    )
    return Estimate(error, Stretches(universal, each, proof, height), words)


def _most_curved(question: Question, power: float) -> tuple[Span, Fraction]:
    """The part where the least curvature times a power of the length is most, and that least."""
    assert question.target.polynomial is not None
    low, high = question.target.on
    cuts = [low + (high - low) * Fraction(j, PARTS) for j in range(PARTS + 1)]
    found = []
    for span in combinations(cuts, 2):
        least, most = _curvatures(question.target.polynomial, span)
        found.append((span, least if least > 0 else min(most, Fraction(0))))
    return max(found, key=lambda each: abs(each[1]) * (each[0][1] - each[0][0]) ** power)


def too_few_pieces(question: Question, bound: PieceBound) -> Estimate:
    """Where the target keeps bending one way, a line cannot follow it far."""
    norm = question.stated.norm
    part, curvature = _most_curved(question, {"sup": 2, "l1": 3, "l2": 2.5}[norm])
    gap, size = question.target.formula - (c * x + d), abs(curvature)
    points: list[Term] = []
    proof: Proof
    if norm == "sup":
        each, proof, points = term(size / 16) * h**2, BySolver(), [a, a + h / 2, a + h]
    elif norm == "l1":
        each = term(size / 32) * h**3
        proof = PowerRule(_by_quarters(gap, 1 if curvature > 0 else -1), QUARTERS, below=True)
    else:
        each, proof = term(size**2 / 720) * h**5, PowerRule([coefficients(gap**2, "x")])
    slope = from_sympy(to_sympy(each).diff(to_sympy(h)))
    error = _in_all(question, each, bound.pieces, part)
    measure = "the square of the error integrates to" if norm == "l2" else "a line errs by"
    words = (
        f"A network has at most ${latex(bound.pieces)}$ pieces. On a stretch of length $h$ in "
        f"$[{part[0]}, {part[1]}]$ {measure} ${latex(each)}$ or more, and pieces of one length do "
        f"best. That leaves ${latex(error)}$."
    )
    proof = Stretches(bound.theorem, each, proof, points=points, slope=slope, part=part)
    return Estimate(error, proof, words)
