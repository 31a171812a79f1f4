"""An upper bound for plain layers of width 2, which bend a line into one convex curve.

The verifier's rule counts lines and curves at any width. Only here does that beat counting pieces.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import ceil, isqrt
from typing import NamedTuple

from graphs.architecture import Architecture
from theorems.language.proofs import Proof, Recorded, Theorem
from theorems.language.statements import Count
from theorems.language.terms import ONE, Condition, Number, Term, letters_named, term
from theorems.provers.case_trees.engine import least_bound
from theorems.provers.counting.goals import Bound
from theorems.provers.counting.ranges import Range

DONE, PIECES, LINES, CURVES = letters_named("_j _pieces _lines _curves")
NARROW, AFTER = 2, 3  # widths: a bound on these two layers limits the crossings of the first
DIGITS = 1000  # the growth rate is rounded up to so many parts


@dataclass(frozen=True)
class Curves(Proof):
    RULE = "curves"
    lemmas: Sequence[Theorem[Count]]
    invariant: Condition | None = None


class _Counts(NamedTuple):
    pieces: int
    lines: int
    curves: int

    def after(self, width: int, narrow_limit: int) -> _Counts:
        limit = narrow_limit if width == NARROW else width + 1
        curves = limit * self.lines + (2**width - width - 1) * self.curves
        return _Counts(
            self.pieces + width * (self.lines + self.curves), width * self.curves, curves
        )


@cache
def _lemma() -> Theorem[Count]:
    """The least bound on the two layers that a case tree shows."""
    architecture = Architecture("feedforward", (NARROW, AFTER))
    pieces, proof = least_bound(architecture.network())
    return Theorem(Count.of("at-most", architecture, pieces), Recorded(proof))


def _repeated(start: _Counts, limit: int, repeats: Term) -> tuple[Term, Condition]:
    """The bound after repeated layers of width 2, and its invariant.

    The counts grow by the larger root of r (r - 1) = 2 limit, in the mix curves + share * lines.
    """
    root = Fraction(isqrt((1 + 8 * limit) * DIGITS**4) + 1, DIGITS**2)
    rate = Fraction(ceil((1 + root) / 2 * DIGITS), DIGITS)
    share = (rate - 1) / 2
    size = start.curves / share + start.lines
    most = Fraction(ceil(max(Fraction(start.pieces), 2 * size / (rate - 1)) * 10), 10)
    grown = term(rate) ** DONE
    invariant = (LINES >= 0) & (CURVES >= 0) & (term(most) * grown >= PIECES)
    invariant &= CURVES + term(share) * LINES <= term(share * size) * grown
    return term(most) * term(rate) ** repeats, invariant


def by_curves(scope: Range) -> Bound | None:
    """The bound for a plain family with layers of width 2, if its widths have no letters."""
    family = scope.family
    widths = [width.value for width in family.widths if isinstance(width, Number)]
    is_plain = (family.kind, family.activation, family.inputs) == ("feedforward", "relu", ONE)
    if not is_plain or len(widths) < len(family.widths) or NARROW not in widths:
        return None
    if family.tail and widths[-1] != NARROW:
        return None
    limit, counts = (_lemma().statement.number - 1) // AFTER, _Counts(1, 1, 0)
    for width in widths[: len(family.head)]:
        counts = counts.after(width, limit)
    pieces, invariant = (
        _repeated(counts, limit, family.repeats) if family.tail else (term(counts.pieces), None)
    )
    words = (
        f"A layer of width 2 bends a line into a curve that no line crosses more than {limit} "
        "times. It keeps the part of such a curve where both neurons are on, and where one is on "
        f"it leaves at most {limit} lines. Each crossing adds one piece at most."
    )
    return Bound(Theorem(scope.statement("at-most", pieces), Curves([_lemma()], invariant)), words)
