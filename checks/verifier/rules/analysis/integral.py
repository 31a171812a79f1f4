"""The rule ``integral``: functions that are polynomials between cuts, with parameters."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import (
    ZERO,
    Compare,
    Letter,
    Term,
    has_value,
    letters,
    substitute,
    term,
    total,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.scope import instance
from checks.verifier.kernel.statements import Integral, Not, Values
from checks.verifier.rules.citing import Steps, in_steps


@dataclass(frozen=True)
class ByPolynomials(Rule[Integral | Not]):
    """Between ``cuts``, the ``polynomials`` equal the integrand, or lie ``below`` or ``above``.

    A polynomial is its coefficients, from the constant up. A denial holds at the ``values``.
    """

    name = "integral"
    accepts = frozenset({"Integral", "Not Integral", "where", "reals"})

    polynomials: tuple[tuple[Term, ...], ...]
    cuts: tuple[Term, ...] = ()
    below: bool = False
    above: bool = False
    steps: Steps = ()
    values: Values = field(default_factory=dict)

    def obligations(self, statement: Integral | Not) -> Iterator[Obligation]:
        claim = statement.of if isinstance(statement, Not) else statement
        if not isinstance(claim, Integral):
            raise Invalid("expected a statement about an integral")
        if isinstance(statement, Integral):
            require(not self.values, "only a denial takes values")
            yield from self._shows(statement)
            return
        there = instance(claim, self.values)
        yield Holds(there.where)
        numbers = {name: term(n) for name, n in self.values.items() if not isinstance(n, tuple)}
        require(not numbers.keys() & {claim.variable, "I"}, "only parameters take values")
        yield from substitute(self, numbers)._shows(replace(there, holds=~there.holds))

    def _shows(self, claim: Integral) -> Iterator[Obligation]:
        known = claim.where
        x, integral = Letter(claim.variable), Letter("I")
        ends = [claim.low, *self.cuts, *([] if claim.high is None else [claim.high])]
        require(len(self.polynomials) == len(ends) - 1, "expected a polynomial for each stretch")
        require(
            not letters(self.cuts, self.polynomials) & letters(x, integral), "x and I are taken"
        )
        relation = ">=" if self.below else "<=" if self.above else "=="
        reals, areas = claim.reals | {x.name}, []
        yield Fact.INTEGRALS
        for (a, b), coefficients in zip(pairwise(ends), self.polynomials, strict=True):
            polynomial = total(ZERO, *(c * x**k for k, c in enumerate(coefficients)))
            agrees = Compare(relation, claim.integrand, polynomial)
            yield Holds(a <= b, claim.where, reals)
            yield Holds(agrees, claim.where & (a < x) & (x < b), reals)
            areas += [c * (b**k - a**k) / k for k, c in enumerate(coefficients, 1)]
        if claim.high is None:
            yield Holds(has_value(ends[-1]), claim.where, reals)
            yield Holds(claim.integrand.equals(0), claim.where & (x > ends[-1]), reals)
        area = total(ZERO, *areas)
        known &= Compare(relation, integral, area)
        yield from in_steps(claim.holds, known, self.steps, claim.reals | {"I"})
