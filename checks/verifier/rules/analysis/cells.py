"""The rule ``cells``: a network of few pieces is a line on most of many cells, and errs on each."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import (
    Condition,
    Letter,
    Term,
    has_value,
    is_whole,
    letters,
    substitute,
    term,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule, Theorem
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.meaning import integral_bound, integrand
from checks.verifier.kernel.scope import Scope, free_letters
from checks.verifier.kernel.statements import AtMost, CannotApproximate, Integral, Recurrence
from checks.verifier.rules.citing import ANY_FAMILY, Citation, Steps, in_steps
from checks.verifier.rules.fitting import fits

a, b, c, d, t, x, j, p, AREA = map(Letter, "abcdtxjpI")
REALS = frozenset("abcdtxI")


@dataclass(frozen=True)
class Cells(Rule[CannotApproximate]):
    """Cut the interval into ``cells`` alike. A network of p pieces is a line on all but p - 1.

    On cell j, from a to b, the target's value t has the ``shape`` that the lemma ``line`` is
    about, and every line c * x + d errs there by ``each`` at least. ``bound`` bounds p. An iterated
    target is known through the lemma ``iterates``.
    """

    name = "cells"
    accepts = ANY_FAMILY | {"CannotApproximate", "budget", "times"}
    cites = ANY_FAMILY | {"AtMost", "budget", "varying", "Integral", "Recurrence", "reals", "width"}

    bound: Citation
    line: Theorem
    cells: Term
    shape: Term
    each: Term
    iterates: Theorem | None = None
    shape_steps: Steps = ()
    steps: Steps = ()

    def obligations(self, statement: CannotApproximate) -> Iterator[Obligation]:
        scope, line = Scope.of(statement), self.line.statement
        require(statement.norm != "sup", "the error must be an integral")
        bound = yield from self.bound.use(AtMost, scope)
        yield from fits(statement.networks, bound.networks, scope)
        own = free_letters(statement) | letters(bound)
        require(not own & {*REALS, "i", "j", "p"}, "the statement uses a letter of the rule's")
        require(
            letters(self.cells, self.each) <= own | {"p"}, "the cells must be alike for all lines"
        )
        yield self.line
        if not isinstance(line, Integral):
            raise Invalid("expected a lemma about an integral")
        wanted = (integrand(statement.norm, self.shape - (c * x + d)), "x", a, b, frozenset("abcd"))
        found = (line.integrand, line.variable, line.low, line.high, line.reals)
        require(found == wanted, "the lemma must integrate the error of every line from a to b")
        require(letters(line, self.shape) <= REALS - {"t"}, "the lemma has further letters")
        require(letters(self.shape) <= set("abx"), "the shape must not depend on the line")
        known = scope.fixed & (p >= 1)
        yield Fact.INTEGRALS
        yield Holds((self.cells >= 1) & is_whole(self.cells) & (self.each >= 0), known)
        low, high = statement.interval
        ends = [index * (high - low) / self.cells + low for index in (j, j + 1)]
        cell = known & (j >= 0) & (j <= self.cells - 1) & a.equals(ends[0]) & b.equals(ends[1])
        yield Holds(line.where, cell, REALS)
        yield Holds(self.each <= AREA, cell & line.holds, REALS)
        target = yield from self._target(statement)
        inside = cell & (a <= x) & (x <= b) & target
        yield from in_steps(t.equals(self.shape), inside, self.shape_steps, REALS)
        goal = (self.cells - p + 1) * self.each >= integral_bound(statement)
        yield from in_steps(goal, known & (p <= bound.amount), self.steps)

    def _target(self, statement: CannotApproximate) -> Generator[Obligation, None, Condition]:
        """What is known of the target's value t at a point x of the interval."""
        low, high = map(term, statement.interval)
        if statement.times is None:
            yield Holds(has_value(statement.target), (low < x) & (x < high), REALS)
            return t.equals(statement.target)
        if self.iterates is None or not isinstance(lemma := self.iterates.statement, Recurrence):
            raise Invalid("an iterated target needs a lemma about its iterates")
        yield self.iterates
        wanted = (("t",), (x,), (substitute(statement.target, {"x": t}),), frozenset("x"))
        require(
            (lemma.state, lemma.start, lemma.step, lemma.reals) == wanted,
            "the lemma is about another sequence",
        )
        require(letters(lemma.holds, lemma.where) <= set("itx"), "the lemma has further letters")
        yield Holds(lemma.where, (low <= x) & (x <= high), REALS)
        return substitute(lemma.holds, {"i": statement.times})
