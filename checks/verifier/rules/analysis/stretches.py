"""The rule ``stretches``: the error of one line on a stretch of length h, added over the pieces."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    ONE,
    ZERO,
    Compare,
    Letter,
    Or,
    Term,
    call,
    has_value,
    is_whole,
    letters,
    substitute,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule, Theorem
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.meaning import integral_bound, integrand
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import (
    Approximates,
    Approximation,
    Arithmetic,
    AtMost,
    Integral,
    Universal,
)
from checks.verifier.rules.citing import ANY_FAMILY, Citation, Steps, compare
from checks.verifier.rules.fitting import fits

a, h, g, c, d, x, AREA = map(Letter, "ahgcdxI")


@dataclass(frozen=True)
class Stretches(Rule[Approximation]):
    """On every stretch from a to a + h, the ``proof`` shows an error of ``each``, a formula in h.

    From above, the line joins two values of ``height``, a formula in x and h. The lemma ``pieces``
    says that the networks compute every function of so many pieces, and all get one length.

    From below, the line is any c * x + d, and the lemma bounds the pieces. The longest is as long
    as their mean. In the sup norm the line errs at one of the ``points``. An integral is least when
    all pieces have one length, since ``each`` lies above its tangents, which have the ``slope``.
    Fewer pieces do no better, since no tangent is positive at 0. Only a ``part`` of the interval
    need be looked at.
    """

    name = "stretches"
    accepts = ANY_FAMILY | {"Approximates", "CannotApproximate", "budget", "varying"}
    cites = ANY_FAMILY | {"AtMost", "Universal", "Arithmetic", "Integral"}
    cites |= {"budget", "varying", "whole_line", "reals"}

    pieces: Citation
    each: Term
    proof: Rule[Any]
    height: Term = ZERO
    points: tuple[Term, ...] = ()
    slope: Term = ZERO
    part: tuple[Fraction, Fraction] | None = None
    steps: Steps = ()

    def obligations(self, statement: Approximation) -> Iterator[Obligation]:
        scope, is_upper = Scope.of(statement), isinstance(statement, Approximates)
        first, last = statement.interval
        low, high = statement.interval if is_upper or self.part is None else self.part
        require(first <= low < high <= last, "a part lies outside")
        require(
            letters(self.each, self.slope) <= {"h"}, "the error of a stretch depends on h alone"
        )
        require(letters(self.height) <= {"x", "h"}, "a height depends on x and h alone")
        require(letters(self.points) <= {"a", "h"}, "a point depends on the stretch alone")
        yield Fact.INTEGRALS
        yield Holds(has_value(statement.target), (x >= first) & (x <= last), frozenset("x"))
        yield Theorem(self._on_a_stretch(statement, low, high), self.proof)
        count = yield from self._count(statement, scope)
        each = substitute(self.each, {"h": ONE * (high - low) / count})
        ours = each if statement.norm == "sup" else count * each
        theirs = statement.error if statement.norm == "sup" else integral_bound(statement)
        yield from compare(ours, "<=" if is_upper else ">=", theirs, scope, ONE, self.steps)

    def _on_a_stretch(
        self, claim: Approximation, low: Fraction, high: Fraction
    ) -> Arithmetic | Integral:
        stretch = (a >= low) & (h > 0) & (a + h <= high)
        if isinstance(claim, Approximates):
            left, right = (substitute(self.height, {"x": end}) for end in (a, a + h))
            line, relation, reals = left + (right - left) * (x - a) / h, "<=", frozenset("ah")
        else:
            line, relation, reals = c * x + d, ">=", frozenset("ahcd")
        gap = claim.target - line
        if claim.norm != "sup":
            wanted = Compare(relation, AREA, self.each)
            return Integral(integrand(claim.norm, gap), "x", a, a + h, wanted, reals, where=stretch)
        errs = (a <= x) & (x <= a + h) & Compare(relation, call("abs", gap), self.each)
        if isinstance(claim, Approximates):
            return Arithmetic(errs, reals | {"x"}, where=stretch & (a <= x) & (x <= a + h))
        somewhere = Or(tuple(substitute(errs, {"x": point}) for point in self.points))
        return Arithmetic(somewhere, reals, where=stretch)

    def _count(self, claim: Approximation, scope: Scope) -> Generator[Obligation, None, Term]:
        """The number of stretches. From below it may be more than there are pieces."""
        if isinstance(claim, Approximates):
            universal = yield from self.pieces.use(Universal, scope)
            yield from fits(universal.networks, claim.networks, scope, deeper=True)
            yield Holds(is_whole(universal.amount) & (universal.amount >= 1), scope.fixed)
            return universal.amount
        bound = yield from self.pieces.use(AtMost, scope)
        yield from fits(claim.networks, bound.networks, scope)
        if claim.norm != "sup":
            tangent = self.each + self.slope * (g - h)
            above = (substitute(self.each, {"h": g}) >= tangent) & (self.each <= self.slope * h)
            yield Holds(above, (g > 0) & (h > 0), frozenset("gh"))
        return bound.amount
