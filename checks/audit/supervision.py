"""Jobs in worker processes, each killed when its time is up, whatever it is doing."""

from __future__ import annotations

import importlib
import time
from collections import deque
from collections.abc import Hashable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from graphs.errors import WorkerError
from graphs.limits import check_seconds
from theorems.pool import START_SECONDS, Job, Pool, Worker


class Preparation(NamedTuple):
    """What a new worker does before its first job's clock starts. If that fails, all work ends."""

    job: Job
    seconds: float
    if_late: Exception
    if_dead: Exception


def importing(*modules: str) -> Preparation:
    """The preparation that loads these modules."""
    failure = f"a worker process could not import {', '.join(modules)}"
    late = WorkerError(f"{failure} in {START_SECONDS} s")
    dead = WorkerError(f"{failure}: it died")
    return Preparation(partial(_import, modules), START_SECONDS, late, dead)


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        importlib.import_module(module)


@dataclass(eq=False)
class _Seat:
    """A worker, the preparations that it has yet to end, and when its present step began."""

    worker: Worker
    preparing: deque[tuple[Future[Any], Preparation]]
    since: float = field(default_factory=time.monotonic)

    def prepared(self) -> bool:
        """Whether the preparations are over. Raises if one has failed."""
        while self.preparing:
            future, preparation = self.preparing[0]
            if not future.done():
                if time.monotonic() - self.since > preparation.seconds:
                    raise preparation.if_late
                return False
            if isinstance(future.exception(), BrokenExecutor):
                raise preparation.if_dead
            future.result()
            self.preparing.popleft()
            self.since = time.monotonic()
        return True


class Supervisor:
    """Runs ``jobs`` jobs at a time, for ``seconds`` each. Leaving the ``with`` ends all workers."""

    def __init__(
        self, jobs: int | None, seconds: float, preparations: Sequence[Preparation] | None = None
    ) -> None:
        check_seconds(seconds)
        self._seconds = seconds
        self._preparations = preparations or [importing("checks.verifier", "z3")]
        self._pool = Pool(jobs)
        self._idle: deque[_Seat] = deque()
        self._running: dict[Future[Any], tuple[Hashable, _Seat, float]] = {}

    def __enter__(self) -> Supervisor:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End all workers."""
        self._pool.close()

    def has_room(self) -> bool:
        """Whether another job can start."""
        return len(self._running) < self._pool.slots()

    def start_all_workers(self) -> None:
        """Have every worker prepare now, for a caller that will need them all."""
        while len(self._idle) + len(self._running) < self._pool.slots():
            self._idle.append(self._new_seat())

    def start(self, key: Hashable, job: Job, seconds: float | None = None) -> None:
        """Start a job on an idle worker, with the usual time unless ``seconds`` is given."""
        seat = self._idle.popleft() if self._idle else self._new_seat()
        seat.since = time.monotonic()
        self._running[seat.worker.submit(job)] = key, seat, seconds or self._seconds

    def next_result(self) -> tuple[Any, Any]:
        """The key of a job that has ended, and its result or the exception that ended it."""
        while True:
            ended = wait(self._running, 0.1, FIRST_COMPLETED).done
            for future, (key, seat, seconds) in self._running.items():
                if not seat.prepared():
                    continue
                if future in ended:
                    del self._running[future]
                    if not seat.worker.dead:
                        self._idle.append(seat)
                    return key, future.exception() or future.result()
                if time.monotonic() - seat.since > seconds:
                    del self._running[future]
                    seat.worker.kill()
                    return key, TimeoutError(f"it was stopped after {seconds:g} s")

    def run(self, job: Job, seconds: float | None = None) -> Any:
        """The result of one job, while no other runs. Raises the exception that ended it."""
        self.start(None, job, seconds)
        _, result = self.next_result()
        if isinstance(result, BaseException):
            raise result
        return result

    def _new_seat(self) -> _Seat:
        worker = self._pool.new_worker()
        return _Seat(worker, deque((worker.submit(step.job), step) for step in self._preparations))
