"""Take batches of cells through all steps of a program, depth first and on several threads."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from graphs.partition.arrays import keep_freed_memory
from graphs.partition.budget import Budget
from graphs.partition.cells import Batch
from graphs.partition.cutting import Cutter
from graphs.partition.domain import Domain
from graphs.partition.exact import ExactForms
from graphs.partition.program import Program
from graphs.partition.start import first_cells
from graphs.partition.vertices import Vertices

_BATCH_CORNERS = 2**18
_BATCH_FLOATS = 2**21
_BATCH_WORDS = 2**20

T = TypeVar("T")


class Subdivision:
    """The cells on which a network has one pattern. ``budget.cells`` counts them."""

    def __init__(self, program: Program, domain: Domain, budget: Budget) -> None:
        self._program, self._budget = program, budget
        with np.errstate(all="ignore"):
            self._first, walls = first_cells(program, domain)
        exact = ExactForms(program, domain.chart, budget)
        self._vertices = Vertices(exact, self._first.forms, walls, budget)
        self._last = program.step_of(len(program.relus) - 1) if program.relus else -1
        self._most_cells = _BATCH_FLOATS // ((domain.dimension + 1) * program.widest + 1)

    def run(self, jobs: int, read: Callable[[Batch], T] | None = None) -> Iterator[T]:
        """What ``read`` makes of each finished batch. Without it the cells are only counted."""

        def work(batch: Batch) -> tuple[list[Batch], list[T]]:
            with np.errstate(all="ignore"):
                parts = self._advance(batch, only_count=read is None)
                if len(parts) != 1:
                    return parts, []
                return [], [] if read is None else [read(parts[0])]

        keep_freed_memory()
        self._budget.add(len(self._first.cells.sizes) - 1)
        pending = [self._first]
        while pending and (jobs == 1 or len(pending) == 1):
            parts, results = work(pending.pop())
            pending += parts
            yield from results
        if pending:
            yield from self._in_threads(work, pending, jobs)

    def _in_threads(
        self, work: Callable[[Batch], tuple[list[Batch], list[T]]], pending: list[Batch], jobs: int
    ) -> Iterator[T]:
        from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

        running: set[Future[tuple[list[Batch], list[T]]]] = set()
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while pending or running:
                    while pending and len(running) < jobs:
                        running.add(pool.submit(work, pending.pop()))
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    for parts, results in map(Future.result, done):
                        pending += parts
                        yield from results
            except BaseException:
                self._budget.cancelled = True
                raise

    def _advance(self, batch: Batch, *, only_count: bool) -> list[Batch]:
        """The batch at the end of the program, or its two halves as soon as it grows too large."""
        while True:
            if batch.step >= 0 and self._program.steps[batch.step].relus:
                step = self._program.steps[batch.step]
                cutter = Cutter(batch, step, self._vertices, self._budget)
                while cutter.cut_once(only_count=only_count and batch.step == self._last):
                    if self._is_full(cutter):
                        return cutter.result().halves()
                batch = cutter.result()
            if batch.step == self._last:
                return [batch]
            if len(batch.cells.sizes) > max(1, self._most_cells):
                return batch.halves()
            batch = self._next_step(batch)

    def _is_full(self, cutter: Cutter) -> bool:
        return (
            cutter.cells > self._most_cells
            or cutter.corners > _BATCH_CORNERS
            or cutter.sign_words > _BATCH_WORDS
        )

    def _next_step(self, batch: Batch) -> Batch:
        self._budget.check()
        cells, patterns = batch.cells, batch.patterns()
        batch = batch._replace(
            step=batch.step + 1,
            cells=cells._replace(parent=np.arange(len(patterns))),
            forms=self._program.advance(batch.step + 1, batch.forms, cells.parent, patterns),
            parent_patterns=patterns,
        )
        if self._program.steps[batch.step].relus:
            self._vertices.add_step_signs(batch)
        return batch
