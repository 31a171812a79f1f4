"""From the hinges of a circuit to the layers of an architecture, for any number of inputs.

Functions are known here by their exact values at some points. So a fit is only a candidate, and
the caller compares it with the function, and adds a point if it is wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from random import Random

import numpy as np
from gmpy2 import mpq

from graphs.activations import RELU, Activation
from graphs.assign import assign
from graphs.circuit import CONSTANT, Circuit, Mix
from graphs.network import Free, Network, Node, Value
from graphs.partition.arrays import Array
from graphs.partition.elimination import row_reduce
from graphs.rationals import ONE, ZERO
from theorems.provers.representation.plans import hidden_layers
from theorems.provers.representation.proofs import Point

Plan = list[list[Array]]  # what the ReLUs of each layer read


def _relu(values: Array) -> Array:
    return np.asarray(np.maximum(values, ZERO))


@dataclass(frozen=True)
class Layering:
    """The ``output`` of a circuit, at the points. ``poll`` raises when time is up."""

    circuit: Circuit
    output: Mix
    points: Sequence[Point]
    poll: Callable[[], None]

    @cached_property
    def hinges(self) -> list[int]:
        """Those with the longest way to the output come first."""
        hinges, ahead = self.circuit.hinges(self.output), dict[int, int]()
        for hinge in reversed(hinges):
            for source in self.circuit.sums[hinge]:
                ahead[source] = max(ahead.get(source, 0), ahead.get(hinge, 0) + 1)
        return sorted(hinges, key=lambda hinge: -ahead.get(hinge, 0))

    @cached_property
    def _values(self) -> dict[int, Array]:
        values = dict(enumerate(np.array(self.points, dtype=object).T))
        values[CONSTANT] = np.full(len(self.points), ONE)
        for hinge in self.hinges:
            self.poll()
            terms = (factor * values[at] for at, factor in self.circuit.sums[hinge].items())
            values[hinge] = _relu(sum(terms, 0 * values[CONSTANT]))
        return values

    def _of(self, mix: Mix, variables: Iterable[int] | None = None) -> Array:
        """The values of a mix, or of its terms in these variables."""
        kept = mix.keys() if variables is None else mix.keys() & variables
        return sum((mix[at] * self._values[at] for at in kept), 0 * self._values[CONSTANT])

    def with_skips(self) -> Plan:
        """The hinges and the output's slope, for an architecture that passes values on itself."""
        slope = self._of(self.output, range(self.circuit.inputs))
        return [[*(self._of(self.circuit.sums[hinge]) for hinge in self.hinges), slope, -slope]]

    def in_layers(self, widths: Sequence[int], turning: Random | None) -> Plan | None:
        """Layers that each read only the one before, and carry on what later ones need.

        Each takes as many hinges as it has room for. With ``turning``, they face at random.
        """
        sums, waiting, plan = self.circuit.sums, self.hinges, Plan()
        done = {CONSTANT, *range(self.circuit.inputs)}
        before = [sign * self._values[at] for at in range(self.circuit.inputs) for sign in (1, -1)]
        for width in widths:
            ready = [hinge for hinge in waiting if sums[hinge].keys() <= done]
            turned = {hinge for hinge in ready if turning and turning.random() < 1 / 2}
            for count in range(min(len(ready), width), 0 if ready else -1, -1):
                new = {h: self._of(sums[h]) * (-1 if h in turned else 1) for h in ready[:count]}
                readers = [*(sums[hinge] for hinge in waiting if hinge not in new), self.output]
                # relu(g) is relu(-g) + g, so a hinge that is turned leaves its g to be carried.
                carried = [
                    self._of(mix, done) - sum(mix.get(h, 0) * new[h] for h in turned & new.keys())
                    for mix in readers
                ]
                if (layer := self._carrying([*new.values()], carried, before, width)) is not None:
                    break
            else:
                return None
            plan.append(layer)
            done |= new.keys()
            waiting, before = [h for h in waiting if h not in new], list(map(_relu, layer))
        return None if waiting else plan

    def _carrying(
        self, layer: list[Array], carried: list[Array], before: list[Array], width: int
    ) -> list[Array] | None:
        """The layer with neurons added, greedily, until a mix of them gives each carried value."""
        groups = [[-each] for each in layer] + [[each] for each in before]
        for values in carried:
            floors = (each - min(each) for each in (values, -values))
            groups += [[each] for each in floors if np.count_nonzero(each == 0) > 2]
            groups.append([values, -values])
        sums = [each for group in groups for each in group]
        ends = np.cumsum([len(group) for group in groups])
        spans = [slice(end - len(group), end) for end, group in zip(ends, groups, strict=True)]
        given = [self._values[CONSTANT], *map(_relu, layer)]
        # Rows for the candidates: what is new in each, and what is new and of no use.
        new = self._modulo(np.array([*map(_relu, sums), *carried], dtype=object), given)
        useless = self._modulo(new[: len(sums)], new[len(sums) :])

        def gain(span: slice) -> Fraction:
            useful = _rank(new[span]) - _rank(useless[span])
            return Fraction(useful, span.stop - span.start)

        while new[len(sums) :].any() and len(layer) < width:
            best = max(spans, key=gain)
            layer = [*layer, *sums[best]]
            new, useless = self._modulo(new, new[best]), self._modulo(useless, useless[best])
        return None if len(layer) > width or new[len(sums) :].any() else layer

    def _modulo(self, rows: Array, others: Iterable[Array]) -> Array:
        """The rows, each less the mix of the others that makes it zero if any does."""
        for pivot in row_reduce(others, rows.shape[1]):
            self.poll()
            touched, rows = rows[:, pivot.column].nonzero()[0], rows.copy()
            rows[touched] -= np.outer(rows[touched, pivot.column], np.array(pivot.row))
        return rows

    def fitted(self, plan: Plan, template: Network, activation: Activation) -> Network | None:
        """The architecture with the plan's sums, each in the first free neuron that can read it."""
        inputs = template.indices("input")
        weights = _Weights({at: self._values[axis] for axis, at in enumerate(inputs)})
        pending: list[Array] = []
        for depth, layer in enumerate(hidden_layers(template)):
            for total in plan[depth] if depth < len(plan) else ():
                pending += _spelt(total, activation)
            for index in layer:
                self.poll()
                node = template.nodes[index]
                taken = weights.choose(index, node, pending if _takes_sum(node, activation) else [])
                if taken is not None:
                    del pending[taken]
        (last,) = template.indices("output")
        fits = weights.choose(last, template.nodes[last], [self._of(self.output)]) is not None
        return assign(template, weights.values) if fits else None


def _rank(rows: Array) -> int:
    return len(row_reduce(rows, rows.shape[1])) if len(rows) > 1 else int(rows.any())


def _spelt(total: Array, activation: Activation) -> list[Array]:
    """The affine maps of neurons from which the next layer can mix relu(total)."""
    if activation.rank:
        return [total, *[0 * total] * (activation.rank - 1)]
    return [total] if activation == RELU else [total, -total]


def _takes_sum(node: Node, activation: Activation) -> bool:
    return node.kind == "relu" if activation == RELU else isinstance(node.bias, Free)


def room(template: Network, activation: Activation) -> list[int]:
    """For how many ReLUs each hidden layer has room."""
    maps = len(_spelt(np.zeros(0), activation))
    layers = ([template.nodes[index] for index in layer] for layer in hidden_layers(template))
    return [sum(_takes_sum(node, activation) for node in layer) // maps for layer in layers]


class _Weights:
    """The parameters chosen so far, and the values of each finished node."""

    def __init__(self, inputs: dict[int, Array]) -> None:
        self.values: dict[Free, mpq] = {}
        self._nodes = {CONSTANT: 0 * next(iter(inputs.values())) + ONE, **inputs}

    def choose(self, index: int, node: Node, goals: Sequence[Array]) -> int | None:
        """Give a node the first of the goals that it can read, and say which, or else zeros."""
        edges: list[tuple[Value, int]] = [(node.bias, CONSTANT)]
        edges += zip(node.weights, node.sources, strict=True)
        zero = 0 * self._nodes[CONSTANT]
        fixed, columns = zero, dict[Free, Array]()
        for weight, source in edges:
            if isinstance(weight, Free) and weight not in self.values:
                columns[weight] = columns.get(weight, zero) + self._nodes[source]
            elif factor := self.values[weight] if isinstance(weight, Free) else weight:
                fixed = fixed + factor * self._nodes[source]
        self.values |= dict.fromkeys(columns, ZERO)
        live = [(free, column) for free, column in columns.items() if column.any()]
        table = np.array([*(column for _, column in live), *(goal - fixed for goal in goals)])
        pivots = row_reduce(table.T, len(live)) if goals else []
        taken, total = None, fixed
        for place, goal in enumerate(goals):
            solution = {pivot.column: pivot.row[len(live) + place] for pivot in pivots}
            if (sum((w * live[at][1] for at, w in solution.items() if w), fixed) == goal).all():
                self.values |= {live[at][0]: weight for at, weight in solution.items()}
                taken, total = place, goal
                break
        self._nodes[index] = _relu(total) if node.kind == "relu" else total
        return taken
