"""Whatever a claims file does, and whatever the time limit, a command ends with a clear word."""

import json

import pytest
from places import ROOT

import graphs
from checks.audit import running
from theorems import maximum

RAISING = """
from theorems import AtMost

class Mine(Exception):
    def __init__(self, one, other):
        super().__init__(f"{one} and {other}")

class Raises(AtMost):
    def evidence(self, lemmas):
        raise ERRORS[self.id]

ERRORS = {"mine": Mine(1, 2), "memory": MemoryError(), "late": TimeoutError("my own")}
CLAIMS = [Raises(id, "feedforward:w", "w + 1") for id in ERRORS]
"""


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import time; time.sleep(999)", "still loading after 1 s"),
        ("import os; os._exit(3)", "ended"),
    ],
)
def test_a_file_that_never_loads(depthsep, tmp_path, monkeypatch, program, cause):
    monkeypatch.setattr(running, "SECONDS_TO_LOAD", 0)
    (tmp_path / "claims.py").write_text(program)
    run = depthsep("audit", tmp_path / "claims.py", "--timeout", 1)
    assert (run.status, run.out) == (2, "")
    assert "claims.py" in run.err and cause in run.err


def test_an_exception_is_reported_by_its_name(depthsep, tmp_path):
    (tmp_path / "claims.py").write_text(RAISING)
    run = depthsep("audit", tmp_path / "claims.py", "--json", "--jobs", 1)
    mine, memory, late = (claim["summary"] for claim in run.json["claims"])
    assert run.status == 4
    assert "Mine: 1 and 2" in mine
    assert "try fewer --jobs" in memory
    assert "TimeoutError: my own" in late


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    answer = maximum("feedforward:2,2")
    graphs.save(answer.network, folder / "net.json")
    (folder / "proof.json").write_text(json.dumps(answer.certificates[1]))
    return folder


COMMANDS = [
    "audit EXAMPLE --only serra.width-2",
    "equal net.json net.json",
    "max feedforward:2,2",
    "refute feedforward:w --at-most w+1",
    "regions net.json",
    "represent net.json --in feedforward:2,2",
    "search feedforward:2,2 --pieces 7",
    "verify proof.json",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_time_limit_is_positive_and_may_be_infinite(depthsep, files, monkeypatch, command):
    monkeypatch.chdir(files)
    example = ROOT / "examples/outside_results.py"
    arguments = [example if word == "EXAMPLE" else word for word in command.split()]
    for seconds in ("nan", "-1", "-inf"):
        run = depthsep(*arguments, f"--timeout={seconds}")
        assert (run.status, run.out) == (2, ""), seconds
        assert "time" in run.err
    assert depthsep(*arguments, "--timeout=inf").status == 0
