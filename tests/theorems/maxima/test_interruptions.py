import json
import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor, CancelledError, Future

import psutil
import pytest
from places import ROOT

from checks.verifier import Unsettled, verify
from theorems.maxima import agenda, driver, planner
from theorems.maxima.driver import Settings, narrow
from theorems.maxima.problem import Problem, digest
from theorems.maxima.tree import Tree

STORED = ROOT / "tests" / "stored" / "feedforward-2-2-2-2.search-48.checkpoint"
COMMAND = ("search", "feedforward:2,layers=4", "--pieces", "48", "--timeout", "600")
WITH_WORKERS_AT_ONCE = """
from checks.cli import main
from theorems.maxima import driver
driver.IN_PROCESS_NODES = 0
main()
"""
PROOF = {"rule": "case-tree", "tree": {}}


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def test_a_stored_checkpoint_is_taken_up(depthsep, tmp_path, monkeypatch):
    saved = json.loads(STORED.read_text())["state"]["levels"][-1]["trees"][0]
    assert saved["closed"]
    assert saved["open"]
    monkeypatch.setattr(agenda, "SIDE_DELAY", 600)
    monkeypatch.setattr(agenda, "SIDE_LAG", 600)
    tasks, take = [], Tree.take
    monkeypatch.setattr(
        Tree, "take", lambda *arguments: tasks.append(take(*arguments)) or tasks[-1]
    )
    shutil.copy(STORED, tmp_path)
    run = depthsep(*COMMAND, "--out", tmp_path, "--json")
    assert (run.status, run.json["upper"]) == (1, 47)
    assert "going on" in run.err
    assert "afresh" not in run.err
    worked_on = {task for batch, _ in tasks for task in batch}
    assert worked_on >= saved["open"].keys()
    assert worked_on.isdisjoint(saved["closed"])
    assert [path.suffix for path in tmp_path.iterdir()] == [".json"]


def resealed(change):
    data = json.loads(STORED.read_text())
    change(data["state"])
    return json.dumps(data | {"sha256": digest(data["state"])})


def false_bound(state):
    """Claim a bound of 11 for linked:2,2, which attains 12."""
    state["subject"] = {"architecture": "linked:2,2", "pieces": 12}
    state["levels"] = [{"witness": ["0"] * 13, "bound": [11, PROOF], "trees": []}]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: STORED.read_text()[:-200], "damaged"),
        (lambda: "[]", "damaged"),
        (lambda: STORED.read_text().replace('"pieces":48', '"pieces":12'), "damaged"),
        (STORED.read_text, "another search"),
        (lambda: resealed(false_bound), "do not hold"),
    ],
)
def test_a_bad_checkpoint_is_never_believed(depthsep, tmp_path, content, reason):
    (tmp_path / "linked-2-2.search-12.checkpoint").write_text(content())
    earlier = tmp_path / "linked-2-2.search-12.checkpoint.set-aside-1"
    earlier.write_text("earlier")
    run = depthsep("search", "linked:2,2", "--pieces", 12, "--out", tmp_path, "--json")
    assert (run.status, run.json["result"]) == (0, "found")
    assert reason in " ".join(run.err.split())
    assert earlier.read_text() == "earlier"
    kept = earlier.with_suffix(".set-aside-2").read_text()
    assert '"bound":[11,' in kept.replace(" ", "") if reason == "do not hold" else kept == content()


class Failing:
    """Workers on which every job ends in one error."""

    def __init__(self, error):
        self.error = error

    def slots(self):
        return 1

    def submit(self, _job):
        future = Future()
        future.set_exception(self.error)
        return future

    def close(self):
        pass


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (CancelledError(), "CancelledError"),
        (MemoryError(), "try fewer --jobs"),
        (BrokenExecutor(), "3 workers in turn died"),
        (Unsettled("z3 gave up"), "z3 gave up"),
    ],
)
def test_trouble_with_workers_costs_no_progress(depthsep, tmp_path, monkeypatch, error, message):
    def closed(path):
        return json.loads(path.read_text())["state"]["levels"][-1]["trees"][0]["closed"]

    monkeypatch.setattr(driver, "Pool", lambda _jobs: Failing(error))
    shutil.copy(STORED, tmp_path)
    run = depthsep(*COMMAND, "--out", tmp_path)
    assert (run.status, run.out) == (4, "")
    assert message in run.err
    assert [closed(path) for path in tmp_path.iterdir()] == [closed(STORED)]


def test_the_witness_goes_through_the_verifier(depthsep, monkeypatch):
    attains = Problem.attains
    monkeypatch.setattr(Problem, "attains", lambda self, n, net: attains(self, n + 1, net))
    for command in (["max"], ["search", "--pieces", 3]):
        run = depthsep(*command, "feedforward:2")
        assert (run.status, run.out) == (4, "")
        assert "Invalid" in run.err


def test_a_newer_checkpoint_is_refused_and_kept(depthsep, tmp_path):
    newer = STORED.read_text().replace('"version":1', '"version":2', 1)
    (tmp_path / STORED.name).write_text(newer)
    run = depthsep(*COMMAND, "--out", tmp_path)
    assert run.status == 2
    assert "version 2" in run.err
    assert (tmp_path / STORED.name).read_text() == newer


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_search_leaves_no_worker_and_goes_on(depthsep, tmp_path, signal_name):
    arguments = [*COMMAND, "--pieces", "46", "--out", str(tmp_path), "--jobs", "2"]
    program = [sys.executable, "-c", WITH_WORKERS_AT_ONCE, *arguments]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: list(tmp_path.glob("*.checkpoint")))
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, signal_name))
        assert "Traceback" not in process.stderr.read()
    assert family

    def gone(member):
        try:
            return member.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(gone, family)))
    if signal_name == "SIGKILL":
        run = depthsep(*arguments, "--json")
        assert (run.status, run.json["upper"]) == (1, 45)
        assert "going on" in run.err
        assert depthsep("verify", tmp_path).status == 0


@pytest.fixture
def short_slices(monkeypatch):
    monkeypatch.setattr(driver, "IN_PROCESS_NODES", 0)
    monkeypatch.setattr(planner, "LONGEST_SLICE", 0.05)
    monkeypatch.setattr(planner, "SHORTEST_SLICE", 0.05)
    monkeypatch.setattr(agenda, "SIDE_DELAY", 600)
    monkeypatch.setattr(agenda, "SIDE_LAG", 600)


def with_a_worker_killed(pids, **settings):
    """Rule out 46 pieces, which takes many slices, and kill a worker once a part is closed."""
    killed = []

    def report(progress):
        if not killed and 0 < progress.closed < 1:
            killed.append(pids()[0])
            os.kill(killed[0], signal.SIGKILL)

    settings = Settings(600, verify=verify, report=report, **settings)
    interval = narrow(Problem.read("feedforward:2,layers=4"), 46, settings)
    assert killed
    return interval.upper


def test_the_work_of_a_dead_worker_is_done_by_another(short_slices):
    before = set(multiprocessing.active_children())

    def pids():
        return [child.pid for child in set(multiprocessing.active_children()) - before]

    assert with_a_worker_killed(pids, jobs=2) == 45
    assert not pids()


def test_a_dask_cluster_survives_the_death_of_a_worker(short_slices):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        pids = [nanny.pid for nanny in cluster.workers.values()]
        assert with_a_worker_killed(lambda: pids, scheduler=cluster.scheduler_address) == 45


def test_a_scheduler_that_does_not_answer_is_bad_input(depthsep):
    pytest.importorskip("distributed")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        run = depthsep("max", "linked:2,2", "--scheduler", address, "--timeout", 0.5)
    assert run.status == 2
    assert "no Dask scheduler" in run.err
    assert depthsep("max", "linked:2,2", "--scheduler", "nonsense://").status == 2
