"""The rule ``distance``: one network is close to a target, by a lemma about their difference."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from checks.verifier.errors import require
from checks.verifier.exact.network import Net
from checks.verifier.kernel.checker import Obligation, Rule, Theorem
from checks.verifier.kernel.meaning import distance_is, is_member
from checks.verifier.kernel.scope import free_letters
from checks.verifier.kernel.statements import Approximates
from checks.verifier.rules.citing import ANY_FAMILY


@dataclass(frozen=True)
class Distance(Rule[Approximates]):
    """The ``proof`` shows what the statement means for this ``network``."""

    name = "distance"
    accepts = ANY_FAMILY | {"Approximates", "graph", "budget", "times"}
    cites = frozenset({"Arithmetic", "Integral", "where", "reals"})

    network: Net
    proof: Rule[Any]

    def obligations(self, statement: Approximates) -> Iterator[Obligation]:
        require(not free_letters(statement), "one network serves one size")
        require(
            is_member(self.network, statement.networks), "the network is of another architecture"
        )
        yield Theorem(distance_is(statement, self.network, "<="), self.proof)
