"""The rule ``chain``: a fully linked layer of any width, by induction along the links."""

from collections.abc import Iterator
from dataclasses import dataclass

from checks.verifier.errors import require
from checks.verifier.formulas.terms import Condition, Letter, Term, call, letters, substitute
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.citing import by_invariant, one_layer


@dataclass(frozen=True)
class Chain(Rule[Reaches]):
    """Neuron j's pre-activation alternates in sign over j + 1 points, so it adds j breakpoints.

    Neuron j is relu(e * (x - ``zero``(j)) - neuron j - 1), where e starts as ``first`` and
    ``slope``(e, j) is the next e. The points are ``point``(i) for i = 0..j, from right to left.
    The ``invariant`` holds of the pre-activation v at every point i >= 0, with s = (-1)**(j - i).
    """

    name = "chain"
    accepts = frozenset({"Reaches", "linked", "relu", "where"})

    first: Term
    slope: Term
    zero: Term
    point: Term
    invariant: Condition

    def obligations(self, statement: Reaches) -> Iterator[Obligation]:
        layer = one_layer(statement.networks)
        formulas = [(self.first, ""), (self.slope, "ej"), (self.zero, "j"), (self.point, "i")]
        for formula, names in [*formulas, (self.invariant, "jisev")]:
            require(letters(formula) <= set(names), "a formula of the chain has a stray letter")
        j, i, s, v = map(Letter, "jisv")
        even = s.equals(1) & i.differs(j - 1) & i.differs(j + 1)
        odd = s.equals(-1) & i.differs(j) & i.differs(j - 2)
        known, reals = (j >= 1) & (i >= 0) & (even | odd), frozenset("sev")
        yield Fact.GENERICITY
        yield Holds(substitute(self.point, {"i": i + 1}) < self.point, i >= 0)
        line = self.slope * (self.point - substitute(self.zero, {"j": j + 1}))
        yield from by_invariant(
            self.invariant,
            {"e": self.first, "v": self.first * (self.point - self.zero)},
            {"j": j + 1, "s": -s, "e": self.slope, "v": line - call("relu", v)},
            at_start=known & j.equals(1),
            at_step=known,
            reals=reals,
        )
        yield Holds(s * v < 0, known & (i <= j) & self.invariant, reals)
        pieces = layer.width * (layer.width + 1) / 2 + 1
        yield Holds((layer.chain >= layer.width) & (pieces >= statement.amount), statement.where)
