"""Show that two patterns have one affine map, without working it out.

In convolutional and pooling networks, most ReLUs that switch have no effect on the outputs.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
from gmpy2 import mpq

from graphs.partition.arrays import Array, blocks, pack, run_indices, set_bits, unpack
from graphs.partition.budget import Budget
from graphs.partition.program import Program
from graphs.rationals import ONE

_EDGES_FOR_A_PATTERN = 2_000  # past this much work, it is quicker to work the maps out

Changes = dict[int, mpq]  # by node, the change in its sum


def heard(program: Program, patterns: Array, budget: Budget) -> Array:
    """The patterns with only those ReLUs on that reach an output through ReLUs that are on.

    The others can be switched on or off, among those that were on, and the map stays the same.
    """
    inputs, nodes = program.network.indices("input"), len(program.network.nodes)
    links = {
        step: (step.rounded.weight_sizes != 0).astype(np.float32)
        for step in program.steps
        if not np.isin(step.sources, inputs).all()
    }
    result = np.zeros_like(patterns)
    for part in blocks(len(patterns), nodes // 16):
        budget.check()
        on = unpack(patterns[part], 0, len(program.relus)).T.copy()
        reaches = np.zeros((nodes, on.shape[1]), dtype=bool)
        reaches[program.network.indices("output")] = True
        for step in reversed(program.steps):
            own, bits = reaches[step.indices], slice(step.first, step.first + step.relus)
            own[: step.relus] &= on[bits]
            on[bits] = own[: step.relus]
            if step in links:
                reaches[step.sources] |= links[step] @ own.astype(np.float32) > 0
        packed = pack(on.T)
        result[part, : packed.shape[1]] = packed
    return result


class Influence:
    """Follows a change in one ReLU's value forwards, exactly, to see whether it dies out."""

    def __init__(self, program: Program, budget: Budget) -> None:
        self._program, self._budget = program, budget
        self._bit = {node: bit for bit, node in enumerate(program.relus)}
        self._step = {
            node: number
            for number, step in enumerate(program.steps)
            for node in step.indices.tolist()
        }
        nodes = program.network.nodes
        sources = np.fromiter(chain.from_iterable(node.sources for node in nodes), np.intp)
        self._weights = list(chain.from_iterable(node.weights for node in nodes))
        self._ends = run_indices(np.array([len(node.sources) for node in nodes]))
        self._edges = sources.argsort(kind="stable")  # by their sources
        self._starts = sources[self._edges].searchsorted(np.arange(len(nodes) + 1)).tolist()

    def _readers(self, source: int) -> Iterator[tuple[int, mpq]]:
        """The nodes that read one, each with its weight."""
        edges = self._edges[self._starts[source] : self._starts[source + 1]]
        weights = map(self._weights.__getitem__, edges.tolist())
        return zip(self._ends[edges].tolist(), weights, strict=True)

    def same_maps(self, pairs: list[tuple[int, int]]) -> Array:
        """For each pair of patterns, True if the maps are shown to be equal.

        With the ReLUs in which they differ switched off, the two have one map. Each is that map
        again if no output depends on the value of any of those ReLUs.
        """
        asked: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, (first, second) in enumerate(pairs):
            for relu in set_bits(first ^ second):
                asked[relu][first & second].append(number)
        same = np.ones(len(pairs), dtype=bool)
        for relu, numbers in asked.items():
            for pattern in self._may_hear(relu, list(numbers)):
                same[numbers[pattern]] = False
        return same

    def _may_hear(self, relu: int, patterns: list[int]) -> list[int]:
        """The patterns in which a change in the ReLU's value was not seen to die out."""
        nodes, found = self._program.network.nodes, []
        pending: list[tuple[Changes, Changes, list[int]]]
        pending = [({}, {self._program.relus[relu]: ONE}, patterns)]
        while pending:
            self._budget.check()
            sums, values, members = pending.pop()
            edges = sum(self._starts[node + 1] - self._starts[node] for node in values)
            is_heard = any(nodes[node].kind == "output" for node in values)
            if is_heard or edges > _EDGES_FOR_A_PATTERN * len(members):
                found += members
                continue
            due, later = self._next_step(sums, values)
            if not due:
                continue
            mask = sum(1 << self._bit[node] for node in due if node in self._bit)
            groups = defaultdict(list)
            for pattern in members:
                groups[pattern & mask].append(pattern)
            for on, group in groups.items():
                passing = (n for n in due if n not in self._bit or on >> self._bit[n] & 1)
                pending.append((later, {node: due[node] for node in passing}, group))
        return found

    def _next_step(self, sums: Changes, values: Changes) -> tuple[Changes, Changes]:
        """Add changes in values to the sums. Give those of the first step with any, and others."""
        sums = sums.copy()
        for source, change in values.items():
            for node, weight in self._readers(source):
                sums[node] = sums.get(node, 0) + change * weight
        sums = {node: change for node, change in sums.items() if change}
        step = min(map(self._step.__getitem__, sums), default=0)
        due = {node: sums.pop(node) for node in list(sums) if self._step[node] == step}
        return due, sums
