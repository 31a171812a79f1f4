"""The rule ``curves``: an upper bound from how often affine functions of a layer can cross zero.

Cover the inputs where a layer is not constant by sets of two sorts. On a *line*, the layer is
affine in one number that takes no value twice. On a *curve*, each affine function of the layer
crosses zero a limited number of times. Curves are counted by the sum of their limits.

A layer makes a curve of each line. It cuts a curve by its patterns, on each of which it is affine.
With two or more neurons on, that leaves a curve with the same limit. With one on, that neuron takes
each value no more often than the limit, so there are so many lines.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from checks.verifier.errors import require
from checks.verifier.formulas.terms import ONE, ZERO, Condition, Letter, Term, term
from checks.verifier.formulas.values import folded, whole
from checks.verifier.kernel.checker import Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Family, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import AtMost
from checks.verifier.rules.citing import Citation, Steps, family_of, in_steps
from checks.verifier.rules.pieces.forms import PIECES, bends, through_the_layers

LINES, CURVES = Letter("_lines"), Letter("_curves")


@dataclass(frozen=True)
class Curves(Rule[AtMost]):
    """By induction on the layers. Each form adds a piece wherever it crosses zero.

    A layer crosses zero once at most on each of its pieces, or as one of the ``lemmas`` allows.
    Repeated layers need an ``invariant`` of _pieces, _lines and _curves after _j of them.
    """

    name = "curves"
    accepts = frozenset({"AtMost", "feedforward", "linked", "dense", "relu", "where"})
    cites = accepts

    lemmas: tuple[Citation, ...] = ()
    invariant: Condition | None = None
    steps: Steps = ()

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        yield from (Fact.ONE_ZERO, Fact.COMPOSITION, Fact.GENERICITY)
        scope, family = Scope.of(statement), family_of(statement.networks)
        limits = yield from self._limits(family, scope)

        def step(run: Run) -> dict[str, Term]:
            forms, width = folded(bends(family, run)), run.width
            limit = limits.get(replace(run, count=ONE), forms + 1)
            with_two_on = folded(term(2) ** width - width - 1)
            return {
                PIECES.name: PIECES + forms * (LINES + CURVES),
                LINES.name: width * CURVES,
                CURVES.name: limit * LINES + with_two_on * CURVES,
            }

        start: dict[str, Term] = {PIECES.name: ONE, LINES.name: ONE, CURVES.name: ZERO}
        state, known = yield from through_the_layers(family, scope, start, step, self.invariant)
        yield from in_steps(state[PIECES.name] <= statement.amount, known, self.steps, start)

    def _limits(self, family: Family, scope: Scope) -> Generator[Obligation, None, dict[Run, Term]]:
        """If a layer crosses zero c times, m plain neurons after it can make c m + 1 pieces."""
        limits: dict[Run, Term] = {}
        for citation in self.lemmas:
            lemma = yield from citation.use(AtMost, scope)
            block = family_of(lemma.networks)
            require(block.kind == family.kind, "a lemma must be about the same kind")
            layers = block.layers()
            require(len(layers) == 2 and layers[1][1] == 1, "a lemma needs a layer and a plain one")
            (width, chain), (after, _) = layers
            limits[Run(term(width), term(chain))] = term((whole(lemma.amount) - 1) // after)
        return limits
