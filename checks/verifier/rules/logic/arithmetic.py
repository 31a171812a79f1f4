"""The rule ``arithmetic``: evaluation, the solver, or induction on an exponent."""

from collections.abc import Iterator
from dataclasses import dataclass

from checks.verifier.kernel.checker import Obligation, Rule
from checks.verifier.kernel.statements import Arithmetic
from checks.verifier.rules.citing import Steps, in_steps


@dataclass(frozen=True)
class ByArithmetic(Rule[Arithmetic]):
    """The solver shows the condition, after the ``steps`` that lead to it."""

    name = "arithmetic"
    accepts = frozenset({"Arithmetic", "where", "reals"})

    steps: Steps = ()

    def obligations(self, statement: Arithmetic) -> Iterator[Obligation]:
        yield from in_steps(statement.holds, statement.where, self.steps, statement.reals)
