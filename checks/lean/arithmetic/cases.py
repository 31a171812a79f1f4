"""A refutation by cases, which the checker of ``Refutations.lean`` follows.

Comparisons are split on until a fact is false, or until they contradict each other linearly. A set
of choices is a number, in which bit 2i says that comparison i fails, and the next that it holds.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import z3

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.integers import Choice, by_omega
from checks.lean.arithmetic.reflection import Node, Reflection
from checks.lean.arithmetic.sums import Sums
from checks.lean.expressions import Expr, Unsupported

MAX_CASES = 20_000
_CHOSEN = re.compile(r"choice(\d+) \(\) Bool\s+true")


class _Join(NamedTuple):
    """A proposition without negations: all of its parts, or any. A choice is its bit."""

    needs_all: bool
    parts: tuple["_Join | int", ...]


def _bits(choices: int) -> Iterator[int]:
    while choices:
        yield (choices & -choices).bit_length() - 1
        choices &= choices - 1


def _against(of: _Join | int, chosen: int) -> int | None:
    """The choices that make the proposition false, if some do."""
    if isinstance(of, int):
        return chosen & 1 << (of ^ 1) or None
    needed = 0
    for part in of.parts:
        found = _against(part, chosen)
        if (found is None) != of.needs_all:
            return found
        needed |= found or 0
    return None if of.needs_all else needed


def _wanted(of: _Join | int, chosen: int, model: int) -> list[int] | None:
    """The open choices that could make a proposition true, or None if the model does."""
    if isinstance(of, int):
        return None if model >> of & 1 else [] if chosen >> (of ^ 1) & 1 else [of]
    found = []
    for part in of.parts:
        if (own := _wanted(part, chosen, model)) is not None:
            found.append(own)
        elif not of.needs_all:
            return None
    return min(found, key=len, default=None) if of.needs_all else [c for f in found for c in f]


class _Cases:
    """Fact 0 is the denied goal. A hint that follows by a sum is no fact for Lean."""

    def __init__(
        self, goal: Expr, needed: Sequence[Hint], formula: Callable[[Expr], z3.BoolRef]
    ) -> None:
        self.reflection, self.goal = Reflection(), goal
        self._sums = Sums(self.reflection)
        self._hints = [Hint(~goal, ""), *needed]
        self._joins = [self._join(hint.says, True) for hint in self._hints]
        self._tests = [*self.reflection.tests]
        self._solver = z3.SimpleSolver()
        self._solver.set("core.minimize", True)
        self._switches = [z3.Bool(f"choice{bit}") for bit in range(2 * len(self._tests))]
        for place, each in enumerate(map(formula, self._tests)):
            fails, holds = self._switches[2 * place : 2 * place + 2]
            self._solver.add(holds == each, fails != holds)
        self._bit_of = {each.get_id(): bit for bit, each in enumerate(self._switches)}
        self._learnt: dict[int, Node] = {}
        self._cases = 0
        self.facts = {self._hints[0]: 0} | {
            hint: place for place, hint in enumerate(filter(_is_hypothesis, needed), 1)
        }

    def _join(self, of: Expr, holds: bool) -> _Join | int:
        if of.op in e.COMPARISONS:
            return 2 * self.reflection.test(of) + holds
        if of.op == "¬":
            return self._join(of.args[0], not holds)
        sides = (holds != (of.op == "→"), holds)
        needs_all = (of.op == "∧" or of == e.TRUE) == holds
        return _Join(needs_all, tuple(map(self._join, of.args, sides)))

    def _choices(self, chosen: int) -> list[Choice]:
        return [(self._tests[bit // 2], bool(bit % 2)) for bit in _bits(chosen)]

    def _learn(self, needed: int, refutation: Node) -> tuple[int, Node]:
        self._learnt[needed] = Node("Refutation.within", [needed, refutation])
        return needed, self._learnt[needed]

    def _fact(self, hint: Hint) -> Node:
        return Node("Refutation.fact", [self.facts.setdefault(hint, len(self.facts))])

    def _sum(self, needed: int, factor: Expr | None = None) -> tuple[int, Node]:
        choices = self._choices(needed)
        return self._learn(needed, self._sums.refutation(choices, factor) or self._whole(choices))

    def _whole(self, choices: Sequence[Choice]) -> Node:
        """Where there is no sum: each choice gives its linear form, and a hint denies these."""
        whole = [choice for choice in choices if choice[0].args[0].sort != e.FIELD]
        linear, hint = by_omega(whole)
        found = self._fact(hint)
        for choice, (test, holds) in zip(whole, linear, strict=True):
            if (otherwise := self._sums.refutation([choice, (test, not holds)])) is None:
                raise Unsupported("this arithmetic of whole numbers")
            branches = (found, otherwise) if holds else (otherwise, found)
            found = Node("Refutation.cases", [self.reflection.test(test), *branches])
        return found

    def refuted(self, chosen: int = 0, model: int | None = None) -> tuple[int, Node]:
        """The choices that a refutation needs, with the refutation. A model agrees with them."""
        self._cases += 1
        if self._cases > MAX_CASES:
            raise Unsupported("arithmetic with so many cases")
        for needed, known in self._learnt.items():
            if needed & chosen == needed:
                return needed, known
        for hint, join in zip(self._hints, self._joins, strict=True):
            if (against := _against(join, chosen)) is not None:
                if hint.by_sum:
                    return self._sum(against, hint.factor)
                return against, self._fact(hint)
        if model is None or model & chosen != chosen:
            if self._solver.check([self._switches[bit] for bit in _bits(chosen)]) == z3.unsat:
                core = self._solver.unsat_core()
                return self._sum(sum(1 << self._bit_of[each.get_id()] for each in core))
            model = self._model()
        offended = filter(None, (_wanted(join, chosen, model) for join in self._joins))
        bit, *_ = min(offended, key=len)
        branches, needed = {}, 0
        for side in (bit ^ 1, bit):
            own, branches[side % 2] = self.refuted(chosen | 1 << side, model)
            if not own >> side & 1:
                return own, branches[side % 2]
            needed |= own ^ 1 << side
        return self._learn(needed, Node("Refutation.cases", [bit // 2, branches[1], branches[0]]))

    def _model(self) -> int:
        """z3's choices, from its text, which is many times quicker than asking for each."""
        return sum(1 << int(bit) for bit in _CHOSEN.findall(self._solver.model().sexpr()))


def _is_hypothesis(hint: Hint) -> bool:
    return not hint.proof and not hint.by_sum


def by_cases(goal: Expr, needed: Sequence[Hint], formula: Callable[[Expr], z3.BoolRef]) -> str:
    """The tactic for the goal. The hints without a proof are its hypotheses, in this order."""
    cases = _Cases(goal, needed, formula)
    _, refutation = cases.refuted()
    _, *facts = cases.facts
    return cases.reflection.tactic(facts, goal, refutation)
