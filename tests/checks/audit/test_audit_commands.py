"""audit, verify and refute, as a user runs them."""

import json
import subprocess
import sys

import pytest
from places import ROOT

import graphs


@pytest.fixture
def claims(tmp_path):
    def write(*entries, before=""):
        path = tmp_path / "claims.py"
        header = "import graphs, os, time, theorems\nfrom theorems import *\n"
        path.write_text(f"{header}{before}\nCLAIMS = [{', '.join(entries)}]\n")
        return path

    return write


def verdicts(run):
    return {
        claim["id"]: (claim["statement"], claim["construction"]) for claim in run.json["claims"]
    }


def test_audit_writes_what_verify_accepts(depthsep, tmp_path):
    run = depthsep("audit", "--only", "links.theorem-19", "--out", tmp_path, "--json")
    assert run.status == 0
    assert verdicts(run) == {
        "links.theorem-19": ("refuted", "not-given"),
        "links.theorem-19.corrected": ("proved", "not-given"),
        "links.theorem-19.tight": ("proved", "as-printed"),
    }
    written = sorted(path for claim in run.json["claims"] for path in claim["certificates"])
    checked = depthsep("verify", tmp_path, "--json")
    assert (checked.status, sorted(checked.json["valid"])) == (0, written)
    assert "links.theorem-19" in (tmp_path / "index.html").read_text()


def test_only_matches_up_to_a_dot(depthsep):
    assert list(verdicts(depthsep("audit", "--only", "links.theorem-1", "--json"))) == [
        "links.theorem-1"
    ]
    assert depthsep("audit", "--only", "links.theo").status == 2


def test_python_m_checks_is_the_audit():
    command = [sys.executable, "-m", "checks", "--only", "links.theorem-4", "--json"]
    output = subprocess.run(command, capture_output=True, check=True, cwd=ROOT).stdout
    assert json.loads(output)["claims"][0]["statement"] == "proved"


def test_the_example_file(depthsep):
    run = depthsep("audit", ROOT / "examples/outside_results.py", "--json", "--strict")
    refuted = [name for name, (verdict, _) in verdicts(run).items() if verdict != "proved"]
    assert (run.status, refuted) == (1, ["serra.width-2"])


def test_users_claims_are_tried_both_ways(depthsep, claims, tmp_path):
    path = claims(
        'AtMost("late", "residual:1,layers=k", pieces="k**3 + 1", where="k >= 1")',
        'AtMost("early", "residual:1,layers=k", pieces="k**3 + 1", where="k <= 9")',
        'Attains("tight", "feedforward:3,layers=k", pieces="4**k", where="k >= 1")',
        'Attains("greedy", "feedforward:3,layers=k", pieces="4**k + 1")',
        'AtMost("One <b>/x", "linked:2,2", 12)',
        'Attains("twelve", "linked:2,2", 12)',
        'AtMost("graph", graphs.dense([2]), 3)',
        'AtMost("halves", "feedforward:w/2", "w")',
        'Attains("own", "residual:1,layers=k", "2**k", construction=theorems.theorem_19)',
        'Attains("other", "feedforward:k", "k", construction=lambda k: theorem_19(k))',
        'Attains("short", "feedforward:w", "w + 1", "w >= 2", construction=lambda w: flat(w))',
        'Attains("broken", "residual:1,layers=k", "3**k", construction=lambda k: 1 / 0)',
        'Attains("tent", "feedforward:2,layers=k", "2**k", block=theorems.sawtooth([2]))',
        'Separates("links", "linked:4*w,layers=k", "feedforward:4*w,layers=k")',
        before="print('noise')\n"
        "def flat(w):\n"
        "    graph = graphs.feedforward([w])\n"
        "    return graphs.substitute(graph, dict.fromkeys(graphs.parameters(graph), 1))",
    )
    run = depthsep("audit", path, "--json", "--out", tmp_path / "out")
    assert verdicts(run) == {
        "late": ("refuted", "not-given"),
        "early": ("proved", "not-given"),
        "tight": ("proved", "not-given"),
        "greedy": ("refuted", "not-given"),
        "One <b>/x": ("proved", "not-given"),
        "twelve": ("proved", "not-given"),
        "graph": ("refuted", "not-given"),
        "halves": ("ill-posed", "not-given"),
        "own": ("proved", "as-printed"),
        "other": ("proved", "repaired"),
        "short": ("proved", "repaired"),
        "broken": ("refuted", "fails"),
        "tent": ("proved", "not-given"),
        "links": ("proved", "not-given"),
    }
    assert "k = 10" in run.json["claims"][0]["summary"]
    assert depthsep("verify", tmp_path / "out").status == 0


def test_instances_never_prove_all_sizes(depthsep, claims):
    late = 'AtMost("late", "residual:1,layers=k", "2**k if k < 10**9 else 1", timeout=1)'
    run = depthsep("audit", claims(late), "--json", "--strict")
    assert (run.status, verdicts(run)["late"][0]) == (3, "instances-only")


def test_a_claim_that_hangs_or_dies_costs_only_itself(depthsep, claims):
    path = claims(
        'Attains("hangs", "feedforward:w", "w", construction=lambda w: time.sleep(1000))',
        'Attains("dies", "feedforward:w", "w", construction=lambda w: os._exit(1))',
        'AtMost("fine", "feedforward:w", "w + 1")',
    )
    run = depthsep("audit", path, "--json", "--timeout", 8)
    assert run.status == 4
    assert [verdict for verdict, _ in verdicts(run).values()] == [
        "undecided",
        "undecided",
        "proved",
    ]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["AtMost("], "line 4"),
        (["undefined_name"], "line 4: NameError"),
        (['AtMost("a", "feedforward:w", "w +")'], "line 4: claim a: formula"),
        (['AtMost("a", "feedforward:1,layers=1000000000", 3)'], "limit"),
        (['AtMost("a", "feedforward:w", "w")'] * 2, "two claims have the id"),
        (["7"], "not a claim"),
        ([], "must define CLAIMS"),
    ],
)
def test_an_error_in_a_claims_file_has_its_place(depthsep, claims, entries, cause):
    run = depthsep("audit", claims(*entries))
    assert (run.status, run.out) == (2, "")
    assert "claims.py" in run.err and cause in run.err


def test_refute_gives_a_network_that_breaks_the_bound(depthsep, tmp_path):
    run = depthsep("refute", "residual:1,layers=k", "--at-most", "2*k + 2", "--json")
    assert (run.status, run.json["statement"], run.json["values"]) == (1, "refuted", {"k": 4})
    (tmp_path / "net.json").write_text(json.dumps(run.json["network"]))
    assert graphs.count_pieces(graphs.load(tmp_path / "net.json")) > 10


@pytest.mark.parametrize(
    ("family", "bound", "status"),
    [
        ("dense:w,layers=k", "2^(w*k)", 0),
        ("feedforward:w,2", "3*w + 3", 0),
        ("feedforward:w,2", "3*w + 1", 1),
        ("feedforward:w", "9**9**9", 2),
    ],
)
def test_refute_statuses(depthsep, family, bound, status):
    assert depthsep("refute", family, "--at-most", bound).status == status


@pytest.fixture
def stored(depthsep, tmp_path):
    depthsep("refute", "linked:w", "--at-most", "2*w + 1", "--out", tmp_path)
    return tmp_path / "bound.json"


def test_verify_reads_a_file_as_windows_saves_it(depthsep, stored):
    text = json.dumps(json.loads(stored.read_text()), indent=2).replace("\n", "\r\n")
    stored.write_bytes(text.encode("utf-8-sig"))
    assert depthsep("verify", stored).status == 0


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        (lambda text: text.replace("2 * w + 1", "w + 1"), 1, "not shown"),
        (lambda text: "[]", 1, "must be an object"),
        (lambda text: text[:-20], 2, "line 1 column"),
        (lambda text: text.replace('"version": 2', '"version": 3'), 2, "newer"),
    ],
)
def test_verify_says_why_not(depthsep, stored, change, status, cause):
    stored.write_text(change(stored.read_text()))
    run = depthsep("verify", stored.parent, "--json")
    assert (run.status, run.json["valid"], run.json["invalid"]) == (status, [], [str(stored)])
    assert cause in run.json["reasons"][str(stored)]


def test_verify_refuses_to_pass_on_nothing(depthsep, tmp_path):
    assert depthsep("verify", tmp_path).status == depthsep("verify", tmp_path / "no").status == 2


def test_exported_obligations_are_unsatisfiable(depthsep, stored, tmp_path):
    import z3

    run = depthsep("verify", stored, "--export", tmp_path / "smt", "--json")
    files = list((tmp_path / "smt").glob("*.smt2"))
    assert 0 < len(files) <= run.json["leaves"]["z3"]
    for file in files:
        solver = z3.Solver()
        solver.from_file(str(file))
        assert solver.check() == z3.unsat


def test_cvc5_closes_leaves_too(depthsep, stored):
    pytest.importorskip("cvc5")
    leaves = depthsep("verify", stored, "--solver", "cvc5", "--json").json["leaves"]
    assert 0 < leaves["cvc5"] <= leaves["z3"]
