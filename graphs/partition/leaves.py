"""The activation regions of a domain, from whichever method suits its dimension."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator
from functools import partial
from typing import NamedTuple

import numpy as np

from graphs.errors import InputError
from graphs.partition.arrays import WORD, Array, bit_position, lowest_bit, row_keys, run_starts
from graphs.partition.budget import Budget
from graphs.partition.cells import Batch, Facets
from graphs.partition.domain import Domain
from graphs.partition.program import Program
from graphs.partition.start import framed
from graphs.partition.subdivision import Subdivision

# Past these, cells have so many vertices that linear programs are quicker.
_MOST_DIMENSIONS = 10
_FEW_DIMENSIONS = 6  # on a box, or with a layer wider than _MOST_WIDTH
_MOST_WIDTH = 64
_MOST_DEFAULT_JOBS = 8


class Leaves(NamedTuple):
    """Cells that no ReLU cuts. On an unbounded domain, a few can make up one region."""

    patterns: Array  # [cell, word]
    digests: Array  # [cell] intervals that overlap where two cells have the same affine map
    facets: Callable[[Array], Facets]  # of the cells that are flagged


class Partition:
    """A network on a domain. Each method raises `StoppedError` when the budget runs out."""

    def __init__(
        self, program: Program, domain: Domain, budget: Budget, jobs: int | None = None
    ) -> None:
        self.program, self.budget, self._jobs = program, budget, thread_count(jobs)
        most = _MOST_DIMENSIONS
        if domain.is_bounded or any(step.relus > _MOST_WIDTH for step in program.steps):
            most = min(most, _FEW_DIMENSIONS)
        self.domain, extra_cuts = framed(program, domain, most, budget)
        self._by_vertices = self.domain.dimension <= most
        budget.copies = 2**extra_cuts if self._by_vertices else 1

    def leaves(self) -> Generator[Leaves, None, None]:
        if self._by_vertices:
            subdivision = Subdivision(self.program, self.domain, self.budget)
            yield from subdivision.run(self._jobs, partial(leaves_of, self.program))
            return
        from graphs.partition.branching import Branching

        branching = Branching(self.program, self.domain, self.budget)
        for patterns, cuts in branching.run():
            digests = branching.digests(patterns)
            yield Leaves(patterns, digests, partial(branching.facets, patterns, cuts))

    def count(self) -> int:
        """The number of activation regions, with as little geometry as that needs."""
        if self.budget.copies > 1:
            return self.count_patterns([leaves.patterns for leaves in self.leaves()])
        if self._by_vertices:
            deque(Subdivision(self.program, self.domain, self.budget).run(self._jobs), maxlen=0)
        else:
            from graphs.partition.branching import Branching

            deque(Branching(self.program, self.domain, self.budget).run(), maxlen=0)
        return self.budget.cells

    def count_patterns(self, patterns: list[Array]) -> int:
        """The number of activation regions, given the patterns of all leaves."""
        if self.budget.copies > 1:
            self.budget.cells = len(np.unique(row_keys(np.concatenate(patterns))))
            self.budget.copies = 1
            self.budget.check()
        return self.budget.cells


def thread_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return jobs or min(cores or 1, _MOST_DEFAULT_JOBS)


def leaves_of(program: Program, batch: Batch) -> Leaves:
    """A facet is kept as the few words that hold ReLUs which are zero on it but not in its cell."""
    cells, patterns = batch.cells, batch.patterns()
    digests = program.output_digests(batch.step, batch.forms, cells.parent, patterns)
    signed = batch.signs[0] | batch.signs[1]
    in_cell = np.bitwise_or.reduceat(signed.take(cells.vertex, 1), run_starts(cells.sizes), 1)
    owners, sizes, vertices = cells.facets()
    on_facet = np.bitwise_or.reduceat(signed.take(vertices, 1), run_starts(sizes), 1)
    crossing = in_cell.take(owners, 1) & ~on_facet
    owners, word, facet = (indices.astype(np.int32) for indices in (owners, *crossing.nonzero()))
    bits = crossing[word, facet]
    cell_zeros, zeros_of_cell = np.unique(row_keys(~in_cell.T), return_inverse=True)

    def facets(flags: Array) -> Facets:
        is_chosen = flags[owners]
        chosen, entries = owners[is_chosen], is_chosen[facet]
        rows = (is_chosen.cumsum() - 1)[facet[entries]]
        zeros = cell_zeros[zeros_of_cell[chosen]].view(bits.dtype).reshape(-1, program.words)
        zeros[rows, word[entries]] |= bits[entries]
        walls = np.full(len(chosen), -1)
        walls[rows] = WORD * word[entries] + bit_position(lowest_bit(bits[entries]))
        return Facets(chosen.astype(np.intp), zeros, walls)

    return Leaves(patterns, digests, facets)
