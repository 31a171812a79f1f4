"""The rule ``unroll``: the layers that compute a recurrence come close to a target."""

from collections.abc import Iterator
from dataclasses import dataclass

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import ONE, Letter, Term, call, is_whole, letters, substitute
from checks.verifier.kernel.checker import Holds, Obligation, Rule, Theorem
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Family, Run
from checks.verifier.kernel.meaning import integral_bound, integrand
from checks.verifier.kernel.scope import Scope, free_letters
from checks.verifier.kernel.statements import Approximates, Recurrence
from checks.verifier.rules.citing import ANY_FAMILY, Steps, in_steps, is_affine
from checks.verifier.rules.fitting import fits

X = Letter("x")


@dataclass(frozen=True)
class Unroll(Rule[Approximates]):
    """After so many ``layers``, the ``output``, a mix of the state, is ``within`` of the target.

    The ``lemma`` tells the layers' width, and what holds of the state. An iterated target must be
    the first letter of the state.
    """

    name = "unroll"
    accepts = ANY_FAMILY | {"Approximates", "budget", "times"}
    cites = frozenset({"Recurrence", "where", "reals", "width"})

    lemma: Theorem
    layers: Term
    output: Term
    within: Term
    steps: Steps = ()

    def obligations(self, statement: Approximates) -> Iterator[Obligation]:
        scope, lemma = Scope.of(statement), self.lemma.statement
        if not isinstance(lemma, Recurrence) or lemma.width is None or not lemma.state:
            raise Invalid("expected a recurrence that layers compute")
        yield self.lemma
        own, reals = free_letters(statement), frozenset({*lemma.state, "x"})
        require(lemma.reals == free_letters(lemma) == {"x"}, "the lemma must be about all real x")
        require(not own & reals, "the statement uses a letter of the lemma's")
        require(letters(self.layers, self.within) <= own, "the network depends on its input")
        layers = Family("feedforward", (Run(lemma.width, ONE, self.layers),))
        yield Holds(is_whole(self.layers) & (self.layers >= 1), scope.fixed)
        yield from fits(layers, statement.networks, scope, deeper=True)
        yield is_affine(self.output, lemma.state, scope.fixed)
        target = statement.target
        if statement.times is not None:
            target = Letter(lemma.state[0])
            iterates = (X, substitute(statement.target, {"x": target}))
            require((lemma.start[0], lemma.step[0]) == iterates, "the lemma iterates another map")
            yield Holds(self.layers.equals(statement.times), scope.fixed)
        low, high = statement.interval
        inside = (low <= X) & (high >= X)
        yield Holds(lemma.where, inside, reals)
        known = scope.fixed & inside & substitute(lemma.holds, {"i": self.layers})
        yield Holds(call("abs", target - self.output) <= self.within, known, reals)
        goal = self.within <= statement.error
        if statement.norm != "sup":
            yield Fact.INTEGRALS
            goal = integrand(statement.norm, self.within) * (high - low) <= integral_bound(
                statement
            )
        yield from in_steps(goal, scope.fixed, self.steps)
