"""Cut the cells of a batch by the ReLUs of one step, all cells at a time."""

import numpy as np

from graphs.partition.arrays import (
    WORD,
    Array,
    bit_position,
    lowest_bit,
    run_indices,
    run_starts,
)
from graphs.partition.budget import Budget
from graphs.partition.cells import Batch, Cells
from graphs.partition.edges import crossed_edges
from graphs.partition.enclosures import as_planes
from graphs.partition.program import Step
from graphs.partition.vertices import Vertices


class Cutter:
    """In each round, every cell is split by the first ReLU that takes both signs on it.

    So an edge is divided at the same vertex in all cells around it, if not in the same round.
    """

    def __init__(self, batch: Batch, step: Step, vertices: Vertices, budget: Budget) -> None:
        self._batch, self._step, self._vertices, self._budget = batch, step, vertices, budget
        self._divided = np.array([np.iinfo(np.int64).max])  # sorted keys of edges, and an end mark
        self._dividers = np.array([0])  # the vertex on each
        self._finished: list[Cells] = []
        self.cells, self.corners = len(batch.cells.sizes), len(batch.cells.vertex)

    @property
    def sign_words(self) -> int:
        return self._batch.signs.size

    def result(self) -> Batch:
        return self._batch._replace(cells=Cells.join([*self._finished, self._batch.cells]))

    def cut_once(self, *, only_count: bool) -> bool:
        """Do one round if any cell needs it. With ``only_count``, finished cells are dropped."""
        cells, signs = self._batch.cells, self._batch.signs[:, self._step.words]
        seen = np.bitwise_or.reduceat(signs.take(cells.vertex, axis=2), run_starts(cells.sizes), 2)
        cutting = seen[0] & seen[1]
        cuts = np.bitwise_count(cutting).sum(axis=0)
        self._budget.add(int(np.count_nonzero(cuts)))
        # One cut makes two cells, whatever its shape, so counting them needs no split.
        chosen = (cuts > (1 if only_count else 0)).nonzero()[0]
        if not len(chosen):
            return False
        if only_count:
            self.cells = len(chosen)
        else:
            self._finished.append(cells.select((cuts == 0).nonzero()[0]))
        self.corners -= len(cells.vertex)
        self.corners += 0 if only_count else len(self._finished[-1].vertex)
        cells, cutting = cells.select(chosen), cutting.take(chosen, axis=1)
        word = (cutting != 0).argmax(axis=0)
        bit = lowest_bit(cutting[word, np.arange(len(chosen))])
        places = (word * signs.shape[2]).repeat(cells.sizes) + cells.vertex
        above, below = signs.reshape(2, -1).take(places, axis=1) & bit.repeat(cells.sizes) != 0
        self._split(cells, word * WORD + bit_position(bit) - self._step.first % WORD, above, below)
        self.cells += len(chosen)
        self.corners += len(self._batch.cells.vertex)
        return True

    def _split(self, cells: Cells, cut: Array, above: Array, below: Array) -> None:
        """Replace the open cells by their parts on the two sides of ReLUs ``cut``."""
        batch, count = self._batch, len(cut)
        forms = batch.forms.values[cells.parent, :, cut], batch.forms.errors[cells.parent, cut]
        cells, bit = cells.with_plane(len(batch.planes) + np.arange(count))
        self._batch = batch._replace(
            cells=cells,
            planes=np.concatenate([batch.planes, as_planes(*forms)]),
            labels=np.concatenate([batch.labels, cut + self._step.first]),
        )
        cell, dimension = run_indices(cells.sizes), batch.points.shape[1] - 2
        upper, lower = crossed_edges(cells, above.nonzero()[0], below.nonzero()[0], dimension)
        new_cell = cell[upper]
        new_tight = cells.tight[upper] & cells.tight[lower] | bit[new_cell]
        new_vertex = self._divide(
            cells.vertex[upper], cells.vertex[lower], new_cell, new_tight, cut
        )
        on_cut = (~(above | below)).nonzero()[0]
        cells.tight[on_cut] |= bit[cell[on_cut]]
        first, second = (~below).nonzero()[0], (~above).nonzero()[0]
        child = np.concatenate([cell[first], new_cell, count + cell[second], count + new_cell])
        new = len(cell) + np.arange(len(new_cell))
        corners = np.concatenate([first, new, second, new])[child.argsort(kind="stable")]
        children = Cells(
            np.bincount(child),
            np.concatenate([cells.parent, cells.parent]),
            np.concatenate([cells.slots, cells.slots]),
            np.concatenate([cells.vertex, new_vertex])[corners],
            np.concatenate([cells.tight, new_tight])[corners],
        )
        self._batch = self._batch._replace(cells=children)

    def _divide(self, upper: Array, lower: Array, cell: Array, tight: Array, cut: Array) -> Array:
        """The vertex on each crossed edge, made if no neighbouring cell has made it."""
        batch = self._batch
        keys, key_of_edge = np.unique(upper << 32 | lower, return_inverse=True)
        places = self._divided.searchsorted(keys)
        dividers = self._dividers[places]
        fresh = (self._divided[places] != keys).nonzero()[0]
        if len(fresh):
            edge = np.empty(len(keys), dtype=np.intp)
            edge[key_of_edge] = np.arange(len(upper))
            edge = edge[fresh]
            points, signs = self._vertices.on_edges(
                batch, cell[edge], tight[edge], (upper[edge], lower[edge]), cut[cell[edge]]
            )
            dividers[fresh] = len(batch.points) + np.arange(len(fresh))
            divided = np.concatenate([self._divided, keys[fresh]])
            order = divided.argsort(kind="stable")
            self._divided = divided[order]
            self._dividers = np.concatenate([self._dividers, dividers[fresh]])[order]
            self._batch = batch._replace(
                points=np.concatenate([batch.points, points]),
                signs=np.concatenate([batch.signs, signs], axis=2),
            )
        found: Array = dividers[key_of_edge]
        return found
