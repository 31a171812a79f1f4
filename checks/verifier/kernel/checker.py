"""The checker: the one place where a statement comes to count as shown.

A proof is a value of a rule's class. The rule turns a statement into obligations, and the checker
discharges them. A proof holds its lemmas whole and never names them, so it cannot be circular.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Generic, TypeVar

from checks.verifier.errors import require
from checks.verifier.exact.network import inputs
from checks.verifier.formulas.terms import ONE, TRUE, Call, Condition, inside, varying
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Budget, Family, Graph
from checks.verifier.kernel.scope import makes_sense
from checks.verifier.kernel.statements import Ranging, Statement
from checks.verifier.solving.arithmetic import prove
from checks.verifier.solving.solver import Options, Solver

S = TypeVar("S", bound=Statement)


@dataclass(frozen=True)
class Holds:
    """The goal has a value and holds wherever ``given`` does. Letters are whole, or ``reals``."""

    goal: Condition
    given: Condition = TRUE
    reals: frozenset[str] = frozenset()


@dataclass(frozen=True)
class NoSolution:
    """These SMT-LIB declarations and assertions, over the reals, have no solution."""

    script: str
    what: str
    hints: Options | None = None
    in_turns: bool = False  # in place of hints, the solver tries its methods in turn


@dataclass(frozen=True)
class Cancelled:
    """So many cases that a rule closed by exact arithmetic. They are only counted."""

    cases: int


@dataclass(frozen=True, eq=False)
class Theorem:
    """A statement with what claims to be its proof."""

    statement: Statement
    proof: Rule[Any]


Obligation = Holds | NoSolution | Theorem | Fact | Cancelled


class Rule(ABC, Generic[S]):
    """A way to show statements. Its fields are what a certificate must supply.

    It is given only statements all of whose ``features`` it ``accepts``, and may rest only on
    lemmas all of whose features it ``cites``. So whatever is added to the language is refused by
    every rule, until someone has checked that the rule holds for it.
    """

    name: ClassVar[str]
    accepts: ClassVar[frozenset[str]]
    cites: ClassVar[frozenset[str]] = frozenset()

    @abstractmethod
    def obligations(self, statement: S) -> Iterator[Obligation]:
        """What implies the statement, given that its sizes make sense."""


def features(statement: Statement) -> set[str]:
    """The statement's class, each optional field that it sets, and the networks it is about."""
    kind = type(statement).__name__
    if not isinstance(statement, Ranging):
        inner = type(statement.of).__name__
        return {f"{kind} {inner}"} | (features(statement.of) - {inner})
    optional = [each for each in fields(statement) if each.default is not MISSING]
    found = {kind, *(each.name for each in optional if vars(statement)[each.name] != each.default)}
    for part in inside(statement):
        if isinstance(part, Family):
            found |= {part.kind, part.activation.name}
            found |= {"inputs"} if part.inputs != ONE else set()
            found |= {"varying"} if varying(statement) else set()
        elif isinstance(part, Graph):
            found |= {"graph", "inputs"} if inputs(part.net) > 1 else {"graph"}
        elif isinstance(part, Budget):
            found.add("budget")
    return found


@dataclass
class Checker:
    """Checks theorems, and gathers the facts that they take on trust."""

    solver: Solver
    facts: set[Fact] = field(default_factory=set)
    _done: set[Theorem | Holds] = field(default_factory=set)

    def check(self, theorem: Theorem) -> None:
        """Return if the theorem's proof shows its statement, and raise otherwise."""
        statement, rule = theorem.statement, theorem.proof
        refused = sorted(features(statement) - rule.accepts)
        require(not refused, f"the rule {rule.name} does not accept {', '.join(refused)}")
        if isinstance(statement, Ranging):
            for goal, given in makes_sense(statement):
                self._discharge(Holds(goal, given))
        for obligation in rule.obligations(statement):
            if isinstance(obligation, Theorem):
                refused = sorted(features(obligation.statement) - rule.cites)
                require(not refused, f"the rule {rule.name} does not cite {', '.join(refused)}")
            self._discharge(obligation)

    def _discharge(self, obligation: Obligation) -> None:
        match obligation:
            case Fact():
                self.facts.add(obligation)
            case Cancelled(cases):
                self.solver.leaves["multipliers"] += cases
            case NoSolution(script, what, in_turns=True):
                self.solver.close_in_turns(script, what)
            case NoSolution(script, what, hints):
                self.solver.close(script, what, hints)
            case Theorem() | Holds() if obligation in self._done:
                pass
            case Theorem():
                self.check(obligation)
                self._done.add(obligation)
            case Holds(goal, given, reals):
                prove(self.solver, goal, given, reals)
                self._done.add(obligation)
                calls = (part for part in inside((goal, given)) if isinstance(part, Call))
                if any(each.function in ("**", "log2") for each in calls):
                    self.facts.add(Fact.POWERS)
            case _:
                raise NotImplementedError(obligation)
