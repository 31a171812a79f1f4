"""A network as a list of matrix steps, each over the values that are still needed."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple, cast

import numpy as np
from gmpy2 import lcm, mpq

from graphs.assign import require_concrete
from graphs.limits import MAX_CARRIED_VALUES, check_limit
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
_MOST_DENSE_ENTRIES = 2**18  # up to this size a matrix is dense, however few its edges are
_SPARSE_COST = 20  # of an edge in a sparse matrix, in entries of a dense one
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Integers(NamedTuple):
    """A step's edges and biases, times their common denominator."""

    starts: Array  # [edge] a column of the values before the step
    ends: Array  # [edge] a node of the step
    weights: Array  # [edge]
    biases: Array  # [node]
    denominator: int


class _Edges(NamedTuple):
    reads: Array  # the columns, of the values before a step, that edges start from
    rows: Array  # [edge] an index into those
    ends: Array  # [edge] a node of the step, in order
    weights: list[mpq]


class Step:
    """Nodes that do not feed each other, ReLUs first.

    The values after the step are those of its nodes, then the ``kept`` ones from before it.
    Its matrices are made when they are first needed, by work that a time limit can stop.
    """

    def __init__(
        self, network: Network, group: list[int], before: Array, kept: Array, first: int
    ) -> None:
        self.nodes = nodes = [network.nodes[index] for index in group]
        self.indices = np.array(group, dtype=np.intp)  # in the network
        self.relus = sum(node.kind == "relu" for node in nodes)
        self.first = first  # the pattern bit of the first ReLU
        self.words = slice(first // WORD, words_for(first + self.relus))
        self._before, self.width_before = before, len(before)
        self.kept = kept

    @cached_property
    def _edges(self) -> _Edges:
        return _edges_into(self.nodes, self._before)

    @property
    def reads(self) -> Array:
        """The columns of the values before the step that it reads."""
        return self._edges.reads

    @property
    def sources(self) -> Array:
        """The same values, as nodes of the network."""
        sources: Array = self._before[self.reads]
        return sources

    @cached_property
    def rounded(self) -> AffineMap:
        floats, sizes = to_floats(self._edges.weights)
        biases = to_floats([node.bias for node in self.nodes])
        return AffineMap(self._matrix(floats), self._matrix(sizes), *biases)

    def _matrix(self, entries: Array) -> Array:
        """A large convolution or pooling is one of scipy's sparse arrays, which act alike."""
        shape, places = (len(self.reads), len(self.nodes)), (self._edges.rows, self._edges.ends)
        if shape[0] * shape[1] > max(_MOST_DENSE_ENTRIES, _SPARSE_COST * len(entries)):
            from scipy.sparse import csr_array

            return cast(Array, csr_array((entries, places), shape))
        matrix = np.zeros(shape)
        matrix[places] = entries
        return matrix

    @cached_property
    def twins(self) -> Array:
        """A label for each ReLU. Those with one label have proportional pre-activations."""
        weights, sizes, biases, bias_sizes = self.rounded
        with np.errstate(all="ignore"):
            projections = np.cos(np.arange(len(self.reads)) + 1) @ weights + biases
            digests = (np.abs(projections) / (sizes.sum(axis=0) + bias_sizes))[: self.relus]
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
        edges = self._edges
        numbers = [*edges.weights, *(node.bias for node in self.nodes)]
        scaled, denominator = over_one_denominator(numbers)
        weights, biases = np.split(scaled, [len(edges.weights)])
        return Integers(edges.reads[edges.rows], edges.ends, weights, biases, denominator)

    def read_by(self, nodes: Array) -> tuple[Array, Array]:
        """For each edge into these nodes of the step: its end among them, and its source."""
        starts, stops = self._edges.ends.searchsorted([nodes, nodes + 1])
        rows = self._edges.rows[ranges(starts, stops - starts)]
        return run_indices(stops - starts), self.sources[rows]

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
        last_use = np.zeros(len(network.nodes), dtype=np.intp)
        for number, group in enumerate(groups):
            read = set(chain.from_iterable(_runs(network.nodes[index] for index in group)))
            last_use[list(read)] = number
        last_use[network.indices("output")] = len(groups)
        live = np.array(network.indices("input"), dtype=np.intp)
        self.inputs = self.widest = len(live)
        carried = 0
        for number, group in enumerate(groups):
            kept = (last_use[live] > number).nonzero()[0]
            carried += len(kept)
            check_limit(carried, MAX_CARRIED_VALUES, "values that are carried past a layer")
            step = Step(network, group, live, kept, len(self.relus))
            self.steps.append(step)
            self.relus += group[: step.relus]
            live = np.concatenate([step.indices, live[kept]])
            self.widest = max(self.widest, len(live))
        self.outputs = _columns(live, network.indices("output"))
        self.words = max(1, words_for(len(self.relus)))
        self._firsts = [step.first for step in self.steps]

    def step_of(self, relu: int) -> int:
        return bisect_right(self._firsts, relu) - 1

    @cached_property
    def bits(self) -> Array:
        """For each node of the network its pattern bit, or -1 if it is no ReLU."""
        bits = np.full(len(self.network.nodes), -1)
        bits[self.relus] = np.arange(len(self.relus))
        return bits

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
            # Cuts that come in order would each chip off one cell.
            if len(group) > _WIDEST_IN_ORDER:
                group.sort(key=lambda i: (network.nodes[i].kind != "relu", i * _GOLDEN_RATIO % 1))
            groups.append(group)
    return groups


def _runs(nodes: Iterable[Node]) -> list[tuple[int, ...]]:
    """The sources of each run of nodes that have the same."""
    return [sources for sources, _ in groupby(node.sources for node in nodes)]


def _columns(live: Array, nodes: Array | list[int]) -> Array:
    """Where each of the nodes stands among the live ones."""
    order = live.argsort()
    columns: Array = order[live[order].searchsorted(nodes)]
    return columns


def _edges_into(nodes: list[Node], live: Array) -> _Edges:
    """Nodes in a row that have the same sources, as in a dense layer, share one look-up."""
    runs = [(sources, len(list(run))) for sources, run in groupby(node.sources for node in nodes)]
    distinct = np.fromiter(chain.from_iterable(sources for sources, _ in runs), np.intp)
    reads, places = renumber(_columns(live, distinct), len(live))
    sizes, repeats = np.array([(len(sources), repeat) for sources, repeat in runs]).T
    starts, sizes = run_starts(sizes).repeat(repeats), sizes.repeat(repeats)
    weights = list(chain.from_iterable(node.weights for node in nodes))
    return _Edges(reads, places[ranges(starts, sizes)], run_indices(sizes), weights)
