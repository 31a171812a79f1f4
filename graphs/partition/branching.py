"""Regions by linear programs, for dimensions in which cells have too many vertices."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphs.partition import interior
from graphs.partition.arrays import WORD, WORD_TYPE, Array, blocks, keep_freed_memory, pack, to_int
from graphs.partition.budget import Budget
from graphs.partition.cells import Facets
from graphs.partition.domain import Domain
from graphs.partition.elimination import direction
from graphs.partition.enclosures import as_planes, highest, positive_at
from graphs.partition.exact import ExactForms
from graphs.partition.program import Program
from graphs.partition.reduced import Reduced, ones_as_planes
from graphs.partition.simplex import find_point

_BATCH_FLOATS = 2**19
_MOST_WAITING = 12  # batches with their planes. Those of any more are worked out again


class Branches(NamedTuple):
    """Cells of the cube, each stored by the ReLUs that have cut it."""

    patterns: Array  # [cell, word]
    points: Array  # [cell, coordinate] strictly inside, or nan if floats found no such point
    cuts: Array  # [cell, slot] a ReLU, or -1 after the last
    planes: Array  # [cell, slot] as `enclosures.as_planes` gives them, positive inside

    def select(self, chosen: Array) -> "Branches":
        return Branches(*(part.take(chosen, axis=0) for part in self))


class Branching:
    """Follow each ReLU on and off, wherever some point of the domain allows it.

    Floats propose a point inside a cell, or multipliers whose sum of its planes is negative on the
    whole cube. If neither passes its error bound, an exact linear program decides.
    """

    def __init__(self, program: Program, domain: Domain, budget: Budget) -> None:
        self._exact, self._bounds = ExactForms(program, domain.chart, budget), domain.bounds
        self._program, self._budget = program, budget
        with np.errstate(all="ignore"):
            self._reduced = Reduced(program, domain, budget)

    def run(self) -> Iterator[tuple[Array, Array]]:
        """The patterns and the cuts of the regions, a batch at a time."""
        keep_freed_memory()
        size = len(self._bounds)
        whole = Branches(
            np.zeros((1, self._program.words), dtype=WORD_TYPE),
            np.cos(np.arange(size))[None] / 16,  # the centre itself is often on a plane
            np.full((1, 0), -1),
            ones_as_planes((1, 0), size),
        )
        pending = [(-1, whole)]
        while pending:
            done, cells = pending.pop()
            with np.errstate(all="ignore"):
                if cells.planes.shape[1] < cells.cuts.shape[1]:
                    cells = cells._replace(planes=self._reduced.planes(cells.patterns, cells.cuts))
                place = self._reduced.relu_after(done)
                parts = [] if place is None else _within_size(self._branch(cells, place))
            if place is None:
                yield cells.patterns | self._reduced.always_on, cells.cuts
                continue
            if len(parts) > 1 and len(pending) >= _MOST_WAITING:
                parts[0] = parts[0]._replace(planes=parts[0].planes[:, :0].copy())
            pending += [(place, part) for part in parts]

    def _branch(self, cells: Branches, place: int) -> Branches:
        """The parts of the cells on which the unsettled ReLU at ``place`` is on, and off."""
        count, relu = len(cells.points), int(self._reduced.bits[place])
        values, errors = self._reduced.forms(np.full(count, place), cells.patterns)
        # Each cell has two sides: first come all those where the ReLU is on.
        cell = np.tile(np.arange(count), 2)
        planes, points = as_planes(values, errors)[cell], cells.points[cell]
        planes[count:, :-1] *= -1
        exists = positive_at(planes[:, None], points)[:, 0]
        is_open = ~exists & (errors[cell] != 0)
        if self._reduced.bounded:
            is_open &= ~(highest(planes[:, None], np.ones((2 * count, 1))) < 0)
        if len(asked := is_open.nonzero()[0]):
            own = cells.select(cell[asked])
            own.patterns[asked < count, relu // WORD] |= WORD_TYPE.type(1 << relu % WORD)
            exists[asked], points[asked] = self._have_points(
                own.patterns,
                np.column_stack([np.full(len(asked), relu), own.cuts]),
                np.concatenate([planes[asked, None], own.planes], axis=1),
                own.points,
            )
        is_cut = exists[:count] & exists[count:]
        self._budget.add(int(np.count_nonzero(is_cut)))
        exists[count:] |= ~exists[:count]  # a form that is zero counts as off
        sides = exists.nonzero()[0]
        parts = cells.select(cell[sides])._replace(points=points[sides])
        parts.patterns[sides < count, relu // WORD] |= WORD_TYPE.type(1 << relu % WORD)
        new = is_cut[cell[sides]].nonzero()[0]
        return _with_cut(parts, new, relu, planes[sides[new]])

    def _have_points(
        self, patterns: Array, relus: Array, planes: Array, near: Array, *, first_sign: int = 1
    ) -> tuple[Array, Array]:
        """Whether each problem's planes are all positive somewhere, and a point if floats have one.

        The planes are the inequalities of ``relus``, with the first times ``first_sign``.
        """
        points, multipliers = interior.find_points(planes[:, :, :-1], near, self._budget)
        exists = np.asarray(positive_at(planes, points).all(axis=1))
        is_empty = (highest(planes, multipliers) < 0) & self._reduced.bounded
        for problem in (~exists & ~is_empty).nonzero()[0]:
            pattern = to_int(patterns[problem] | self._reduced.always_on)
            slots = (relus[problem] >= 0).nonzero()[0]
            forms = [
                self._exact.inequality(relu, pattern) for relu in relus[problem, slots].tolist()
            ]
            forms[0] = forms[0] * first_sign
            suspects = [forms[at] for at in (multipliers[problem, slots] > 1e-7).nonzero()[0]]
            exists[problem] = self._meet(suspects, points[problem]) and (
                len(suspects) == len(forms) or self._meet(forms, points[problem])
            )
            points[problem] = np.nan
        return exists, points

    def _meet(self, forms: list[Array], near: Array) -> bool:
        start = self._reduced.exact_point(near) if self._reduced.bounded else None
        return find_point(forms, self._bounds, self._budget, start) is not None

    def digests(self, patterns: Array) -> Array:
        """The outputs' `Forms.digests`."""
        parts = blocks(len(patterns), len(self._program.outputs) * len(self._bounds) // 8)
        with np.errstate(all="ignore"):
            return np.concatenate([self._reduced.outputs(patterns[p]).digests() for p in parts])

    def facets(self, patterns: Array, cuts: Array, flags: Array) -> Facets:
        """The flagged cells' facets inside the domain. A cut is one if the others reach past it."""
        flagged, slots = flags.nonzero()[0], cuts.shape[1]
        found = [Facets(flagged[:0], patterns[:0], flagged[:0])]
        for part in blocks(len(flagged), slots * slots * len(self._bounds) // 8):
            cells = flagged[part]
            cell, slot = (cuts[cells] >= 0).nonzero()
            if not len(cell):
                continue
            own, order = cells[cell], (slot[:, None] + np.arange(slots)) % slots
            with np.errstate(all="ignore"):
                planes = self._reduced.planes(patterns[cells], cuts[cells])[cell[:, None], order]
                planes[:, 0, :-1] *= -1
                relus = cuts[own[:, None], order]
                near = np.zeros((len(own), len(self._bounds)))
                is_facet = self._have_points(patterns[own], relus, planes, near, first_sign=-1)[0]
                walls = relus[is_facet, 0]
                zeros = self._zero_on(patterns[cells], cell[is_facet], walls)
            found.append(Facets(own[is_facet], zeros, walls))
        return Facets(*map(np.concatenate, zip(*found, strict=True)))

    def _zero_on(self, patterns: Array, cell: Array, walls: Array) -> Array:
        """For each wall of a cell, the unsettled ReLUs whose forms are multiples of its own.

        Forms of 1-norm 1 that are multiples of each other have the same size in any projection.
        """
        relus = self._reduced.bits[self._reduced.bits >= 0]
        planes = self._reduced.planes(patterns, np.tile(relus, (len(patterns), 1)))
        sizes = np.abs(planes[:, :, :-1] @ np.cos(np.arange(planes.shape[2] - 1)))
        errors, wall = planes[:, :, -1], relus.searchsorted(walls)
        gaps = np.abs(sizes[cell] - sizes[cell, wall, None])
        may_vanish = ~(gaps > 4 * (errors[cell] + errors[cell, wall, None]))
        for facet, other in np.argwhere(may_vanish & (relus != walls[:, None])).tolist():
            pattern = to_int(patterns[cell[facet]])
            own, form = (self._exact.relu(int(r), pattern) for r in (walls[facet], relus[other]))
            may_vanish[facet, other] = direction(form) in ((), direction(own))
        zeros = np.zeros((len(walls), WORD * self._program.words), dtype=bool)
        zeros[:, relus] = may_vanish
        return pack(zeros)


def _with_cut(cells: Branches, chosen: Array, relu: int, planes: Array) -> Branches:
    slots = (cells.cuts[chosen] >= 0).sum(axis=1)
    if (slots == cells.cuts.shape[1]).any():
        count, size = cells.points.shape
        cells = cells._replace(
            cuts=np.column_stack([cells.cuts, np.full(count, -1)]),
            planes=np.concatenate([cells.planes, ones_as_planes((count, 1), size)], axis=1),
        )
    cells.cuts[chosen, slots], cells.planes[chosen, slots] = relu, planes
    return cells


def _within_size(cells: Branches) -> list[Branches]:
    count = len(cells.points)
    if count == 1 or cells.planes.size + cells.patterns.size <= _BATCH_FLOATS:
        return [cells]
    return [cells.select(half) for half in np.array_split(np.arange(count), 2)]
