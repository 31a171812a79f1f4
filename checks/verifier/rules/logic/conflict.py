"""The rule ``conflict``: at some values of its letters, a statement contradicts a lemma."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import inputs, output, region_at
from checks.verifier.exact.polyline import LINE
from checks.verifier.formulas.terms import ONE, TRUE, call, term
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.meaning import Examples, Truth, truth
from checks.verifier.kernel.scope import Scope, free_letters, instance, makes_sense
from checks.verifier.kernel.statements import (
    Approximates,
    AtMost,
    CannotApproximate,
    CannotCompute,
    Computes,
    Includes,
    Not,
    Ranging,
    Reaches,
    Separation,
    Universal,
    Values,
)
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.citing import Citation
from checks.verifier.rules.fitting import fits
from checks.verifier.rules.logic.specialise import CARRIED, OF_NETWORKS, Case, stated_number

Points = tuple[tuple[Fraction, ...], ...]


def _opposite(claim: Ranging, points: Points) -> tuple[Ranging, bool]:
    """A statement that contradicts the claim if its number is larger (True), or else smaller."""
    match claim:
        case AtMost(networks, amount, given, on, linear):
            return Reaches(networks, amount, "pieces", given, on, linear), True
        case Reaches(networks, amount, _, given, on, linear):
            return AtMost(networks, amount, given, on, linear), False
        case Universal(networks, amount):
            return AtMost(networks, call("floor", amount)), False
        case Computes(networks, target) if inputs(target) > 1:
            maps = {region_at(target, point).output for point in points}
            return AtMost(networks, term(len(maps))), False
        case Computes(networks, target, given, on):
            return AtMost(networks, term(output(target).on(on).pieces()), given, on), False
        case Approximates():
            return CannotApproximate(**vars(claim)), True
        case CannotApproximate():
            return Approximates(**vars(claim)), False
    raise Invalid("no count contradicts this statement")


@dataclass(frozen=True)
class Conflict(Rule[Not | CannotCompute]):
    """The ``lemma`` goes beyond what the claim allows at the ``values``.

    Or it names a function that an architecture does not compute, which the claim's meaning needs.
    Or it is an inclusion, which leaves no function to separate. A function of several inputs
    needs a region for each affine map that it has at the ``points``.
    """

    name = "conflict"
    accepts = CARRIED | {f"Not {kind}" for kind in (*OF_NETWORKS, "Computes", "Includes")}
    accepts |= {"Not Separation", "CannotCompute", "laps", "error", "norm"}
    accepts |= {"first_layer", "repeat", "pairs"}
    cites = CARRIED | OF_NETWORKS | {"Not Computes", "CannotCompute", "Includes"}

    lemma: Citation
    values: Values = field(default_factory=dict)
    points: Points = ()

    def obligations(self, statement: Not | CannotCompute) -> Iterator[Obligation]:
        if isinstance(statement, CannotCompute):
            require(not free_letters(statement), "expected one architecture, without letters")
            statement = Not(Computes(**vars(statement)))
        claim = instance(statement.of, self.values)
        yield Holds(claim.where)
        yield from (Holds(*each) for each in makes_sense(claim))
        if isinstance(claim, Separation):
            yield from self._rival_includes(claim)
            return
        cited = self.lemma.theorem.statement
        if isinstance(cited, Not) and isinstance(cited.of, Computes):
            yield self.lemma.theorem
            fails = truth(replace(claim, where=TRUE), _lacking(cited.of)) is False
            require(fails and not self.lemma.at, "the claim does not need the lemma's function")
            return
        if isinstance(cited, CannotCompute):
            lacking = _lacking((yield from self.lemma.use(CannotCompute, Scope())))
            require(truth(claim, lacking) is False, "the claim does not need the lemma's function")
            return
        opposite, larger = _opposite(claim, self.points)
        lemma = yield from self.lemma.use(type(opposite), Scope())
        yield from Case().carries(lemma, opposite, Scope())
        ours, theirs = stated_number(lemma), stated_number(opposite)
        yield Holds(ours > theirs if larger else ours < theirs)

    def _rival_includes(self, claim: Separation) -> Iterator[Obligation]:
        """At the values, a rival computes every function of the first family within."""
        error = ONE if claim.error is None else claim.error
        rival = instance(AtMost(claim.outside, error, where=claim.when), self.values)
        yield Holds(rival.where & (rival.amount > 0))
        inclusion = yield from self.lemma.use(Includes, Scope())
        yield from fits(claim.within[0], inclusion.networks, Scope())
        yield from fits(inclusion.outer, rival.networks, Scope())


def _lacking(denied: Computes | CannotCompute) -> Examples:
    """The function as an example, with the knowledge that the architecture does not compute it."""

    def known(asked: Ranging) -> Truth:
        if not isinstance(asked, Computes) or asked.target != denied.target:
            return None
        as_much = asked.on in (denied.on, LINE) and denied.given == TRUE
        alike = (asked.on, asked.given) == (denied.on, denied.given)
        same = template(asked.networks) == template(denied.networks)
        return False if same and (as_much or alike) else None

    bounded = [] if None in denied.on else [denied.on]
    return Examples(networks=[denied.target], intervals=bounded, known=known)
