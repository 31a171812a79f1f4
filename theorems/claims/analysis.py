"""Claims about sequences and integrals, which come with the outline of a proof."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeAlias

from theorems.claim import Claim, Evidence, Inquiry, Rounds
from theorems.exhibits import Exhibit
from theorems.language.analysis import (
    AfterSteps,
    Invariant,
    OfIntegral,
    PowerRule,
    Stretch,
    coefficients,
)
from theorems.language.proofs import Proof
from theorems.language.proofs import Steps as ReadSteps
from theorems.language.reading import condition, formula
from theorems.language.statements import Denial
from theorems.language.terms import Condition, Term
from theorems.provers.repeated_layer import Loop

# Each step is a condition, followed by the known conditions that alone imply it, if any.
Steps: TypeAlias = Sequence[Sequence[str | Condition]]


def read_steps(steps: Steps) -> ReadSteps:
    return [[condition(each) for each in step] for step in steps]


def _formulas(texts: Mapping[str, str | Term]) -> dict[str, Term]:
    return {letter: formula(text) for letter, text in texts.items()}


@dataclass(frozen=True)
class Argued(Claim):
    """A claim with its ``argument`` in words, which is shown only if the evidence is accepted.

    ``printed`` is what the source's own construction promises.
    """

    _: KW_ONLY
    argument: str = ""
    printed: Claim | None = None
    exhibits: Callable[[], tuple[Exhibit, ...]] = tuple

    def offer(self, proof: Proof, *, against: bool = False) -> list[Evidence]:
        """A round of one proof, of the statement or of its denial."""
        statement = Denial(self.statement()) if against else self.statement()
        return [Evidence(statement, proof, self.argument, self.exhibits())]

    def replays(self) -> list[Evidence]:
        if not self.printed:
            return []
        offered: list[Evidence] = next(filter(None, self.printed.rounds(Inquiry())), [])
        promise = f"The printed construction promises this: {self.printed.words()}"
        return [evidence._replace(words=f"{promise} {evidence.words}") for evidence in offered]


@dataclass(frozen=True)
class Recurrence(Argued):
    """``holds`` after any number i of the ``step``, which i layers of the ``loop`` compute.

    The ``invariant`` passes from i to i + 1 by way of ``induction``, and ``steps`` lead from it to
    ``holds``.
    """

    loop: Loop
    step: Mapping[str, str | Term]
    holds: str | Condition
    _: KW_ONLY
    width: int
    invariant: str | Condition
    where: str | Condition = "True"
    induction: Steps = ()
    steps: Steps = ()

    def statement(self) -> AfterSteps:
        claimed, where, loop = condition(self.holds), condition(self.where), self.loop
        return AfterSteps(loop.start, _formulas(self.step), claimed, where, loop.inputs, self.width)

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry.account.tried.append("the given invariant")
        induction, steps, loop = read_steps(self.induction), read_steps(self.steps), self.loop
        invariant = condition(self.invariant)
        yield self.offer(Invariant(invariant, induction, steps, loop.neurons, loop.mixes))


@dataclass(frozen=True)
class Integral(Argued):
    """``holds`` of I, the integral ``of`` a formula ``over`` (letter, low, high or None).

    Between the ``cuts`` the formula equals the polynomials ``stretches``, or lies above them if
    they are ``below``. ``counterexample`` has values at which the claim may fail.
    """

    of: str | Term
    over: tuple[str, str, str | None]
    holds: str | Condition
    _: KW_ONLY
    where: str | Condition = "True"
    reals: Sequence[str] = ()
    cuts: Sequence[str | Term] = ()
    stretches: Sequence[str | Term] = ()
    below: bool = False
    steps: Steps = ()
    counterexample: Mapping[str, int] = field(default_factory=dict)

    def statement(self) -> OfIntegral:
        letter, low, high = self.over
        over = Stretch(letter, formula(low), None if high is None else formula(high))
        claimed, where = condition(self.holds), condition(self.where)
        return OfIntegral(formula(self.of), over, claimed, where, tuple(self.reals))

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry.account.tried.append("the power rule between the given cuts")
        stretches = map(formula, self.stretches or [self.of])
        polynomials = [coefficients(each, self.over[0]) for each in stretches]
        cuts, steps = [formula(cut) for cut in self.cuts], read_steps(self.steps)
        if self.counterexample:
            failing = PowerRule(polynomials, cuts, self.below, steps, self.counterexample)
            yield self.offer(failing, against=True)
        yield self.offer(PowerRule(polynomials, cuts, self.below, steps))
