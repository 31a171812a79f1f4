"""A random walk, in exact numbers, among the networks whose parameters meet the condition.

It is slower than the annealer in floats, but it keeps to finite sets, signs and equations.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import pairwise
from random import Random

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.pwl import PiecewiseLinear, weighted_sum
from graphs.network import Free
from graphs.rationals import ONE, ZERO
from theorems.provers.conditions.constrained import Constrained, Values
from theorems.provers.conditions.language import EXACT, Apply, Requirement, Unknown, parts, value
from theorems.provers.conditions.repair import node_functions

TRIES = 6  # for a value that the condition allows
ROUND = 40  # moves for each parameter, from hot to cold
HOT, COLD = 0.5, 0.08
FOR_A_HIDDEN_KINK = 0.25  # of the worth of a piece
FOR_A_VIOLATION = 0.8


class Walk:
    """``values`` always meet the requirements on parameters. Those on the output are a penalty."""

    def __init__(self, constrained: Constrained, start: Values, random: Random) -> None:
        self._constrained, self._random = constrained, random
        self._nodes = constrained.template.nodes
        self._naming: defaultdict[Unknown, list[Requirement]] = defaultdict(list)
        for requirement in constrained.of_parameters:
            for name in requirement.names:
                self._naming[name].append(requirement)
        formulas = (each.formula for each in constrained.given.requirements)
        numbers = {part for formula in formulas for part in parts(formula) if isinstance(part, mpq)}
        self._numbers = sorted({ZERO, ONE, -ONE, *numbers, *(-number for number in numbers)})
        self._first_reader: dict[Free, int] = {}
        self._own: dict[int, list[Free]] = {}
        for index, node in enumerate(self._nodes):
            for free in (*node.weights, node.bias):
                if isinstance(free, Free) and not isinstance(constrained.ties.get(free), mpq):
                    self._first_reader.setdefault(free, index)
                    self._own.setdefault(index, []).append(free)
        self._moves = 0
        self.go_to(start)

    def go_to(self, values: Values) -> None:
        self.values = values
        self._functions = node_functions(assign(self._constrained.template, values), [])
        self._score = self._worth(values, self._functions)

    @property
    def pieces(self) -> int:
        """Those of the present network, whether or not its output meets the condition."""
        return self._constrained.counted(self._functions[-1]).pieces

    def step(self) -> None:
        """Change some parameters of one node, and keep the change as an annealer would."""
        if not self._own:
            return
        values = self._moved(self._random.choice(list(self._own)))
        changed = [self._first_reader.get(p, 0) for p in values if values[p] != self.values[p]]
        if not changed:
            return
        network = assign(self._constrained.template, values)
        functions = node_functions(network, self._functions[: min(changed)])
        score = self._worth(values, functions)
        self._moves += 1
        phase = self._moves / (ROUND * len(self._first_reader)) % 1
        temperature = HOT * (COLD / HOT) ** phase
        if score >= self._score + temperature * math.log(1 - self._random.random()):
            self.values, self._functions, self._score = values, functions, score

    def _worth(self, values: Values, functions: list[PiecewiseLinear]) -> float:
        counted = self._constrained.counted
        hidden = {point for function in functions[:-1] for point in counted(function).breakpoints}
        violations = list(self._constrained.output_checks(values, functions[-1])).count(False)
        pieces = counted(functions[-1]).pieces
        return pieces + FOR_A_HIDDEN_KINK * len(hidden) - FOR_A_VIOLATION * violations

    def _moved(self, index: int) -> Values:
        known: dict[Unknown, mpq] = {free.name: number for free, number in self.values.items()}
        own, bias, luck = self._own[index], self._nodes[index].bias, self._random.random()
        for free in own if luck < 0.25 else [self._random.choice(own)]:
            for _ in range(TRIES):
                if self._set(known, free.name, self._near(known[free.name])):
                    break
        if bias in own and self._nodes[index].kind != "output" and self._random.random() < 0.6:
            level = self._level(index, known)
            for candidate in (_short(-level, 12), mpq(round(-level))):
                if self._set(known, bias.name, candidate):
                    break
        return {free: known[free.name] for free in self.values}

    def _near(self, number: mpq) -> mpq:
        random = self._random
        match random.randrange(6):
            case 0:
                return random.choice(self._numbers)
            case 1:
                return number + random.choice((-2, -1, 1, 2))
            case 2:
                return _short(mpq(random.gauss(0, 1) * 2 ** random.gauss(0, 1.5)), 4)
            case 3:
                low, high = random.sample(self._numbers, 2)
                return low + (high - low) * mpq(random.randrange(1, 32), 32)
        factor = mpq(1 + random.gauss(0, 1) / 2 ** random.randrange(6))
        return _short(number * factor, 8)

    def _level(self, index: int, known: dict[Unknown, mpq]) -> mpq:
        """A height that the node's sum, without its bias, is likely to cross."""
        node = self._nodes[index]
        weights = [known[w.name] if isinstance(w, Free) else w for w in node.weights]
        function = weighted_sum([self._functions[source] for source in node.sources], weights)
        low, high = self._constrained.on
        kinks = [
            *self._constrained.counted(function).breakpoints,
            *(e for e in (low, high) if e is not None),
        ] or [ZERO]
        kinks += [min(kinks) - 2 if low is None else low, max(kinks) + 2 if high is None else high]
        heights = sorted(set(map(function, kinks)))
        below, above = self._random.choice(
            list(pairwise(heights)) or [(heights[0] - 1, heights[0] + 1)]
        )
        return below + (above - below) * mpq(self._random.randrange(1, 16), 16)

    def _set(self, known: dict[Unknown, mpq], name: str, number: mpq) -> bool:
        """Set a parameter if the condition allows it. An equation is kept by moving another."""
        trial, settled = {**known, name: number}, [name]
        for changed in settled:
            for requirement in self._naming[changed]:
                if value(requirement.formula, trial, EXACT):
                    continue
                others = [other for other in requirement.names if other not in settled]
                if not others or not _solve(
                    requirement, trial, other := self._random.choice(others)
                ):
                    return False
                settled.append(other)
        known.update(trial)
        return True


def _solve(requirement: Requirement, known: dict[Unknown, mpq], name: str) -> bool:
    """Meet an equation by changing one parameter, if it is affine in that one."""
    match requirement.formula:
        case Apply("==", sides):
            gaps = [value(Apply("-", sides), {**known, name: at}, EXACT) for at in (ZERO, ONE)]
            if gaps[0] != gaps[1]:
                known[name] = gaps[0] / (gaps[0] - gaps[1])
    return bool(value(requirement.formula, known, EXACT))


def _short(number: mpq, bits: int) -> mpq:
    """The nearest number of so many binary digits."""
    size = number.numerator.bit_length() - number.denominator.bit_length()
    unit = mpq(2) ** (size - bits)
    return round(number / unit) * unit
