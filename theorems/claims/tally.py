"""Claims that count the breakpoints and zeros of any piecewise-linear functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from graphs.network import Network
from theorems.claim import Inquiry, Rounds
from theorems.claims.analysis import Argued
from theorems.language.proofs import Proof
from theorems.language.reading import condition, formula
from theorems.language.statements import PointCounts
from theorems.language.terms import Condition, Letter, Term, any_of


@dataclass(frozen=True)
class Pointwise(Proof):
    """No point adds a negative amount to any of these combinations of counts."""

    RULE = "tally"
    pointwise: Sequence[Mapping[str, int]]


@dataclass(frozen=True)
class FailsFor(Proof):
    """The statement fails if the unknown functions are those of these networks."""

    RULE = "evaluate"
    networks: Sequence[Network]


@dataclass(frozen=True)
class Tally(Argued):
    """``holds`` for all continuous piecewise-linear functions on the line.

    Each of the ``functions`` is unknown (name,), a mix (name, formula) or (name, outer, inner). A
    function f has ``f_breaks`` breakpoints and is zero on ``f_flat`` pieces. Each of the ``counts``
    is the number of points with a property of the values ``f`` and slopes ``f_left``, ``f_right``.
    ``pointwise`` are combinations of counts to which no point adds a negative amount.
    ``counterexample`` has networks for the unknown functions, at which the claim may fail.
    """

    functions: Sequence[Sequence[str]]
    holds: str | Condition
    _: KW_ONLY
    counts: Mapping[str, str | Condition] = field(default_factory=dict)
    where: str | Condition = "True"
    reals: Sequence[str] = ()
    pointwise: Sequence[Mapping[str, int]] = ()
    counterexample: Mapping[str, Network] = field(default_factory=dict)

    def statement(self) -> PointCounts:
        functions = [_definition(*function) for function in self.functions]
        counts = {name: condition(given) for name, given in self.counts.items()}
        claimed, where = condition(self.holds), condition(self.where)
        return PointCounts(functions, counts, claimed, where, tuple(self.reals))

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry.account.tried.append("the given combinations of counts, point by point")
        if self.counterexample:
            yield self.offer(FailsFor([*self.counterexample.values()]), against=True)
        yield self.offer(Pointwise(self.pointwise))


def _definition(name: str, *parts: str) -> tuple[str | Term, ...]:
    return (name, formula(parts[0])) if len(parts) == 1 else (name, *parts)


def _slopes(function: str) -> tuple[Letter, Letter]:
    return Letter(f"{function}_left"), Letter(f"{function}_right")


def bends(*functions: str) -> Condition:
    """The condition that one of the functions has a breakpoint here."""
    return any_of(left.differs(right) for left, right in map(_slopes, functions))


def lone_zero(function: str) -> Condition:
    """The condition that the function is zero here, and nowhere else nearby."""
    left, right = _slopes(function)
    return Letter(function).equals(0) & left.differs(0) & right.differs(0)


def equal(one: str, other: str) -> list[dict[str, int]]:
    """The two combinations which say that two counts are equal."""
    return [{one: 1, other: -1}, {one: -1, other: 1}]
