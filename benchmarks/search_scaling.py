"""How a proof search scales: from one worker to two, locally and through Dask, and to many.

    python benchmarks/search_scaling.py [projected] [local] [dask] --row linked:3,2,1,2=50

``local`` and ``dask`` are wall-clock times with verification, and need a quiet machine.
``projected`` runs the subtrees here one by one, in slices, and times each in CPU seconds. It then
replays them on so many workers, where a subtree can start once the one that made it has ended.
"""

import argparse
import heapq
import os
import tempfile
import time

import psutil

from checks.verifier import verify
from theorems.maxima import driver
from theorems.maxima.problem import Problem, certificate
from theorems.provers.case_trees.engine import ROOT, Goal, assemble, work
from theorems.provers.case_trees.loops import Loops

PATIENCE = 36_000  # seconds


def cpu_seconds():
    solvers = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in solvers)


def subtrees(goal, slice_seconds):
    """The CPU time of each subtree with the subtrees that it made, and the whole proof."""
    costs, proofs, waiting = {}, {}, [ROOT]
    while waiting:
        task, seconds, started = waiting.pop(), slice_seconds, cpu_seconds()
        while (step := work(goal, task, seconds, PATIENCE)).proof is None:
            assert step.network is None, "the bound is false"
            seconds *= 2
        costs[task], proofs[task] = (cpu_seconds() - started, list(step.tasks)), step.proof
        waiting += step.tasks
    return costs, assemble(goal, proofs)


def makespan(costs, workers):
    """When the last subtree ends, if each goes to the first worker that is free."""
    free, ready, end = [0.0] * workers, [(0.0, ROOT)], 0.0
    while ready:
        since, task = heapq.heappop(ready)
        seconds, made = costs[task]
        done = max(since, free[0]) + seconds
        heapq.heapreplace(free, done)
        end = max(end, done)
        for below in made:
            heapq.heappush(ready, (done, below))
    return end


def projected(problem, pieces, options):
    Loops(may_compile=True).compile()
    work(
        Goal(Problem.read("linked:3,3,1").network, 31), ROOT, PATIENCE, PATIENCE
    )  # loads the loops
    costs, proof = subtrees(Goal(problem.network, pieces), options.slice)
    started = cpu_seconds()
    verify(certificate(problem.theorem("at-most", pieces, proof)))
    checking, alone = cpu_seconds() - started, makespan(costs, 1)
    print(f"{len(costs)} subtrees take {alone:.1f} s, and verification {checking:.1f} s")
    for workers in (2, 8, 64):
        seconds = makespan(costs, workers)
        whole = (alone + checking) / (seconds + checking)
        print(f"{workers} workers: {alone / seconds:.1f} times, and {whole:.1f} with verification")


def timed(problem, pieces, **settings):
    with tempfile.TemporaryDirectory() as empty:
        os.environ["DEPTHSEP_SUFFIXES"] = empty
        started = time.monotonic()
        found = driver.narrow(
            problem, pieces + 1, driver.Settings(PATIENCE, verify=verify, **settings)
        )
    assert found.upper <= pieces
    return time.monotonic() - started


def report(name, one, two):
    print(f"{name}: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f} times")


def local(problem, pieces, _options):
    driver.IN_PROCESS_NODES = 0  # so that the workers do all of it, as on a cluster
    report("local", *(timed(problem, pieces, jobs=jobs) for jobs in (1, 2)))


def dask(problem, pieces, _options):
    from distributed import LocalCluster

    def on(workers):
        with tempfile.TemporaryDirectory() as empty:
            os.environ["DEPTHSEP_SUFFIXES"] = empty
            with LocalCluster(
                n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster:
                return timed(problem, pieces, scheduler=cluster.scheduler_address)

    report("Dask", on(1), on(2))


PARTS = {"projected": projected, "local": local, "dask": dask}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--row", default="linked:3,2,1,2=50", metavar="ARCHITECTURE=PIECES")
    parser.add_argument("--slice", type=float, default=1.5, help="seconds, for the projection")
    options = parser.parse_args()
    text, pieces = options.row.rsplit("=", 1)
    for part in options.parts or PARTS:
        PARTS[part](Problem.read(text), int(pieces), options)
