"""Batches of convex cells, stored by their vertices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphs.partition.arrays import (
    Array,
    bit_position,
    lowest_bit,
    ranges,
    renumber,
    run_indices,
    run_starts,
)
from graphs.partition.enclosures import Forms

GAUGE = 1  # slot 0 of a cell holds no wall, but a form that is positive at all of its vertices


class Facets(NamedTuple):
    """Facets of finished cells. One that two cells share is listed for each."""

    cells: Array  # [facet]
    zeros: Array  # [facet, word] the ReLUs that are zero on it
    walls: Array  # [facet] one of those that is not zero in the cell, or -1


class Cells(NamedTuple):
    """Each cell has a run of *corners*, and a plane in each of its *slots*.

    The cell is where its planes have their signs. A slot is free when no corner lies on it.
    """

    sizes: Array  # [cell] the number of corners
    parent: Array  # [cell] the cell that it was part of when the step began
    slots: Array  # [cell, slot] an index into the planes
    vertex: Array  # [corner] an index into the vertices, which neighbouring cells share
    tight: Array  # [corner] a bit for each slot whose plane it lies on

    def select(self, chosen: Array) -> "Cells":
        sizes = self.sizes[chosen]
        corners = ranges(run_starts(self.sizes)[chosen], sizes)
        slots = self.slots.take(chosen, axis=0)
        return Cells(sizes, self.parent[chosen], slots, self.vertex[corners], self.tight[corners])

    @staticmethod
    def join(parts: Sequence["Cells"]) -> "Cells":
        count = max(part.slots.shape[1] for part in parts)
        return Cells(*map(np.concatenate, zip(*(p.with_slots(count) for p in parts), strict=True)))

    def with_slots(self, count: int) -> "Cells":
        if count <= self.slots.shape[1]:
            return self
        slots = np.zeros((len(self.sizes), count), dtype=self.slots.dtype)
        slots[:, : self.slots.shape[1]] = self.slots
        return self._replace(slots=slots, tight=self.tight.astype(mask_type(count), copy=False))

    def with_plane(self, planes: Array) -> tuple["Cells", Array]:
        """Put a plane into a free slot of each cell, and give that slot's bit."""
        used = np.bitwise_or.reduceat(self.tight, run_starts(self.sizes)) | GAUGE
        cells = self.with_slots(int(np.bitwise_count(used).max()) + 1)
        bits = lowest_bit(~used.astype(cells.tight.dtype))
        cells.slots[np.arange(len(planes)), bit_position(bits)] = planes
        return cells, bits

    def facets(self) -> tuple[Array, Array, Array]:
        """For each facet its cell and its number of corners, then those corners' vertices.

        The corners on a slot form a facet if they have no other slot in common.
        """
        cell, found = run_indices(self.sizes), []
        for slot in range(self.slots.shape[1]):
            corners = (self.tight & (1 << slot)).nonzero()[0]
            sizes = np.bincount(cell[corners], minlength=len(self.sizes))
            owners = sizes.nonzero()[0]
            sizes = sizes[owners]
            whole = np.bitwise_and.reduceat(self.tight[corners], run_starts(sizes)) == 1 << slot
            found.append((owners[whole], sizes[whole], self.vertex[corners[whole.repeat(sizes)]]))
        owners, sizes, vertices = map(np.concatenate, zip(*found, strict=True))
        return owners, sizes, vertices


def mask_type(slots: int) -> np.dtype[np.generic]:
    """The narrowest type with a bit for each slot. Past 64 these are Python's integers."""
    return np.min_scalar_type(max(2**slots - 1, 2**16 - 1))


class Batch(NamedTuple):
    """Cells at one step of a program, with the tables that they refer to."""

    step: int
    cells: Cells
    points: Array  # [vertex] as `enclosures.intersections` gives them
    signs: Array  # [positive or negative, word, vertex] exact signs of the ReLUs so far
    planes: Array  # [plane] as `enclosures.as_planes` gives them
    labels: Array  # [plane] the ReLU that it comes from, or ~k for form k of the first cells
    forms: Forms  # [parent] the values after the step, with its ReLUs not yet applied
    parent_patterns: Array  # [parent, word]

    def patterns(self) -> Array:
        """A ReLU that cuts no cell is on where it is positive at some corner."""
        corners = self.signs[0].take(self.cells.vertex, axis=1)
        return np.bitwise_or.reduceat(corners, run_starts(self.cells.sizes), axis=1).T

    def halves(self) -> list["Batch"]:
        """Two batches that lie apart, so that few vertices are needed in both."""
        places = self.points[self.cells.vertex[run_starts(self.cells.sizes)], :-1]
        order = places[:, places.var(axis=0).argmax()].argsort()
        return [self._restricted(half) for half in np.array_split(order, 2)]

    def _restricted(self, chosen: Array) -> "Batch":
        cells = self.cells.select(chosen)
        parents, parent = renumber(cells.parent, len(self.parent_patterns))
        planes, slots = renumber(cells.slots, len(self.planes))
        vertices, vertex = renumber(cells.vertex, len(self.points))
        return Batch(
            self.step,
            Cells(cells.sizes, parent, slots.astype(cells.slots.dtype), vertex, cells.tight),
            self.points[vertices],
            self.signs.take(vertices, axis=2),
            self.planes[planes],
            self.labels[planes],
            self.forms.of_cells(parents),
            self.parent_patterns[parents],
        )
