"""The places of vertices and the exact signs of ReLUs at them: by floats, else by integers."""

from collections.abc import Sequence

import numpy as np
from gmpy2 import mpq

from graphs.partition import enclosures
from graphs.partition.arrays import (
    WORD,
    Array,
    bit_position,
    bits_at,
    blocks,
    lowest_bit,
    pack,
    run_indices,
    set_bits,
    to_int,
    unpack,
)
from graphs.partition.budget import Budget
from graphs.partition.cells import GAUGE, Batch
from graphs.partition.elimination import row_reduce
from graphs.partition.exact import ExactForms
from graphs.partition.program import over_one_denominator
from graphs.partition.tracing import traced

_SEEMS_ZERO = 1e-11  # as a share of its form. Tracing is unlikely to settle a smaller value
_MOST_TRACED = 4  # ReLUs for each vertex. With more, integers are quicker


class Vertices:
    """A vertex is named by a cell of the batch and the mask of that cell's planes through it.

    Each is solved from its own planes, so errors do not add up from one cut to the next.
    """

    def __init__(
        self,
        exact: ExactForms,
        inputs: enclosures.Forms,
        walls: Sequence[Sequence[mpq]],
        budget: Budget,
    ) -> None:
        self._inputs = inputs
        self._exact, self._walls, self._budget = exact, walls, budget
        self._steps = exact.program.steps

    def add_step_signs(self, batch: Batch) -> None:
        """Fill in the signs of the step's ReLUs at all vertices."""
        step, cells = self._steps[batch.step], batch.cells
        corner = np.empty(len(batch.points), dtype=np.intp)
        corner[cells.vertex] = np.arange(len(cells.vertex))
        cell = run_indices(cells.sizes)[corner]
        parent, forms = cells.parent[cell], batch.forms
        flags = np.empty((2, len(cell), step.relus), dtype=bool)
        for part in blocks(len(cell), forms.values[0].size):
            own = forms.of_cells(parent[part]).of_nodes(slice(step.relus))
            flags[:, part] = enclosures.clear_signs(own, batch.points[part])
        vertex, relu = np.divmod(np.flatnonzero(flags[0] == flags[1]), step.relus)
        asked = forms.errors[parent[vertex], relu].nonzero()[0]  # the other forms are zero
        asked = asked[~self._reads_only_zeros(batch, vertex[asked], relu[asked])]
        vertex, relu = vertex[asked], relu[asked]
        if len(vertex):
            flags[:, vertex, relu] = self._signs(
                batch, cell, cells.tight[corner], batch.points, vertex, relu
            )
        for side in range(2):
            batch.signs[side, step.words] |= pack(flags[side], step.first % WORD).T

    def _reads_only_zeros(self, batch: Batch, vertex: Array, relu: Array) -> Array:
        """Whether each ReLU has no bias, and reads only ReLUs that are zero at its vertex.

        It is then zero too, which floats cannot show. That is common in a pooling after a ReLU.
        """
        step = self._steps[batch.step]
        is_zero: Array = step.rounded.bias_sizes[relu] == 0
        unbiased = is_zero.nonzero()[0]
        for part in blocks(len(unbiased), len(step.reads) // 64):
            end, source = step.read_by(relu[unbiased[part]])
            pair, bits = unbiased[part][end], self._exact.program.bits[source]
            is_positive = bits_at(batch.signs[0].T, vertex[pair], bits.clip(0))
            is_zero[pair[is_positive | (bits < 0)]] = False
        return is_zero

    def on_edges(
        self, batch: Batch, cell: Array, tight: Array, ends: tuple[Array, Array], cut: Array
    ) -> tuple[Array, Array]:
        """The points and signs of new vertices, where the step's ReLUs ``cut`` cross edges.

        Inside an edge a ReLU has the sign of either end, unless the two are opposite.
        """
        step = self._steps[batch.step]
        points = self._locate(batch, cell, tight)
        signs = batch.signs.take(ends[0], axis=2) | batch.signs.take(ends[1], axis=2)
        own = signs[:, step.words]
        opposite = own[0] & own[1]
        own ^= opposite
        offset = step.first % WORD
        vertex, relu = np.divmod(
            np.flatnonzero(unpack(opposite.T, offset, offset + step.relus)), step.relus
        )
        asked = step.twins[relu] != step.twins[cut[vertex]]  # the cut and its twins are zero
        vertex, relu = vertex[asked], relu[asked]
        positive, negative = self._signs(batch, cell, tight, points, vertex, relu)
        word, bit = np.divmod(relu + offset, WORD)
        bits = (positive | negative).astype(own.dtype) << bit.astype(own.dtype)
        np.bitwise_or.at(own, (negative.astype(np.intp), word, vertex), bits)
        return points, signs

    def _signs(
        self, batch: Batch, cell: Array, tight: Array, points: Array, vertex: Array, relu: Array
    ) -> tuple[Array, Array]:
        """Where ``relu[i]`` is positive at ``vertex[i]``, and where negative. Vertices ascend."""
        parent = batch.cells.parent[cell[vertex]]
        forms, errors = batch.forms.values[parent, :, relu], batch.forms.errors[parent, relu]
        positive, negative, undecided = enclosures.signs(forms, errors, points.take(vertex, axis=0))
        again = undecided.nonzero()[0]
        values = np.einsum("ic,ic->i", forms[again], points[vertex[again], :-1])
        again = again[np.abs(values) > _SEEMS_ZERO * np.abs(forms[again]).sum(axis=1)]
        if 0 < len(again) <= _MOST_TRACED * len(set(vertex[again].tolist())):
            positive[again], negative[again], undecided[again] = self._traced_signs(
                batch, cell[vertex[again]], tight[vertex[again]], relu[again]
            )
        for one in dict.fromkeys(vertex[undecided].tolist()):
            pairs = slice(*vertex.searchsorted([one, one + 1]))
            point = self._solve(batch, cell[one], tight[one])
            exact = self._exact.before_relu(batch.step, _pattern(batch, cell[one]))
            values = point @ exact.numerators[:, relu[pairs]]
            positive[pairs], negative[pairs] = values > 0, values < 0
        return positive, negative

    def _traced_signs(
        self, batch: Batch, cell: Array, tight: Array, relu: Array
    ) -> tuple[Array, Array, Array]:
        """`enclosures.signs`, with each ReLU and the planes of its vertex traced afresh."""
        self._budget.check()
        planes = _planes_through(batch, cell, tight)
        systems, labels = batch.planes[planes], batch.labels[planes]
        vertex, row = (labels >= 0).nonzero()
        relus = np.concatenate([relu + self._steps[batch.step].first, labels[vertex, row]])
        patterns = batch.parent_patterns[batch.cells.parent[np.concatenate([cell, cell[vertex]])]]
        forms, errors = traced(self._exact.program, self._inputs, relus, patterns)
        count = len(relu)
        systems[vertex, row] = enclosures.as_planes(forms[count:], errors[count:])
        return enclosures.signs(forms[:count], errors[:count], enclosures.intersections(systems))

    def _locate(self, batch: Batch, cell: Array, tight: Array) -> Array:
        planes = _planes_through(batch, cell, tight)
        points = enclosures.intersections(batch.planes.take(planes, axis=0))
        for vertex in np.isnan(points[:, -1]).nonzero()[0]:
            point = self._solve(batch, cell[vertex], tight[vertex])
            points[vertex] = enclosures.rounded_point(point)
        return points

    def _solve(self, batch: Batch, cell: int, tight: int) -> Array:
        """The vertex as integers."""
        self._budget.check()
        pattern = _pattern(batch, cell)
        labels = batch.labels[batch.cells.slots[cell, set_bits(int(tight) | GAUGE)]].tolist()
        equations = (
            [
                *(self._walls[~label] if label < 0 else self._exact.relu(label, pattern)),
                int(row == 0),
            ]
            for row, label in enumerate(labels)
        )
        size = batch.points.shape[1] - 1
        solution = {pivot.column: pivot.row[-1] for pivot in row_reduce(equations, size)}
        return over_one_denominator([solution[column] for column in range(size)])[0]


def _planes_through(batch: Batch, cell: Array, tight: Array) -> Array:
    """[vertex, row] the cell's gauge, and then as many planes through it as there are axes."""
    size = batch.points.shape[1] - 1
    slots = np.zeros((len(cell), size), dtype=np.intp)
    remaining = tight.copy()
    for row in range(1, size):
        bits = lowest_bit(remaining)
        slots[:, row] = bit_position(bits)
        remaining ^= bits
    planes: Array = batch.cells.slots[cell[:, None], slots]
    return planes


def _pattern(batch: Batch, cell: int) -> int:
    return to_int(batch.parent_patterns[batch.cells.parent[cell]])
