"""The worker processes of the search, the audit and the verifier.

loky starts each as a new interpreter that never runs the user's main script. So a worker starts in
the same way on every platform, and from a thread, a notebook or a script with no guard.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from graphs.architecture import positive
from graphs.errors import WorkerError
from graphs.limits import MAX_JOBS, check_limit

Job = Callable[[], Any]

START_SECONDS = 120  # for an interpreter to start, on a machine however busy

_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # A user's random.py in the current folder must not be imported.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # A large job is no leak, and no cause for a restart.
}


class JobError(Exception):
    """Stands for an exception that could not be sent back from a worker, and names it."""


def worker_count(jobs: int | None) -> int:
    """The number of workers that a user asks for. None asks for one on each core."""
    if jobs is not None:
        check_limit(positive(jobs, "the number of jobs"), MAX_JOBS, "jobs")
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    """One process, which runs its jobs in order. If it dies, they end in ``BrokenExecutor``.

    Each has an executor to itself, since loky can kill an executor's workers only all at once.
    """

    def __init__(self) -> None:
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            1, initializer=_settle_in, initargs=(os.getpid(),), env=_ENVIRONMENT
        )
        self.started: Future[int] = self._executor.submit(os.getpid)
        # While this end is open here too, loky waits for ever on a worker killed in mid-answer.
        self._executor._result_queue._writer.close()
        self._last: Future[Any] | None = None
        self.dead = False

    @property
    def idle(self) -> bool:
        return self._last is None or self._last.done()

    def submit(self, job: Job) -> Future[Any]:
        """Queue a job as it is now. It may hold lambdas, and classes that no module defines."""
        import cloudpickle

        pickled = cloudpickle.dumps(job)
        future: Future[Any] = Future()

        def fail() -> None:
            self.dead = True
            future.set_exception(BrokenExecutor("its worker process died"))

        def relay(sent: Future[Any]) -> None:
            if sent.exception():
                return fail()
            try:
                result, error = pickle.loads(sent.result())
            except Exception as unreadable:
                result, error = None, unreadable
            return future.set_exception(error) if error else future.set_result(result)

        self._last = future
        try:
            self._executor.submit(_run, pickled).add_done_callback(relay)
        except BrokenExecutor:
            fail()
        return future

    def kill(self) -> None:
        """End the process, whatever it is doing, and any solver that it has started."""
        self.dead = True
        self._executor.shutdown(kill_workers=True)


class Pool:
    """Workers, started as they are needed and replaced when they die."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs = worker_count(jobs)
        self._workers: list[Worker] = []
        self._one_has_started = False

    def slots(self) -> int:
        """How many jobs the caller should run at a time."""
        return self._jobs

    def submit(self, job: Job) -> Future[Any]:
        """Run a job on an idle worker, or on a new one."""
        for worker in [worker for worker in self._workers if worker.dead]:
            self._workers.remove(worker)
            worker.kill()
        idle = [worker for worker in self._workers if worker.idle]
        return (idle[0] if idle else self.new_worker()).submit(job)

    def new_worker(self) -> Worker:
        """Start a worker. The first is waited for, so that a failure to start is one error."""
        try:
            self._workers.append(worker := Worker())
            if not self._one_has_started:
                worker.started.result(START_SECONDS)
        except TimeoutError:
            cause = f"it did not answer in {START_SECONDS} s"
        except (BrokenExecutor, BrokenPipeError):
            cause = "it ended at once"
        except (OSError, NotImplementedError) as error:
            cause = str(error)
        else:
            self._one_has_started = True
            return worker
        raise WorkerError(f"cannot start a worker process with {sys.executable}: {cause}")

    def close(self) -> None:
        """End all workers."""
        while self._workers:
            self._workers.pop().kill()


def _settle_in(parent: int) -> None:
    """In a new worker: leave Ctrl-C and standard output to the parent, and end when it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)  # z3 would catch a Ctrl-C that is sent to the parent's group.
    with contextlib.suppress(OSError):
        os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    for solver in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            solver.kill()
    os._exit(1)


def _run(pickled_job: bytes) -> bytes:
    """In a worker: a job's result or its exception, so that loky fails only if the process does."""
    import cloudpickle

    answer: bytes
    try:
        answer = cloudpickle.dumps((pickle.loads(pickled_job)(), None))
    except BaseException as error:
        try:
            answer = cloudpickle.dumps((None, error))
            pickle.loads(answer)
        except Exception:
            answer = pickle.dumps((None, JobError(f"{type(error).__name__}: {error}")))
    return answer
