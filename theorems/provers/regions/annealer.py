"""Runs the annealing loop for one network, as machine code."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphs.network import Network
from theorems.provers.annealing.plan import Floats
from theorems.provers.compiling import compiled
from theorems.provers.regions import cells, walk
from theorems.provers.regions.plan import plan_of

MOST_REGIONS = 100_000
VERTEX_ROOM = 200_000


class Draft(NamedTuple):
    """Float parameters, and the number of regions that floats give them."""

    values: Floats
    regions: int


@functools.cache
def compiled_walk() -> Callable[..., int]:
    """The loop as machine code, which numba keeps on disk after the first time."""
    return compiled(
        walk.walk,
        (cells, walk),
        inline=False,
        _nrt=False,
        error_model="numpy",
        no_cfunc_wrapper=True,
    )


class Annealer:
    """Anneals the parameters of one network."""

    def __init__(self, network: Network) -> None:
        self.plan, self._constants = plan_of(network)

    def run(self, values: Floats, schedule: walk.Schedule, rng: np.random.Generator) -> Draft:
        """The best draft on a walk from these values."""
        plan = self.plan
        rows, axes = len(plan.relu), plan.dimension + 1
        current = np.concatenate([values, self._constants])
        room = cells.Cells(
            vertices=np.empty((VERTEX_ROOM, axes)),
            facets=np.empty(VERTEX_ROOM, dtype=np.int64),
            heights=np.empty(VERTEX_ROOM),
            forms=np.empty((rows, axes)),
            pending=np.empty((rows, 3), dtype=np.int64),
            keys=np.empty(8 * MOST_REGIONS, dtype=np.int64),
            table=np.empty(16 * MOST_REGIONS + 1, dtype=np.int64),
            cell_of_key=np.empty(8 * MOST_REGIONS, dtype=np.int64),
            parent=np.empty(MOST_REGIONS, dtype=np.int64),
        )
        basis = np.zeros((walk.MOST_HELD + 2, int(np.diff(plan.start).max())))
        work = walk.Scratch(current.copy(), current.copy(), np.empty(rows), basis)
        if not len(plan.movable):
            schedule = schedule._replace(moves=0)
        marks = _marks(axes), _marks(axes)
        regions = compiled_walk()(plan, current, schedule, room, *marks, work, rng)
        return Draft(work.best[: plan.free], regions)


def _marks(axes: int) -> cells.Marks:
    rows = np.empty(VERTEX_ROOM, dtype=np.int64)
    return cells.Marks(np.empty((VERTEX_ROOM, axes)), rows, np.zeros(1, dtype=np.int64))
