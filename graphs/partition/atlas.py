"""All activation regions of a domain, as arrays: what the measurements start from."""

from functools import cached_property

import numpy as np

from graphs.partition.arrays import Array, padded, renumber, row_keys, to_int
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.exact import ExactForms
from graphs.partition.joining import facets_of, linear_labels, shared_facets
from graphs.partition.leaves import Partition
from graphs.partition.program import Program


class Atlas:
    """The regions, numbered in the order of their patterns.

    ``solid`` is the domain without its flat sides, and ``exact`` has the forms in its coordinates.
    """

    def __init__(
        self, program: Program, domain: Domain, budget: Budget, jobs: int | None = None
    ) -> None:
        self.program, self.domain, self.budget = program, domain, budget
        self.solid = domain.without_flat_sides()
        self.exact = ExactForms(program, self.solid.chart, budget)
        self._partition = Partition(program, domain, budget, jobs)
        self._leaves = list(self._partition.leaves())
        self._cell_patterns = np.concatenate([leaves.patterns for leaves in self._leaves])
        as_numbers = row_keys(self._cell_patterns[:, ::-1].astype(">u8"))
        _, self._cell, self._region = np.unique(as_numbers, return_index=True, return_inverse=True)
        self.patterns = self._cell_patterns[self._cell]

    def __len__(self) -> int:
        return len(self.patterns)

    def __getstate__(self) -> dict[str, object]:
        """The leaves cannot be pickled, so a copy has what regions need from them instead."""
        needed = {"linear_regions": self.linear_regions, "walls": self.walls}
        return vars(self) | needed | {"_leaves": []}

    def pattern(self, region: int) -> int:
        return to_int(self.patterns[region])

    @cached_property
    def linear_regions(self) -> Array:
        """For each region the number of its linear region. They are numbered as they come."""
        exact = ExactForms(self.program, self._partition.domain.chart, self.budget)
        labels = linear_labels(self._leaves, exact, self.budget)[self._cell]
        firsts = np.unique(labels, return_index=True)[1]
        return renumber(firsts[labels], len(self))[1]

    @cached_property
    def walls(self) -> Array:
        """[region, slot] a ReLU for each facet inside the domain, and then -1."""
        regions, walls = [], []
        start = 0
        for leaves in self._leaves:
            self.budget.check()
            facets = leaves.facets(np.ones(len(leaves.patterns), dtype=bool))
            regions.append(self._region[start + facets.cells[facets.walls >= 0]])
            walls.append(facets.walls[facets.walls >= 0])
            start += len(leaves.patterns)
        return padded(np.concatenate(regions), np.concatenate(walls), len(self))

    def walls_of(self, region: int) -> list[int]:
        return sorted({*self.walls[region].tolist()} - {-1})

    def inequalities(self, region: int) -> list[Array]:
        """The forms of the region's walls on the solid domain, positive inside."""
        return self.exact.inequalities(self.pattern(region), self.walls_of(region))

    def neighbours(self) -> Array:
        """The pairs of regions that share a facet. Some may come more than once."""
        facets = facets_of(self._leaves, np.ones(len(self._region), dtype=bool), self.budget)
        pairs: Array = self._region[facets.cells[shared_facets(facets, self._cell_patterns)]]
        return pairs

    @cached_property
    def in_domain(self) -> ExactForms:
        """The forms in all of the domain's coordinates."""
        if self.solid.dimension == self.domain.dimension:
            return self.exact
        return ExactForms(self.program, self.domain.chart, self.budget)
