import os
import signal
import struct
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import partial
from multiprocessing.connection import Connection

import psutil
import pytest
from places import ROOT

from theorems.pool import JobError, Pool

UNGUARDED = """
import multiprocessing, threading
from theorems import search
from theorems.maxima import driver

multiprocessing.set_start_method("spawn")
driver.IN_PROCESS_NODES = 0
print("once")
thread = threading.Thread(target=lambda: print(search("linked:2", 4, jobs=1).result))
thread.start()
thread.join()
"""


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(1)) as pool:
        yield pool


def test_a_worker_that_dies_in_mid_answer_is_replaced(pool):
    def die_while_answering():
        def half_a_message(connection, _message):
            os.write(connection.fileno(), struct.pack("!i", 1000) + b"cut short")
            os.kill(os.getpid(), signal.SIGKILL)

        Connection._send_bytes = half_a_message

    first = pool.submit(os.getpid).result(60)
    assert pool.submit(os.getpid).result(60) == first
    assert isinstance(pool.submit(die_while_answering).exception(60), BrokenExecutor)
    assert pool.submit(os.getpid).result(60) not in (first, os.getpid())


def test_a_failed_job_raises_and_keeps_its_worker(pool):
    class Odd(Exception):
        def __init__(self, one, other):
            super().__init__(f"{one} and {other}")

    def fail():
        raise Odd(1, 2)

    first = pool.submit(os.getpid).result(60)
    with pytest.raises(ZeroDivisionError):
        pool.submit(partial(divmod, 1, 0)).result(60)
    with pytest.raises(JobError, match="Odd: 1 and 2"):
        pool.submit(fail).result(60)
    assert "generator" in str(pool.submit(lambda: (n for n in [1])).exception(60))
    assert pool.submit(lambda: lambda: 7).result(60)() == 7
    assert pool.submit(os.getpid).result(60) == first


def test_closing_ends_a_worker_s_own_children():
    with closing(Pool(1)) as pool:
        program = [sys.executable, "-c", "import time; time.sleep(600)"]
        child = psutil.Process(pool.submit(lambda: subprocess.Popen(program).pid).result(60))
    for survivor in psutil.wait_procs([child], 2)[1]:
        assert survivor.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("program", ["-", "script.py"])
def test_a_script_needs_no_guard_and_no_file(tmp_path, program):
    (tmp_path / "script.py").write_text(UNGUARDED)
    run = subprocess.run(
        [sys.executable, program],
        input=UNGUARDED,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (run.stdout, run.stderr) == ("once\nfound\n", "")


@pytest.mark.parametrize("command", [["max", "feedforward:2,layers=8"], ["audit"]])
def test_a_worker_that_cannot_start_is_one_error(depthsep, pool, monkeypatch, command):
    pool.submit(os.getpid).result(60)  # loky's own helper processes are running from here on
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    run = depthsep(*command, "--jobs", 4, "--timeout", 5)
    assert (run.status, run.out) == (4, "")
    assert run.err.count("error: cannot start a worker process with /no/such/python") == 1


def test_the_search_runs_where_numba_can_keep_no_cache(monkeypatch):
    from numba.core.caching import CacheImpl

    from theorems.provers.annealing.annealer import compiled_walk, walk

    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    compiled = compiled_walk.__wrapped__()
    assert compiled.py_func is walk.walk
    assert compiled.stats.cache_path is None
