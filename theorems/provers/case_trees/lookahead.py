"""A bound from the signs of slopes: the suffix as a machine that walks along the line.

The machine is built once for a stage. In each world, which is a choice of signs for the suffix's
inner weights, a step switches one ReLU and turns each later slope only as that kink can.
"""

from itertools import groupby, product

import numpy as np

from graphs.network import Free
from theorems.provers.case_trees.loops import machine_code
from theorems.provers.case_trees.orders import Integers
from theorems.provers.case_trees.shape import Shape
from theorems.provers.case_trees.walks import Machine, best_walks

MAX_NODES, MAX_WEIGHTS = 6, 7


def inner_weights(shape: Shape, first: int, last: int) -> int:
    """How many free weights lie between the nodes of a range."""
    edges = (edge for each in shape.edges[first : last + 1] for edge in each.items())
    return sum(source >= first and isinstance(weight, Free) for source, weight in edges)


class _Builder:
    """Bit v - 1 of a set stands for node v. A state is a set that is on, and one that rises."""

    def __init__(self, suffix: Shape, horizon: int, rate: int) -> None:
        self.suffix, self.horizon, self.rate = suffix, horizon, rate
        self.relus = [relu for relu in suffix.relus if relu <= horizon]
        self.nodes = range(1, self.relus[-1] + 1)
        self.sets = range(1 << len(self.nodes))
        states = [
            (on, rising, self._sloped(on) & ~rising)
            for on in self.sets
            if not on << 1 & ~suffix.relu_bits
            for rising in self.sets
            if not rising & ~self._sloped(on)
        ]
        self.on, self.rising, self.falling = np.array(states).T.copy()
        self.active = self.on | ~suffix.relu_bits >> 1
        self.views = [suffix.view(horizon, on << 1) for on in self.sets]
        self.steps = self._steps()

    def _sloped(self, on: int) -> int:
        return sum(1 << v - 1 for v in self.nodes if self.suffix.form(v, on << 1).slope)

    def _steps(self) -> Integers:
        """Each switch of a ReLU that is heading for zero, with any new slopes after it.

        A switch stops its own ReLU from heading for zero and leaves the earlier ones alone, so
        sorting by those that are heading there puts the steps in the order of every walk.
        """
        heading = self.on & self.falling | ~self.on & self.rising
        seen, steps = np.array([view.number for view in self.views])[self.on], []
        for relu in self.relus:
            kept = self.rising & (1 << relu) - 1
            old, new = np.nonzero(
                (heading[:, None] >> relu - 1 & 1 == 1)
                & (self.on[:, None] ^ self.on == 1 << relu - 1)
                & (kept[:, None] == kept)
            )
            gain = 2 * (seen[old] != seen[new]) + (self.rate if relu == self.horizon else 0)
            steps.append(np.column_stack([old, new, gain]))
        rows = np.concatenate(steps)
        return rows[np.lexsort([~heading[rows[:, 0]] >> v - 1 & 1 for v in reversed(self.nodes)])]

    def _passed_on(
        self, up: Integers, down: Integers, terms: dict[int, bool]
    ) -> tuple[Integers, Integers]:
        """Whether some term of a sum goes up, and whether one goes down, as 0 or 1."""
        ways = np.zeros((2, len(up)), np.int64)
        for source, negative in terms.items():
            ways[int(negative)] |= up >> source - 1 & 1
            ways[int(not negative)] |= down >> source - 1 & 1
        return ways[0], ways[1]

    def _allowed(self, negative: dict[Free, bool]) -> Integers:
        """The steps that one world allows."""
        old, new = self.steps[:, 0], self.steps[:, 1]
        switch = self.on[old] ^ self.on[new]
        up, down = switch.copy(), np.zeros_like(switch)
        wrong = np.zeros_like(self.on)
        for v in self.nodes:
            edges = self.suffix.edges[v]
            terms = {
                s: negative[w] if isinstance(w, Free) else w < 0 for s, w in edges.items() if s
            }
            passing = self.active[old] | switch
            more_up, more_down = self._passed_on(up & passing, down & passing, terms)
            up, down = up | more_up << v - 1, down | more_down << v - 1
            if 0 not in edges:
                sources = self.rising & self.active, self.falling & self.active
                rises, falls = self._passed_on(*sources, terms)
                wrong |= (self.rising >> v - 1 & ~rises | self.falling >> v - 1 & ~falls) & 1
        rose = self.rising[new] & ~self.rising[old] | self.falling[old] & ~self.falling[new]
        fell = self.rising[old] & ~self.rising[new] | self.falling[new] & ~self.falling[old]
        allowed: Integers = self.steps[wrong[old] | wrong[new] | rose & ~up | fell & ~down == 0]
        return allowed

    def machine(self) -> Machine:
        edges = (edge for v in self.nodes for edge in self.suffix.edges[v].items())
        inner = [weight for source, weight in edges if source and isinstance(weight, Free)]
        choices = product((False, True), repeat=len(inner))
        steps = [self._allowed(dict(zip(inner, choice, strict=True))) for choice in choices]
        return Machine(
            start=np.cumsum([0, *map(len, steps)]),
            steps=np.concatenate(steps),
            on=self.on,
            live=np.array([view.live for view in self.views], np.int64),
            stage=sum(1 << relu - 1 for relu in self.suffix.stages[0]),
        )


class Lookahead:
    """Walks from the stage at ``first`` to the ``horizon``, whose switches score the ``rate``."""

    def __init__(self, shape: Shape, first: int, horizon: int, rate: int) -> None:
        self.shape, self.first, self.horizon = shape, first, horizon
        self.machine = _Builder(Shape(shape.suffix(first)), horizon - first + 1, rate).machine()
        self.worlds = np.arange(len(self.machine.start) - 1)

    def rows(self, cells: tuple[int, ...]) -> Integers:
        """A case as `best_walks` takes it."""
        earlier, rows = (1 << self.first) - 1, []
        stretches = groupby(cells, lambda cell: self.shape.view(self.first, cell & earlier))
        for number, (view, run) in enumerate(stretches):
            rows += [(on, number, view.live) for on, _ in groupby(c >> self.first for c in run)]
        return np.array(rows, np.int64)

    def scores(
        self, worlds: Integers, rows: Integers, last: int, price: int, credit: int
    ) -> Integers:
        """The best score in each world, where the ReLUs up to ``last`` are decided."""
        decided = (1 << max(last - self.first + 1, 0)) - 1
        best: Integers = machine_code(best_walks)(
            self.machine, worlds, rows, decided, price, credit
        )
        return best
