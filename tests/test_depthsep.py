"""``import depthsep``."""

import json
import pickle
import subprocess
import sys

import pytest
from places import ROOT

import depthsep
import graphs
import theorems
from theorems.maxima.problem import Problem
from theorems.provers.representation.question import Question

pytest_plugins = ["pytester"]


def test_it_offers_every_public_name():
    verified = {"maximum", "represent", "search"}
    for package in (graphs, theorems):
        for name in package.__all__:
            assert name in depthsep.__all__
            assert (getattr(depthsep, name) is getattr(package, name)) == (name not in verified)
    assert {"to_torch", "audit", "refute", "verify"} <= set(dir(depthsep))
    assert not hasattr(depthsep, "nothing")
    assert pickle.loads(pickle.dumps(depthsep.maximum)) is depthsep.maximum


def test_importing_it_loads_no_large_library():
    program = "import depthsep, sys; print({'networkx', 'numpy', 'sympy', 'z3'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b"set()"


def test_searches_are_verified_beside_the_caller_s_own_check(monkeypatch):
    seen = []
    answer = depthsep.maximum("feedforward:2", jobs=1, seed=3, verify=seen.append)
    assert answer[:2] == (3, 3)
    assert all(certificate in seen for certificate in answer.certificates)
    attains = Problem.attains
    monkeypatch.setattr(Problem, "attains", lambda self, n, net: attains(self, n + 1, net))
    with pytest.raises(depthsep.Invalid):
        depthsep.maximum("feedforward:2")
    with pytest.raises(depthsep.Invalid):
        depthsep.search("feedforward:2", pieces=3, verify=None)


def test_represent_is_verified(monkeypatch):
    pair = depthsep.maximum("feedforward:2").network
    assert depthsep.represent(pair, "linked:2", on=(0, 1)).result == "found"
    too_many = Question.too_many
    monkeypatch.setattr(Question, "too_many", lambda self, n, _, why: too_many(self, n, 1, why))
    with pytest.raises(depthsep.Invalid):
        depthsep.represent(pair, "feedforward:1")


def test_audit_takes_claims_made_on_the_spot(tmp_path):
    class Mine(depthsep.Attains):
        pass

    build = lambda k: depthsep.theorem_19(k)  # noqa: E731
    claim = Mine("mine", "residual:1,layers=k", "2**k", construction=build)
    (finding,) = depthsep.audit([claim], out=tmp_path)
    assert (finding.statement, finding.construction) == ("proved", "as-printed")
    assert depthsep.verify(finding.paths[0]) == depthsep.verify(finding.certificate)
    forged = json.loads(json.dumps(finding.certificate))
    forged["statement"]["pieces"] = "3**k"
    with pytest.raises(depthsep.Invalid):
        depthsep.verify(forged)
    with pytest.raises(depthsep.InputError, match=r"index\.html: it cannot be read as JSON"):
        depthsep.verify(tmp_path / "index.html")


def test_a_user_s_claims_run_under_pytest(pytester):
    pytester.makepyfile(
        claims="""
        from depthsep import AtMost
        BOUNDS = {"true": "w + 1", "false": "w", "known": "w", "left-out": "w"}
        CLAIMS = [AtMost(id, "feedforward:w", bound) for id, bound in BOUNDS.items()]
        """,
        test_paper="""
        from depthsep import claim_tests
        test_claim = claim_tests("claims.py", expected={"known": "refuted"}, jobs=1)
        """,
    )
    run = pytester.runpytest_subprocess("-k", "not left-out")
    run.assert_outcomes(passed=2, failed=1, deselected=1)
    run.stdout.fnmatch_lines(["false is refuted, and should be proved.*"])
