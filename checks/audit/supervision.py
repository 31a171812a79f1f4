"""Jobs in worker processes, each killed when its time is up, whatever it is doing."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple

from graphs.architecture import positive
from graphs.errors import InputError
from graphs.limits import MAX_JOBS, check_limit
from theorems.maxima.workers import Processes, all_cores


class _Running(NamedTuple):
    key: Hashable
    worker: Processes
    deadline: float


class Supervisor:
    """Runs ``jobs`` jobs at a time, for ``seconds`` each. Leaving the ``with`` ends all workers."""

    def __init__(self, jobs: int | None, seconds: float) -> None:
        if not seconds > 0:
            raise InputError(f"the timeout must be a positive number of seconds, not {seconds}")
        count = all_cores() if jobs is None else positive(jobs, "the number of jobs")
        check_limit(count, MAX_JOBS, "jobs")
        self._seconds = seconds
        self._workers = [Processes(1) for _ in range(count)]
        self._running: dict[Future[Any], _Running] = {}

    def __enter__(self) -> Supervisor:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()

    def has_room(self) -> bool:
        """Whether another job can start."""
        return len(self._running) < len(self._workers)

    def start(self, key: Hashable, job: Callable[[], Any]) -> None:
        """Start a job on an idle worker."""
        busy = [running.worker for running in self._running.values()]
        worker = next(worker for worker in self._workers if worker not in busy)
        self._running[worker.submit(job)] = _Running(key, worker, time.monotonic() + self._seconds)

    def next_result(self) -> tuple[Any, Any]:
        """The key of a job that has ended, and its result or the exception that ended it."""
        while True:
            for future in wait(self._running, 0.2, FIRST_COMPLETED).done:
                return self._running.pop(future).key, future.exception() or future.result()
            for future, running in self._running.items():
                if time.monotonic() > running.deadline:
                    running.worker.close()
                    del self._running[future]
                    return running.key, TimeoutError(f"it was stopped after {self._seconds:g} s")
