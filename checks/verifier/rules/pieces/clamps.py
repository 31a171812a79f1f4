"""The rule ``clamps``: the kinks of the last layers add up over the live stretches before them.

Hold the output constant on both sides of one live stretch. The output is the sum of these clamped
functions, less a constant, so each of its kinks is a kink of one of them. On its stretch the last
layers read one number that moves one way. So each has as many kinks as a network in which two
single ReLUs clamp x, and the last layers follow.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from checks.verifier.errors import require
from checks.verifier.formulas.terms import ZERO, call, over_layers, product
from checks.verifier.formulas.values import folded
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import AtMost
from checks.verifier.rules.citing import Citation, compare, family_of
from checks.verifier.rules.pieces.forms import live_after


@dataclass(frozen=True)
class Clamps(Rule[AtMost]):
    """The ``lemma`` is about two layers of one neuron, followed by the family's last layers."""

    name = "clamps"
    accepts = frozenset({"AtMost", "feedforward", "linked", "dense", "relu", "where"})
    cites = accepts

    lemma: Citation

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        yield from (Fact.PATTERNS, Fact.COMPOSITION)
        scope, family = Scope.of(statement), family_of(statement.networks)
        lemma = yield from self.lemma.use(AtMost, scope)
        block = family_of(lemma.networks)
        layers, head = block.layers(), list(family.runs)
        require(block.kind == family.kind, "the lemma must be about the same kind")
        require(layers[:2] == [(1, 1), (1, 1)], "the lemma must start with two single neurons")
        for width, chain in reversed(layers[2:]):
            require(head, "the lemma has too many layers")
            run = head.pop()
            is_alike = run.width.equals(width) & call("min", run.width, run.chain).equals(chain)
            yield Holds(is_alike & (run.count >= 1), scope.fixed)
            if (left := folded(run.count - 1)) != ZERO:
                head.append(replace(run, count=left))
        live = product(*(over_layers(folded(live_after(family, run)), run.count) for run in head))
        yield from compare(live * (lemma.amount - 1) + 1, "<=", statement.amount, scope)
