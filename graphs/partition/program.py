"""A network as a list of matrix steps, each over the values that are still needed."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from gmpy2 import lcm, mpq

from graphs.assign import require_concrete
from graphs.limits import MAX_MATRIX_ENTRIES, check_limit
from graphs.network import Network, Node
from graphs.partition.arrays import (
    WORD,
    Array,
    blocks,
    ranges,
    renumber,
    run_indices,
    run_starts,
    unpack,
    words_for,
)
from graphs.partition.elimination import direction
from graphs.partition.enclosures import AffineMap, Forms, to_floats

_WIDEST_STEP = 2048
_WIDEST_IN_ORDER = 256
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Integers(NamedTuple):
    """A step's edges and biases, times their common denominator."""

    starts: Array  # [edge] a column of the values before the step
    ends: Array  # [edge] a node of the step
    weights: Array  # [edge]
    biases: Array  # [node]
    denominator: int


class Step:
    """Nodes that do not feed each other, ReLUs first.

    The values after the step are those of its nodes, then the ``kept`` ones from before it.
    """

    def __init__(
        self, network: Network, group: list[int], before: Array, kept: Array, first: int
    ) -> None:
        self.nodes = nodes = [network.nodes[index] for index in group]
        self.indices = np.array(group, dtype=np.intp)  # in the network
        self.relus = sum(node.kind == "relu" for node in nodes)
        self.first = first  # the pattern bit of the first ReLU
        self.words = slice(first // WORD, words_for(first + self.relus))
        self.width_before = len(before)
        self.kept = kept
        self.reads, self._rows = _columns_read(nodes, before, len(network.nodes))
        self.sources = before[self.reads]  # in the network
        self._columns = run_indices(np.array([len(node.sources) for node in nodes]))
        self._weights: list[mpq] = list(chain.from_iterable(node.weights for node in nodes))
        floats, sizes = to_floats(self._weights)
        biases = to_floats([node.bias for node in nodes])
        self.rounded = AffineMap(self._matrix(floats), self._matrix(sizes), *biases)
        self.twins = self._find_twins()

    def _matrix(self, entries: Array) -> Array:
        matrix = np.zeros((len(self.reads), len(self.nodes)), dtype=entries.dtype)
        matrix[self._rows, self._columns] = entries
        return matrix

    def _find_twins(self) -> Array:
        """A label for each ReLU. Those with one label have proportional pre-activations."""
        rows = np.vstack([self.rounded.weights, self.rounded.biases])[:, : self.relus]
        with np.errstate(all="ignore"):
            digests = np.abs(np.cos(np.arange(len(rows))) @ rows) / np.abs(rows).sum(axis=0)
        order = digests.argsort()
        close = np.diff(digests[order]) < 1e-13
        labels = np.arange(self.relus)
        seen: dict[object, int] = {}
        for relu in {*order[:-1][close].tolist(), *order[1:][close].tolist()}:
            node = self.nodes[relu]
            key = node.sources, direction([*node.weights, node.bias])
            labels[relu] = seen.setdefault(key, relu)
        return labels

    @cached_property
    def integers(self) -> Integers:
        numbers = [*self._weights, *(node.bias for node in self.nodes)]
        scaled, denominator = over_one_denominator(numbers)
        weights, biases = np.split(scaled, [len(self._weights)])
        return Integers(self.reads[self._rows], self._columns, weights, biases, denominator)

    def before_relu(self, forms: Forms) -> Forms:
        reads_all = len(self.reads) == self.width_before
        new = self.rounded(forms if reads_all else forms.of_nodes(self.reads))
        if not len(self.kept):
            return new
        kept = forms.of_nodes(self.kept)
        return Forms(*(np.concatenate(pair, axis=-1) for pair in zip(new, kept, strict=True)))

    def apply_relu(self, forms: Forms, patterns: Array) -> None:
        """Zero, in place, the forms of the ReLUs that are off in each cell."""
        on = unpack(patterns, self.first, self.first + self.relus).astype(float)
        forms.values[:, :, : self.relus] *= on[:, None]
        forms.errors[:, : self.relus] *= on


class Program:
    """The steps of a concrete network. The ReLUs take their pattern bits in the steps' order."""

    def __init__(self, network: Network) -> None:
        require_concrete(network)
        self.network = network
        self.steps: list[Step] = []
        self.relus: list[int] = []  # the node behind each pattern bit
        groups = _independent_groups(network)
        last_use, entries = np.zeros(len(network.nodes), dtype=np.intp), 0
        for number, group in enumerate(groups):
            read = set(chain.from_iterable(_runs(network.nodes[index] for index in group)))
            last_use[list(read)] = number
            entries += len(read) * len(group)
        check_limit(entries, MAX_MATRIX_ENTRIES, "entries in the layers' matrices")
        last_use[network.indices("output")] = len(groups)
        live = np.array(network.indices("input"), dtype=np.intp)
        self.inputs = self.widest = len(live)
        for number, group in enumerate(groups):
            kept = (last_use[live] > number).nonzero()[0]
            step = Step(network, group, live, kept, len(self.relus))
            self.steps.append(step)
            self.relus += group[: step.relus]
            live = np.concatenate([step.indices, live[kept]])
            self.widest = max(self.widest, len(live))
        self.width_after = len(live)
        self.outputs = _columns(live, len(network.nodes))[network.indices("output")]
        self.words = max(1, words_for(len(self.relus)))
        self._firsts = [step.first for step in self.steps]

    def step_of(self, relu: int) -> int:
        return bisect_right(self._firsts, relu) - 1

    def advance(self, number: int, forms: Forms, parents: Array, patterns: Array) -> Forms:
        """Each cell's forms at step ``number``, from its parent's at the step before."""
        step, size = self.steps[number], forms.values.shape[1]
        width = len(step.nodes) + len(step.kept)
        result = Forms(np.empty((len(parents), size, width)), np.empty((len(parents), width)))
        for part in blocks(len(parents), size * width):
            own = forms.of_cells(parents[part])
            if number:
                self.steps[number - 1].apply_relu(own, patterns[part])
            result.values[part], result.errors[part] = step.before_relu(own)
        return result

    def output_digests(self, number: int, forms: Forms, parents: Array, patterns: Array) -> Array:
        """The outputs' `Forms.digests`, from the forms of step ``number`` (-1: the inputs)."""
        for following in range(number + 1, len(self.steps)):
            forms = self.advance(following, forms, parents, patterns)
            parents = np.arange(len(patterns))
        return forms.of_nodes(self.outputs).of_cells(parents).digests()


def over_one_denominator(numbers: Sequence[mpq]) -> tuple[Array, int]:
    denominator = lcm(1, *{number.denominator for number in numbers})
    scaled = ((number * denominator).numerator for number in numbers)
    return np.fromiter(scaled, object, len(numbers)), denominator


def _independent_groups(network: Network) -> list[list[int]]:
    """The nodes other than inputs, by their distance from the inputs, with ReLUs first."""
    depths: list[int] = []
    levels: dict[int, list[int]] = {}
    sources, depth = None, 0
    for index, node in enumerate(network.nodes):
        if node.kind == "input":
            depths.append(0)
            continue
        if node.sources != sources:
            sources = node.sources
            depth = 1 + max(map(depths.__getitem__, sources), default=0)
        depths.append(depth)
        levels.setdefault(depth, []).append(index)
    groups = []
    for _, level in sorted(levels.items()):
        level.sort(key=lambda index: network.nodes[index].kind != "relu")
        for at in range(0, len(level), _WIDEST_STEP):
            group = level[at : at + _WIDEST_STEP]
            if (
                len(group) > _WIDEST_IN_ORDER
            ):  # cuts that come in order would each chip off one cell
                group.sort(key=lambda i: (network.nodes[i].kind != "relu", i * _GOLDEN_RATIO % 1))
            groups.append(group)
    return groups


def _runs(nodes: Iterable[Node]) -> list[tuple[int, ...]]:
    """The sources of each run of nodes that have the same."""
    return [sources for sources, _ in groupby(node.sources for node in nodes)]


def _columns(live: Array, nodes: int) -> Array:
    """For each node of the network that is live, its column."""
    columns = np.zeros(nodes, dtype=np.intp)
    columns[live] = np.arange(len(live))
    return columns


def _columns_read(nodes: list[Node], live: Array, count: int) -> tuple[Array, Array]:
    """The columns that the nodes read, and for each edge its place among them."""
    runs = [(sources, len(list(run))) for sources, run in groupby(node.sources for node in nodes)]
    distinct = np.fromiter(chain.from_iterable(sources for sources, _ in runs), np.intp)
    reads, places = renumber(_columns(live, count)[distinct], len(live))
    sizes, repeats = np.array([(len(sources), repeat) for sources, repeat in runs]).T
    return reads, places[ranges(run_starts(sizes).repeat(repeats), sizes.repeat(repeats))]
