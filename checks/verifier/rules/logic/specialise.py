"""The rule ``specialise``: in each of some cases, a lemma says at least as much."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.polyline import LINE
from checks.verifier.formulas.terms import ONE, TRUE, Condition, Or, Term, conjuncts
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Family, Networks
from checks.verifier.kernel.scope import Scope, instance, makes_sense
from checks.verifier.kernel.statements import (
    Approximates,
    Approximation,
    AtMost,
    Includes,
    Instances,
    Measure,
    Ranging,
    Reaches,
    Universal,
)
from checks.verifier.rules.citing import ANY_FAMILY, Citation, Steps, compare
from checks.verifier.rules.fitting import fits

OF_NETWORKS = frozenset({"AtMost", "Reaches", "Universal", "Approximates", "CannotApproximate"})
CARRIED = ANY_FAMILY | {"graph", "budget", "inputs", "varying", "measure", "given", "on", "linear"}
CARRIED |= {"whole_line", "times"}


def is_stronger(measure: Measure, other: Measure) -> bool:
    """So many laps give as many sign changes, those as many sloped pieces, and those pieces."""
    return get_args(Measure).index(measure) >= get_args(Measure).index(other)


def _no_more(weak: Condition, strong: Condition) -> bool:
    return set(conjuncts(weak)) <= set(conjuncts(strong))


@dataclass(frozen=True)
class Case:
    """``when`` a condition holds, the ``lemma`` implies the statement.

    Its networks may be fewer or more, as the statement needs: by padding, or ``through`` an
    inclusion. An inclusion needs no lemma if padding shows it. Its lemma may also be that the
    outer family computes all functions of as many pieces as the inner has, by the ``ceiling``.
    """

    when: Condition = TRUE
    lemma: Citation | None = None
    through: Citation | None = None
    ceiling: Citation | None = None
    ratio: Term = ONE
    steps: Steps = ()

    def implies(self, claim: Ranging, scope: Scope) -> Iterator[Obligation]:
        if isinstance(claim, Includes):
            yield from self._includes(claim, scope)
            return
        if self.lemma is None or self.ceiling is not None:
            raise Invalid("this case needs a lemma, and takes no ceiling")
        lemma = yield from self.lemma.use(type(claim), scope)
        yield from self.carries(lemma, claim, scope)
        ours, theirs = stated_number(lemma), stated_number(claim)
        relation = "<=" if isinstance(claim, AtMost | Approximates) else ">="
        yield from compare(ours, relation, theirs, scope, self.ratio, self.steps)

    def _contained(
        self, inner: Networks, outer: Networks, scope: Scope, *, deeper: bool = False
    ) -> Iterator[Obligation]:
        """The outer networks compute all that the inner do."""
        if self.through is None:
            yield from fits(inner, outer, scope, deeper=deeper)
        else:
            inclusion = yield from self.through.use(Includes, scope)
            yield from fits(inner, inclusion.networks, scope)
            yield from fits(inclusion.outer, outer, scope, deeper=deeper)

    def carries(self, lemma: Ranging, claim: Ranging, scope: Scope) -> Iterator[Obligation]:
        """What the lemma says of its networks holds of the claim's too, with the lemma's number."""
        match lemma, claim:
            case AtMost(), AtMost():
                yield from self._counts_no_more(claim, lemma, scope)
            case Reaches(), Reaches():
                require(is_stronger(lemma.measure, claim.measure), "the lemma counts another thing")
                shifts = lemma.measure == "laps" and claim.measure == "crossings"
                require(isinstance(claim.networks, Family) or not shifts, "a bias must be free")
                yield from self._counts_no_more(lemma, claim, scope)
            case Universal(), Universal():
                require(lemma.whole_line or not claim.whole_line, "a lemma holds on intervals only")
                bounded = not claim.whole_line
                yield from self._contained(lemma.networks, claim.networks, scope, deeper=bounded)
            case Approximation(), Approximation() if type(lemma) is type(claim):
                yield from self._approaches_no_closer(lemma, claim, scope)
            case _:
                raise Invalid("the lemma is of another kind")

    def _counts_no_more(
        self, few: AtMost | Reaches, many: AtMost | Reaches, scope: Scope
    ) -> Iterator[Obligation]:
        """For each network that ``few`` speaks of, ``many`` speaks of one that counts as much.

        Linear regions are unions of activation regions. Free weights can scale the input so that
        all breakpoints fall into any interval.
        """
        is_linear = few.linear or _one_input(few)
        require(is_linear or not many.linear, "activation regions may outnumber linear ones")
        if many.given != TRUE:
            alike = few.on == many.on and _no_more(many.given, few.given)
            require(alike and self.through is None, "the lemma has another side condition")
            yield from fits(few.networks, many.networks, scope, exactly=True)
            return
        if many.on not in (LINE, few.on):
            require(isinstance(many.networks, Family), "the lemma is about another interval")
            yield Fact.SYMMETRY
        if self.through is not None and not few.linear:  # an inclusion keeps functions only
            inclusion = yield from self.through.use(Includes, scope)
            yield Holds(inclusion.networks.inputs.equals(1), scope.fixed)
        laps = isinstance(many, Reaches) and many.measure == "laps"
        yield from self._contained(
            few.networks, many.networks, scope, deeper=not laps and _one_input(few)
        )

    def _approaches_no_closer(
        self, lemma: Approximation, claim: Approximation, scope: Scope
    ) -> Iterator[Obligation]:
        ours, theirs = ((each.target, each.interval, each.norm) for each in (lemma, claim))
        require(ours == theirs, "the lemma is about another distance")
        times = [ONE if each.times is None else each.times for each in (lemma, claim)]
        yield Holds(times[0].equals(times[1]), scope.fixed)
        few, many = (lemma, claim) if isinstance(claim, Approximates) else (claim, lemma)
        yield from self._contained(few.networks, many.networks, scope, deeper=True)

    def _includes(self, claim: Includes, scope: Scope) -> Iterator[Obligation]:
        if self.lemma is None:
            require(self.ceiling is None, "a ceiling needs a lemma")
            yield from self._contained(claim.networks, claim.outer, scope)
        elif self.ceiling is None:
            first = yield from self.lemma.use(Includes, scope)
            yield from fits(claim.networks, first.networks, scope)
            yield from self._contained(first.outer, claim.outer, scope)
        else:
            ceiling = yield from self.ceiling.use(AtMost, scope)
            universal = yield from self.lemma.use(Universal, scope)
            yield Holds(claim.networks.inputs.equals(1), scope.fixed)
            yield from Case().carries(ceiling, AtMost(claim.networks, ONE), scope)
            yield from self.carries(universal, Universal(claim.outer, ONE, whole_line=True), scope)
            yield from compare(
                ceiling.amount, "<=", universal.amount, scope, self.ratio, self.steps
            )


def _one_input(count: AtMost | Reaches) -> bool:
    return isinstance(count.networks, Family) and count.networks.inputs == ONE


def stated_number(statement: Ranging) -> Term:
    """The count or the error that a statement is about."""
    if isinstance(statement, AtMost | Reaches | Universal):
        return statement.amount
    if isinstance(statement, Approximation):
        return statement.error
    raise Invalid("the statement has no number to compare")


@dataclass(frozen=True)
class Specialise(Rule[Ranging | Instances]):
    """The ``cases`` cover all values of the letters, or there is one for each listed instance."""

    name = "specialise"
    accepts = CARRIED | OF_NETWORKS | {"Includes"} | {f"Instances {kind}" for kind in OF_NETWORKS}
    cites = CARRIED | OF_NETWORKS | {"Includes"}

    cases: tuple[Case, ...]

    def obligations(self, statement: Ranging | Instances) -> Iterator[Obligation]:
        if isinstance(statement, Ranging):
            scope = Scope.of(statement)
            yield Holds(Or(tuple(case.when for case in self.cases)), scope.fixed)
            for case in self.cases:
                yield from case.implies(statement, scope.also(case.when))
            return
        require(len(statement.values) == len(self.cases), "expected a case for each instance")
        for values, case in zip(statement.values, self.cases, strict=True):
            claim = instance(statement.of, values)
            yield Holds(claim.where & case.when)
            yield from (Holds(*each) for each in makes_sense(claim))
            yield from case.implies(claim, Scope())
