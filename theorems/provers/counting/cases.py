"""Proofs by cases: the smallest values of a letter one by one, or even and odd values apart."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from theorems.claim import Inquiry
from theorems.exhibits import Exhibit
from theorems.language.families import varies
from theorems.language.proofs import Specialise, Theorem
from theorems.language.terms import Letter, all_of
from theorems.language.values import latex
from theorems.provers.counting.goals import Argument, Goal, Subgoal

MOST_SMALL_VALUES = 8  # of one letter, that get a case of their own
MOST_NESTED = 3


@dataclass(frozen=True)
class Splitter:
    """Splits a goal until each part has one of the ``arguments``, which the verifier accepts."""

    arguments: Callable[[Goal], Iterator[Argument]]
    inquiry: Inquiry

    def by_cases(self, goal: Goal, nested: int = 1) -> Argument | None:
        """A proof with a case for each part of the first split that leaves hope for large sizes."""
        subgoals = self._split(goal) if nested <= MOST_NESTED else []
        cases, words, exhibits = [], [], list[Exhibit]()
        for subgoal in subgoals:
            if not (argument := self._settled(subgoal.goal, nested)):
                return None
            cases.append(subgoal.case(argument.proof))
            renamed = "".join(
                f", with ${name}$ for ${latex(at)}$" for name, at in subgoal.at.items()
            )
            words.append(f"If ${latex(subgoal.when)}${renamed}: {argument.words}")
            exhibits += argument.exhibits
        return Argument(Specialise(cases), " ".join(words), tuple(exhibits)) if cases else None

    def _settled(self, goal: Goal, nested: int) -> Argument | None:
        for argument in self.arguments(goal):
            if self.inquiry.accepts(Theorem(goal.claimed, argument.proof)):
                return argument
        return self.by_cases(goal, nested + 1)

    def _is_hopeful(self, goal: Goal) -> bool:
        if not self.inquiry.seconds_left():
            self.inquiry.account.ran_out_of_time = True
            return False
        return not goal.scope.members or any(self.arguments(goal))

    def _split(self, goal: Goal) -> list[Subgoal]:
        letters = [Letter(name) for name in goal.scope.letters if not varies(Letter(name))]
        values = {letter: goal.scope.values_of(letter) for letter in letters}
        if not goal.scope.members or not letters:
            return []

        def beyond(group: list[Letter], count: int) -> Goal:
            return goal.also(all_of(letter > values[letter][:count][-1] for letter in group))

        groups = [[letter] for letter in letters] + ([letters] if letters[1:] else [])
        for count in (1, 2, 3, 4, MOST_SMALL_VALUES):
            for group in groups:
                if self._is_hopeful(beyond(group, count)):
                    letter, small = group[0], values[group[0]][:count]
                    rest = Subgoal(beyond([letter], count), letter > small[-1])
                    singles = [Subgoal(goal.at({letter.name: n}), letter.equals(n)) for n in small]
                    return [*singles, rest] if rest.goal.scope.members else singles
        for letter in letters:
            halves = goal.by_remainders(letter.name, 2)
            if halves[1:] and any(self._is_hopeful(half.goal) for half in halves):
                return halves
        return []
