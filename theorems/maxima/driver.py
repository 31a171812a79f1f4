"""Runs a search to its end or its time limit: workers, the verifier and checkpoints."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from graphs.errors import InputError, WorkerError
from graphs.limits import check_seconds
from graphs.network import Network
from theorems.maxima import checkpoint
from theorems.maxima.agenda import Agenda, Contradiction
from theorems.maxima.planner import Finish, Plan, Planner
from theorems.maxima.problem import Json, Problem, certificate, pieces_of
from theorems.maxima.shortcuts import Known
from theorems.maxima.workers import Cluster, InProcess, Workers
from theorems.pool import Job, Pool, worker_count

log = logging.getLogger(__name__)

BRIEF_SECONDS, IN_PROCESS_SECONDS = 0.5, 4.0  # of this thread's own time
HURRIED_SECONDS = 1.0
IN_PROCESS_NODES = 16
HURRIED_EDGES = 100  # in process too, if the time limit would go on starting a worker
MOST_DEATHS = 3  # of workers on one job, before the search gives up
SAVE_EVERY = 1.0  # seconds, or longer where saving is slow

Verify = Callable[[Json], object]  # Raises unless a certificate holds. It may run in a worker.


class Progress(NamedTuple):
    """``closed`` is the share of the tree that would answer the question."""

    lower: int
    upper: int
    closed: float
    best: Interval | None = None


class Interval(NamedTuple):
    """A witness and an at-most theorem. Both have passed ``verify``, if given."""

    lower: int
    witness: Network | None  # None, with 0 pieces, if none is known to meet a side condition
    upper: int
    bound: Json
    attained: Json | None = None  # the theorem on a witness that has too many pieces to count

    def lower_theorem(self, problem: Problem) -> Json | None:
        if self.attained or self.witness is None:
            return self.attained
        return problem.attains(self.lower, self.witness)


@dataclass(frozen=True)
class Settings:
    timeout: float = 60.0
    jobs: int | None = None
    seed: int = 0
    scheduler: str | None = None
    checkpoint: Path | None = None
    verify: Verify | None = None
    report: Callable[[Progress], None] | None = None
    known: Known = field(default_factory=dict)  # at-most theorems that need no new proof
    refusals: tuple[type[Exception], ...] = ()  # what ``verify`` raises for a wrong proof

    def __post_init__(self) -> None:
        check_seconds(self.timeout)
        if self.seed < 0:
            raise InputError(f"the seed must be a whole number from 0 up, not {self.seed}")
        worker_count(self.jobs)

    def verified(self, theorem: Json) -> Json:
        """The theorem, once ``verify`` has accepted it, if there is a ``verify``."""
        if self.verify:
            self.verify(certificate(theorem))
        return theorem


class Running(NamedTuple):
    job: Job
    finish: Finish
    started: float
    deaths: int = 0


def narrow(problem: Problem, target: int | None, settings: Settings) -> Interval:
    """Work until it is known whether ``target`` pieces can be had (None: what the most is)."""
    return _Driver(problem, target, settings).run()


class _Driver:
    def __init__(self, problem: Problem, target: int | None, settings: Settings) -> None:
        self.started = time.monotonic()
        self.problem, self.target, self.settings = problem, target, settings
        self.subject = {"architecture": problem.stated, "pieces": target}
        self.jobs = worker_count(settings.jobs)
        self.running: dict[Future[Any], Running] = {}
        self.limit = self.next_save = 0.0
        self.start_afresh()
        self.checked = self.agenda.top.bound
        if settings.verify:
            settings.verify(certificate(self.checked))
        if settings.checkpoint and settings.checkpoint.exists():
            self.resume(settings.checkpoint)

    def start_afresh(self) -> None:
        seeds = range(self.settings.seed, self.settings.seed + max(1, self.jobs // 4))
        self.agenda = Agenda(self.problem, self.target, seeds, self.settings.known)
        self.planner = Planner(self.agenda)
        self.checking: int | None = None
        self.resumed = False

    def resume(self, path: Path) -> None:
        try:
            checkpoint.restore(path, self.subject, self.agenda.saved)
        except checkpoint.Unusable as reason:
            self.distrust(str(reason))
        else:
            log.info("going on from %s", path)
            self.resumed = True

    def distrust(self, reason: str) -> None:
        assert self.settings.checkpoint
        kept = checkpoint.set_aside(self.settings.checkpoint)
        log.warning("starting afresh, with the checkpoint set aside as %s: %s", kept, reason)
        self.running.clear()
        self.start_afresh()

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def answered(self) -> bool:
        return self.agenda.answered(pieces_of(self.checked))

    def starts_in_process(self) -> bool:
        """Whether slices will be short enough to run where they cannot be killed."""
        nodes = self.problem.network.nodes
        hurried = self.settings.timeout <= HURRIED_SECONDS
        edges = sum(len(node.sources) for node in nodes)
        return len(nodes) <= IN_PROCESS_NODES or (hurried and edges <= HURRIED_EDGES)

    def run(self) -> Interval:
        timeout, address = self.settings.timeout, self.settings.scheduler
        if not address and not self.resumed and self.starts_in_process():
            self.work_in_process()
        workers = Cluster(address, min(timeout, 10)) if address else Pool(self.jobs)
        with closing(workers):
            try:
                self.work_until(timeout, workers)
            except WorkerError:
                self.save()
                raise
        if not self.answered():
            self.save()
        best = self.best()
        if self.settings.verify:
            self.settings.verify(certificate(best.lower_theorem(self.problem)))
        return best

    def best(self) -> Interval:
        top = self.agenda.top
        return Interval(top.lower, top.witness, pieces_of(self.checked), self.checked, top.attained)

    def work_in_process(self) -> None:
        """Many problems are over before a worker would have started and loaded the loops."""
        start, timeout = time.thread_time(), self.settings.timeout
        self.planner.brief = self.planner.in_process = True
        self.work_until(timeout, InProcess(), start + BRIEF_SECONDS)
        self.planner.end_brief()
        self.work_until(timeout, InProcess(), start + IN_PROCESS_SECONDS)
        self.planner.in_process = False

    def work_until(self, limit: float, workers: Workers, own_time: float = math.inf) -> None:
        """Work until so many seconds have passed, or this thread's clock shows ``own_time``."""
        self.limit = limit
        while not self.answered() and (left := limit - self.elapsed()) > 0:
            if time.thread_time() > own_time:
                return
            try:
                self.refresh()
                self.fill(workers)
                if not self.running:
                    return
                self.collect(workers, min(left, 0.2))
            except self.settings.refusals as error:
                if not self.resumed:
                    raise
                self.distrust(f"its proofs do not hold ({error})")
            if self.elapsed() >= self.next_save and not self.planner.brief:
                self.save()
            if self.settings.report:
                self.settings.report(self.progress())

    def refresh(self) -> None:
        """Draw consequences. A bound that a witness exceeds is put to the verifier at once."""
        try:
            self.agenda.refresh()
        except Contradiction as contradiction:
            if self.settings.verify:
                self.settings.verify(certificate(contradiction.bound))
            raise

    def fill(self, workers: Workers) -> None:
        slots = workers.slots()
        while len(self.running) < slots and not self.answered():
            started = time.monotonic()
            if not (planned := self.plan(slots)):
                return
            self.running[workers.submit(planned[0])] = Running(*planned, started)

    def collect(self, workers: Workers, seconds: float) -> None:
        for future in wait(self.running, seconds, FIRST_COMPLETED).done:
            running = self.running.pop(future)
            try:
                result = future.result()
            except BrokenExecutor:
                self.retry(running._replace(deaths=running.deaths + 1), workers)
            else:
                running.finish(result, time.monotonic() - running.started)

    def retry(self, running: Running, workers: Workers) -> None:
        if running.deaths >= MOST_DEATHS:
            raise WorkerError(
                f"{MOST_DEATHS} workers in turn died on one piece of work. "
                "If memory ran out, try fewer jobs or a smaller architecture"
            )
        log.warning("a worker died; its work goes to another")
        self.running[workers.submit(running.job)] = running

    def plan(self, slots: int) -> Plan | None:
        """The next job. A new bound is checked before anything else."""
        bound, verify = self.agenda.top.bound, self.settings.verify
        if verify is None:
            self.checked = bound
        elif self.worth_checking(pieces_of(bound)):
            self.checking = pieces_of(bound)
            return partial(verify, certificate(bound)), partial(self.finish_check, bound)
        return self.planner.plan(slots, slots - len(self.running), self.limit - self.elapsed())

    def worth_checking(self, pieces: int) -> bool:
        useful = self.target is None or pieces < self.target
        return useful and pieces < (self.checking or pieces_of(self.checked))

    def finish_check(self, bound: Json, _verified: object, _seconds: float) -> None:
        self.checked = min(self.checked, bound, key=pieces_of)

    def progress(self) -> Progress:
        top = self.agenda.top
        closed = top.trees[0].share_closed() if top.trees else 1.0
        best = self.best()
        return Progress(best.lower, best.upper, closed, best)

    def save(self) -> None:
        if self.settings.checkpoint:
            before = self.elapsed()
            checkpoint.save(self.settings.checkpoint, self.subject, self.agenda.saved)
            self.next_save = self.elapsed() + max(SAVE_EVERY, 20 * (self.elapsed() - before))
