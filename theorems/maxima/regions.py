"""A search for the most regions of an architecture with several inputs.

Annealing raises the lower end of the interval. The upper end starts from the tally by rank, and the
signs of the minors lower it. That bound is on activation regions, and so on linear regions too.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from graphs.assign import assign
from graphs.errors import WorkerError
from graphs.rationals import ZERO, rational
from theorems.language.families import Family
from theorems.language.proofs import following_from
from theorems.language.terms import TRUE
from theorems.language.values import value
from theorems.maxima import checkpoint
from theorems.maxima.driver import MOST_DEATHS, Interval, Progress, Settings, Verify
from theorems.maxima.problem import Json, certificate, pieces_of
from theorems.maxima.regional import Regional
from theorems.maxima.workers import Cluster, InProcess, Workers
from theorems.pool import Job, Pool, worker_count
from theorems.provers.counting.ranges import Range
from theorems.provers.regions import lower
from theorems.provers.regions.search import RegionSearch, parameters_of
from theorems.provers.regions.signs import MOST_RELUS, bound_by_signs
from theorems.provers.regions.witness import Witness, most_provable, recounted

log = logging.getLogger(__name__)

ANNEALING_SLICE, FIRST_PROOF_SLICE = 1.0, 3.0  # seconds
LISTING_SECONDS = {7: 10, 8: 200}  # to list the minors of so many ReLUs, which cannot be paused
CONSTRUCTIONS_TRIED, MOST_SIGNED_PARAMETERS = 6, 100
QUICK_RELUS = 5  # Up to here, a first try at both ends is over before a worker would start.


def narrow_regions(
    problem: Regional,
    target: int | None,
    settings: Settings,
    workers: Workers | None = None,
    most_relus: int = MOST_RELUS,
) -> Interval:
    """Work until it is known whether ``target`` regions can be had (None: what the most is).

    The signs of the minors are tried for up to ``most_relus`` ReLUs.
    """
    return _Narrowing(problem, target, settings, most_relus).run(workers)


def _anneal_for(search: RegionSearch, best: Witness, seconds: float) -> RegionSearch:
    deadline = time.monotonic() + seconds
    search.offer(best)
    while not search.finished():
        search.step()
        if time.monotonic() >= deadline:
            break
    return search


def _prove(
    problem: Regional, goal: int, seconds: float, verify: Verify | None
) -> tuple[Json | None, int | None]:
    """The verified bound, or else how many patterns the signs allow, or neither."""
    proof, allow = bound_by_signs(problem.network, goal, seconds)
    bound = proof and problem.theorem("at-most", goal, proof.json())
    if bound and verify:
        verify(certificate(bound))
    return bound, allow


def _construct(problem: Regional, verify: Verify | None) -> Json | None:
    """The verified theorem of the best construction, which is too large to count."""
    assert problem.architecture
    built = lower.bounds(Range(Family.of(problem.architecture), TRUE), problem.linear)
    counts = {int(value(each.pieces, {})): each for each in islice(built, CONSTRUCTIONS_TRIED)}
    if not counts:
        return None
    proof = following_from(counts[max(counts)].theorem)
    theorem = problem.theorem("attains", max(counts), proof.json())
    if verify:
        verify(certificate(theorem))
    return theorem


class _Running(NamedTuple):
    job: Job
    finish: Callable[[Any], None]
    deaths: int = 0


class _Narrowing:
    """One job at a time tries a bound, and all others anneal, each from a seed of its own."""

    def __init__(
        self, problem: Regional, target: int | None, settings: Settings, most_relus: int
    ) -> None:
        self.most_relus = most_relus
        self.problem, self.target, self.settings = problem, target, settings
        self.deadline = time.monotonic() + settings.timeout
        self.subject = {"architecture": problem.stated, "pieces": target, "count": problem.unit}
        self.relus = len(problem.network.indices("relu"))
        self.running: dict[Future[Any], _Running] = {}
        self.idle: list[RegionSearch] = []
        self.proving, self.annealed, self.proved = False, 0.0, 0.0  # seconds given to each
        self.provable = most_provable(problem.network, settings.timeout)
        self.constructed: Json | None = None
        self.may_construct = problem.architecture is not None
        self.start_afresh()
        if settings.checkpoint and settings.checkpoint.exists():
            self.resume(settings.checkpoint)

    def start_afresh(self) -> None:
        network = self.problem.network
        self.best = self.counted([ZERO] * len(network.free_parameters()))
        is_fixed = not network.free_parameters()
        bound = (
            self.problem.by_partition(self.best.regions) if is_fixed else self.problem.by_ranks()
        )
        self.bound = self.settings.verified(bound)
        self.seed = self.settings.seed
        self.allowed = 0  # The signs allow so many patterns, so they give no bound below it.
        self.hard, self.proof_slice = 0, FIRST_PROOF_SLICE  # a goal too hard for such a slice

    def counted(self, values: list[Any]) -> Witness:
        network = self.problem.network
        concrete = assign(network, dict(zip(network.free_parameters(), values, strict=True)))
        return recounted(concrete, self.problem.linear)

    def resume(self, path: Path) -> None:
        unusable: tuple[type[Exception], ...] = (checkpoint.Unusable, *self.settings.refusals)
        try:
            with checkpoint.read_state(path, self.subject) as state:
                self.best = self.counted(list(map(rational, state["witness"])))
                regions, proof = state["bound"]
                self.bound = self.settings.verified(
                    self.problem.theorem("at-most", int(regions), proof)
                )
                self.seed = max(self.seed, int(state["seed"]))
                self.hard, self.proof_slice = int(state["hard"]), float(state["slice"])
        except unusable as reason:
            kept = checkpoint.set_aside(path)
            log.warning("starting afresh, with the checkpoint set aside as %s: %s", kept, reason)
            self.start_afresh()
        else:
            log.info("going on from %s", path)

    def save(self) -> None:
        if self.settings.checkpoint:
            values = parameters_of(self.best.network, self.problem.network)
            state = {"witness": list(map(str, values)), "bound": [self.upper, self.bound["proof"]]}
            course = {"seed": self.seed, "hard": self.hard, "slice": self.proof_slice}
            checkpoint.write_state(self.settings.checkpoint, self.subject, state | course)

    @property
    def upper(self) -> int:
        return pieces_of(self.bound)

    @property
    def lower(self) -> int:
        return max(self.best.regions, pieces_of(self.constructed) if self.constructed else 0)

    def answered(self) -> bool:
        wanted = self.target or self.upper
        return self.lower >= wanted or self.upper < wanted

    def run(self, workers: Workers | None) -> Interval:
        address, timeout = self.settings.scheduler, self.settings.timeout
        if self.relus <= QUICK_RELUS and not address and not self.answered():
            self.finish_annealing(_anneal_for(self.new_search(), self.best, 0))
            if self.target and not self.answered():
                self.start(self.plan_proof(self.target - 1), InProcess())
                self.collect(InProcess())
        if not self.answered():
            workers = workers or (Cluster(address, min(timeout, 10)) if address else None)
            with closing(workers or Pool(worker_count(self.settings.jobs))) as chosen:
                self.work(chosen)
        if self.lower > self.upper:
            raise RuntimeError(f"a network has {self.lower} regions, past the bound {self.upper}")
        if self.lower > self.best.regions:
            return Interval(self.lower, None, self.upper, self.bound, self.constructed)
        self.settings.verified(self.problem.attains(self.lower, self.best.network))
        return Interval(self.lower, self.best.network, self.upper, self.bound)

    def work(self, workers: Workers) -> None:
        while not self.answered() and time.monotonic() < self.deadline:
            slots = workers.slots()
            while len(self.running) < slots and (planned := self.plan(slots)):
                self.start(planned, workers)
            if not self.running:
                break
            self.collect(workers)
            if self.settings.report:
                self.settings.report(Progress(self.lower, self.upper, 0.0))
        if not self.answered():
            self.save()

    def start(self, running: _Running, workers: Workers) -> None:
        self.running[workers.submit(running.job)] = running

    def collect(self, workers: Workers) -> None:
        for future in wait(self.running, 0.2, FIRST_COMPLETED).done:
            running = self.running.pop(future)
            try:
                running.finish(future.result())
            except BrokenExecutor:
                if running.deaths + 1 >= MOST_DEATHS:
                    raise WorkerError(f"{MOST_DEATHS} workers in turn died on one job") from None
                log.warning("a worker died; its work goes to another")
                self.start(running._replace(deaths=running.deaths + 1), workers)
            self.save()

    def plan(self, slots: int) -> _Running | None:
        """With one slot, annealing goes first, and then the two have equal time."""
        if self.may_construct and (self.target or self.upper) > self.provable:
            self.may_construct = False
            job = partial(_construct, self.problem, self.settings.verify)
            return _Running(job, self.finish_construction)
        may_gain = self.lower < min(self.target or self.upper, self.provable)
        is_due = self.annealed > self.proved or (slots > 1 and self.annealed) or not may_gain
        listing = LISTING_SECONDS.get(self.relus, 0) * (2 if slots > 1 or not may_gain else 5)
        is_due = is_due and listing <= self.settings.timeout
        if is_due and not self.proving and (goal := self.next_goal()):
            return self.plan_proof(goal)
        if not may_gain:
            return None
        self.annealed += ANNEALING_SLICE
        search = self.idle.pop(0) if self.idle else self.new_search()
        return _Running(
            partial(_anneal_for, search, self.best, ANNEALING_SLICE), self.finish_annealing
        )

    def new_search(self) -> RegionSearch:
        self.seed += 1
        network, linear = self.problem.network, self.problem.linear
        wanted = min(self.target or self.upper, self.provable)
        return RegionSearch(network, linear, wanted, self.seed - 1, self.problem.architecture)

    def finish_construction(self, theorem: Json | None) -> None:
        self.constructed = theorem

    def finish_annealing(self, search: RegionSearch) -> None:
        self.idle.append(search)
        if search.best.regions > self.best.regions:
            self.best = search.best

    def next_goal(self) -> int | None:
        """The bound that would settle the question or, while that is too hard, an easier one."""
        least = max(self.best.regions, self.allowed)
        parameters = len(self.problem.network.free_parameters())
        if self.relus > self.most_relus or parameters > MOST_SIGNED_PARAMETERS:
            return None
        if least >= (self.target or self.upper):
            return None
        if self.target:
            return self.target - 1
        return (
            least if self.hard < least else min((self.hard + self.upper + 1) // 2, self.upper - 1)
        )

    def plan_proof(self, goal: int) -> _Running:
        self.proving = True
        seconds = min(self.proof_slice, self.deadline - time.monotonic())
        job = partial(_prove, self.problem, goal, seconds, self.settings.verify)
        return _Running(job, partial(self.finish_proof, goal, time.monotonic()))

    def finish_proof(self, goal: int, started: float, found: tuple[Json, int | None]) -> None:
        self.proving = False
        self.proved += time.monotonic() - started
        bound, allowed = found
        if bound:
            self.bound = bound
        elif allowed:
            self.allowed = allowed
        else:
            self.hard = goal
        if self.hard >= (self.target or self.upper) - 1:
            self.hard, self.proof_slice = 0, 2 * self.proof_slice
