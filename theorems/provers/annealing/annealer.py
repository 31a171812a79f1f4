"""Runs the annealing loop: interpreted at first, and compiled once that is worth the wait."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from graphs.network import Network
from theorems.provers.annealing import cells, moves, walk
from theorems.provers.annealing.plan import INPUT, ONE, Floats, finite, plan_of
from theorems.provers.compiling import compiled, is_on_disk

INTERPRETED_EFFORT = 30_000  # About as long as it takes to load the compiled loop.
ROUND_EFFORT = 2_000_000  # Some hundredths of a second, compiled.
TABLE_FLOATS = 2**24  # The most memory that one annealer's tables take, in floats.

Walk = Callable[..., tuple[int, int, float]]


class Draft(NamedTuple):
    """Float parameters, with the counts that floats give them."""

    values: Floats
    pieces: int
    crossings: int
    margin: float


@functools.cache
def compiled_walk() -> Walk:
    """The annealing loop as machine code. It allocates nothing."""
    return compiled(walk.walk, (cells, moves, walk), inline=True, _nrt=False, error_model="numpy")


@functools.cache
def _loads_quickly() -> bool:
    return is_on_disk(compiled_walk())


class Engine:
    """The random numbers of one search, and its effort so far."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.effort = 0
        self.may_compile = True

    def loop(self, effort: int) -> Walk:
        """The form of the loop for so much more effort. Both forms give the same results."""
        self.effort += effort
        if self.effort > INTERPRETED_EFFORT and (self.may_compile or _loads_quickly()):
            return compiled_walk()
        return walk.walk


class Annealer:
    """Anneals the parameters of one block."""

    def __init__(self, block: Network, engine: Engine) -> None:
        self.plan, self._constants = plan_of(block)
        self._engine = engine

    def affordable(self, count: int, pieces: int) -> int:
        """Fewer moves if so many would make a round too long, for its size or for this early."""
        budget = min(ROUND_EFFORT, max(INTERPRETED_EFFORT // 15, self._engine.effort // 10))
        return min(count, budget // self.effort(0, pieces))

    def run(
        self, values: Floats, menu: Sequence[int], count: int, aim: walk.Aim, pieces: int
    ) -> Draft:
        """The best parameters in ``count`` moves from a start with about ``pieces`` pieces."""
        work = self._scratch(pieces)
        start = np.concatenate([values, self._constants])
        steps = np.array(menu, dtype=np.int64)
        loop = self._engine.loop(self.effort(count, pieces))
        with np.errstate(all="ignore"):
            counts = loop(self.plan, start, steps, count * bool(menu), aim, work, self._engine.rng)
        return Draft(finite(work.best[: self.plan.free]), *counts)

    def effort(self, count: int, pieces: int) -> int:
        """Roughly the work of a run, in a unit that does not depend on the machine."""
        return (count + 1) * (pieces + 10) * (1 + len(self.plan.slot) // 20)

    def _scratch(self, pieces: int) -> walk.Scratch:
        steps, columns = len(self.plan.target), 2 * self.plan.slots + 1
        rows = max(2, min(8 * pieces + 256, TABLE_FLOATS // (2 * steps * columns)))
        tables = np.empty((steps, 2, rows, columns))
        tables[:, :, 0] = 0
        tables[0, 0, 0, [0, 2 * ONE + 2, 2 * INPUT + 1]] = cells.FAR, 1, 1
        terms = int(np.diff(self.plan.start).max())
        values = self.plan.free + len(self._constants)
        return walk.Scratch(
            tables,
            cells=np.ones((steps, 2), dtype=np.int64),
            side=np.zeros(steps, dtype=np.int64),
            basis=np.zeros((terms + 1, terms)),
            trial=np.empty(values),
            best=np.empty(values),
        )
