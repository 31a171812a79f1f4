"""The rule ``evaluate``: the statement's own meaning, run on the certificate's examples."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from checks.verifier.errors import require
from checks.verifier.exact.network import Net
from checks.verifier.kernel.checker import Obligation, Rule
from checks.verifier.kernel.meaning import Examples, truth
from checks.verifier.kernel.statements import Statement, Values
from checks.verifier.rules.citing import ANY_FAMILY

_SHOWN = {"Reaches", "Builds", "Computes"}
_DENIED = {"AtMost", "Builds", "Arithmetic", "Recurrence", "Tally", "Agree"}
_ILL_POSED = {"AtMost", "Reaches", "Universal", "Includes", "Separation", "Arithmetic"}
_ILL_POSED |= {"Approximates", "CannotApproximate"}


@dataclass(frozen=True)
class Evaluate(Rule[Statement]):
    """A witness or a counterexample: ``values`` of the letters, and ``networks`` to recount.

    With several inputs, ``points`` has one point in each region that is to be counted.
    """

    name = "evaluate"
    accepts = ANY_FAMILY | {
        *_SHOWN,
        *(f"Not {kind}" for kind in _DENIED),
        *(f"IllPosed {kind}" for kind in _ILL_POSED),
        *("graph", "budget", "inputs", "varying", "measure", "given", "on", "linear", "reals"),
        *("whole_line", "laps", "width", "times", "box"),
    }

    values: Values = field(default_factory=dict)
    network: Net | None = None
    networks: tuple[Net, ...] = ()
    points: tuple[tuple[Fraction, ...], ...] = ()

    def obligations(self, statement: Statement) -> Iterator[Obligation]:
        networks = self.networks if self.network is None else (self.network, *self.networks)
        shown = truth(statement, Examples([self.values], networks, self.points))
        require(shown is not False, "the statement is false, as its own examples show")
        require(
            shown,
            "the examples do not show it: the values must meet the conditions, and a network "
            "must be of the architecture, meet any side condition, and do what is stated",
        )
        yield from ()
