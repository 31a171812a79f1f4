"""Where a classifier chooses each class, and the boundary between the classes.

The class of a point is the first of its largest outputs. With one output it is 1 where that is
positive, and else 0.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from graphs.network import Network, Node
from graphs.partition.arrays import Array, bits_at, row_keys, to_words
from graphs.partition.atlas import Atlas
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.polytope import Polytope
from graphs.partition.program import Program
from graphs.partition.region import Row, rays_of, vertices_of
from graphs.rationals import ONE, ZERO


class BoundaryPiece(NamedTuple):
    """A flat piece of the decision boundary, given as a `Region` gives its vertices and rays."""

    classes: tuple[int, int]
    vertices: tuple[Row, ...]
    rays: tuple[Row, ...]


class Contest:
    """A classifier with one more ReLU for each class, which is on where it beats all before it."""

    def __init__(self, network: Network) -> None:
        nodes = [n._replace(kind="linear") if n.kind == "output" else n for n in network.nodes]
        layer = max(node.layer for node in nodes)

        def add(node: Node) -> int:
            nodes.append(node)
            return len(nodes) - 1

        blank = Node(None, "linear", layer, ZERO, (), ())
        scores = network.indices("output")
        scores = [add(blank), *scores] if len(scores) == 1 else scores
        best: tuple[int, ...] = (scores[0],)  # the best score so far is the sum of these nodes
        winners = []
        for score in scores[1:]:
            ones = (ONE,) * len(best)
            lead = blank._replace(sources=(score, *best), weights=(ONE, *(-one for one in ones)))
            winners.append(add(lead._replace(kind="relu")))
            best = add(blank._replace(sources=best, weights=ones)), winners[-1]
        for score in scores:
            add(blank._replace(kind="output", sources=(score,), weights=(ONE,)))
        self.program = Program(Network(tuple(nodes)))
        self.added_bits: list[int] = self.program.bits[winners].tolist()

    def classes(self, patterns: Array) -> Array:
        classes, cells = np.zeros(len(patterns), dtype=np.intp), np.arange(len(patterns))
        for number, bit in enumerate(self.added_bits, 1):
            classes[bits_at(patterns, cells, np.array([bit]))] = number
        return classes

    def own_patterns(self, patterns: Array) -> Array:
        """The patterns of the classifier's own ReLUs."""
        own: Array = patterns & ~to_words([sum(1 << b for b in self.added_bits)], patterns.shape[1])
        return own


class Decisions:
    """A *part* is the convex set of the points of one activation region that have one class."""

    def __init__(
        self, network: Network, domain: Domain, budget: Budget, jobs: int | None = None
    ) -> None:
        self._contest = Contest(network)
        self._atlas = Atlas(self._contest.program, domain, budget, jobs)
        self._classes = self._contest.classes(self._atlas.patterns)
        own = self._contest.own_patterns(self._atlas.patterns)
        keys = row_keys(np.column_stack([own, self._classes.astype(own.dtype)]))
        _, first, part = np.unique(keys, return_index=True, return_inverse=True)
        self._part = first[part]  # named by its first cell
        pairs = self._part[self._atlas.neighbours()]
        pairs = pairs[self._classes[pairs[:, 0]] != self._classes[pairs[:, 1]]]
        pairs = np.take_along_axis(pairs, self._classes[pairs].argsort(axis=1), axis=1)
        self._borders: list[list[int]] = np.unique(pairs, axis=0).tolist()
        self.classes: list[int] = np.unique(self._classes).tolist()  # those with some volume
        self.boundary_pieces = len(self._borders)

    def boundary(self) -> list[BoundaryPiece]:
        """A piece for each two parts of different classes that share a facet."""
        atlas, cells, pieces = self._atlas, defaultdict(list), []
        for cell, part in enumerate(self._part.tolist()):
            cells[part].append(cell)
        for first, second in self._borders:
            forms = self._inequalities(cells[first]) + self._inequalities(cells[second])
            shape = Polytope(forms, atlas.solid, atlas.budget)
            classes = int(self._classes[first]), int(self._classes[second])
            corners, rays = vertices_of(shape, atlas.domain), rays_of(shape, atlas.domain)
            pieces.append(BoundaryPiece(classes, corners, rays))
        return sorted(pieces)

    def _inequalities(self, cells: list[int]) -> list[Array]:
        """Those of a part: its cells' walls among the classifier's ReLUs, and its class's leads."""
        atlas = self._atlas
        walls = {wall for cell in cells for wall in atlas.walls_of(cell)}
        pattern = atlas.pattern(cells[0])
        scores = atlas.exact.outputs(pattern).numerators.T
        leads = scores[self._classes[cells[0]]] - scores
        return [*atlas.exact.inequalities(pattern, walls - {*self._contest.added_bits}), *leads]
