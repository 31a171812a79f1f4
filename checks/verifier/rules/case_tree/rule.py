"""The rule ``case-tree``: no parameters give one architecture more than so many pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import Cancelled, NoSolution, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS
from checks.verifier.kernel.statements import AtMost
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.case_tree.cases import check_case_tree
from checks.verifier.solving.solver import Options, Solver


@dataclass
class _Leaves(Solver):
    """Gathers the cases that are left to a solver."""

    open_cases: list[NoSolution] = field(default_factory=list)

    def close(self, body: str, what: str, hints: Options | None = None) -> None:
        self.open_cases.append(NoSolution(body, what, hints))


@dataclass(frozen=True)
class CaseTree(Rule[AtMost]):
    """The ``tree`` covers all cases. ``suffixes`` bound what follows some of the stages."""

    name = "case-tree"
    accepts = frozenset({"AtMost", "graph", *KINDS, *ACTIVATIONS})

    tree: object
    suffixes: object = field(default_factory=dict)

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        leaves, proof = _Leaves(), {"tree": self.tree, "suffixes": self.suffixes}
        check_case_tree(template(statement.networks), whole(statement.amount), proof, leaves)
        yield from (Fact.ONE_ZERO, Fact.COMPOSITION, Fact.GENERICITY, Fact.SYMMETRY, Fact.ORDER)
        yield Cancelled(leaves.leaves["multipliers"])
        yield from leaves.open_cases
