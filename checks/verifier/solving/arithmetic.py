"""Proving a condition for all values of its letters: by evaluation, a solver, or induction."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from checks.verifier.errors import Invalid, Unsettled
from checks.verifier.formulas.terms import (
    ONE,
    TRUE,
    ZERO,
    Call,
    Compare,
    Condition,
    Letter,
    Number,
    Sum,
    Term,
    conjuncts,
    inside,
    letters,
    substitute,
    term,
)
from checks.verifier.formulas.text import written
from checks.verifier.formulas.values import Inexact, Undefined, holds
from checks.verifier.solving.encoding import Encoding
from checks.verifier.solving.solver import Solver

EFFORTS = (50_000, 1_000_000)  # in z3's units, so that a verdict does not depend on the load
INDUCTION_STARTS = (1, 4, 12, 40)


@dataclass
class _Attempt:
    """The queries made for one goal. ``gave_up`` tells whether the solver left one open."""

    solver: Solver
    reals: Collection[str]
    gave_up: bool = False

    def _is_polynomial(self, number: Term) -> bool:
        """Whether the term is made of whole numbers by adding and multiplying, and so is whole."""
        match number:
            case Number(value):
                return value.denominator == 1
            case Letter(name):
                return name not in self.reals
            case Call("+" | "-" | "*", arguments):
                return all(map(self._is_polynomial, arguments))
        return False

    def directly(self, goal: Condition, given: Condition) -> bool:
        if set(conjuncts(goal)) <= set(conjuncts(given)):
            return True
        match goal:
            case Compare("==", Call("%", (number, divisor)), rest):
                if (divisor, rest) == (ONE, ZERO) and self._is_polynomial(number):
                    return True
        if not letters(goal):
            with suppress(Inexact, Undefined):
                if holds(goal):
                    return True
                if given == TRUE:
                    return False
        return self._by_solver(goal, given)

    def _by_solver(self, goal: Condition, given: Condition) -> bool:
        """The goal must have a value. Where the hypothesis has none, the solver may choose one."""
        encoding = Encoding(self.reals)
        assertions = [encoding.condition(given)]
        encoding.needs.clear()
        wanted = encoding.condition(goal)
        assertions.append(f"(not (and true {wanted} {' '.join(encoding.needs)}))")
        scripts = dict.fromkeys(
            encoding.script(assertions, logs=logs, integers=integers)
            for logs in ((False, True) if encoding.powers or encoding.logs else (False,))
            for integers in (True, False)
        )
        for effort in EFFORTS:
            for script in list(scripts):
                answer = self.solver.ask(script, effort=effort)
                if answer == "unsat":
                    return True
                if answer == "sat":
                    del scripts[script]
        self.gave_up |= bool(scripts)
        return False

    def by_induction(self, goal: Condition, given: Condition, name: str) -> bool:
        """Cases k = 0, 1, ..., start one by one, and a step from k to k + 1 for the rest."""
        k = Letter(name)

        def holds_at(value: Term, also: Condition = TRUE) -> bool:
            there_goal, there_given = substitute((goal, given), {name: value})
            return self.directly(there_goal, there_given & also)

        if not self.directly(k >= 0, given):
            return False
        done = 0
        for start in INDUCTION_STARTS:
            if not all(holds_at(term(value)) for value in range(done, start + 1)):
                return False
            done = start + 1
            steps = holds_at(k + 1, (k >= start) & goal & given)
            if steps and self.directly(given, (k >= start) & substitute(given, {name: k + 1})):
                return True
        return False


def _counters(goal: Condition) -> set[str]:
    """The letters in exponents and in the upper limits of sums."""
    found: set[str] = set()
    for part in inside(goal):
        match part:
            case Call("**", (_, count)) | Sum(high=count):
                found |= letters(count)
    return found & letters(goal)


def prove(solver: Solver, goal: Condition, given: Condition, reals: Collection[str]) -> None:
    """Refuse the certificate unless the goal has a value and holds wherever ``given`` does."""
    for part in conjuncts(goal):
        attempt = _Attempt(solver, reals)
        if attempt.directly(part, given):
            continue
        counters = sorted(_counters(part) - set(reals))
        if any(attempt.by_induction(part, given, name) for name in counters):
            continue
        what = f"{written(part)}, given {written(given)}"
        if attempt.gave_up:
            raise Unsettled(f"z3 did not settle {what}")
        raise Invalid(f"not shown: {what}")
