import time

import pytest
from gmpy2 import mpq

from theorems.provers import solver
from theorems.provers.solver import Session, roundings, solve, solve_polynomial

REALS = "(declare-const a Real)(declare-const |b c| Real)"
# Three cubes that sum to 33: the least solution has 16 digits.
HARD = (
    "(declare-const a Int)(declare-const b Int)(declare-const c Int)"
    "(assert (= (+ (* a a a) (* b b b) (* c c c)) 33))"
)


def test_an_irrational_model_becomes_the_shortest_fraction_that_will_do():
    script = f"{REALS}(assert (and (= (* a a) 2) (< a 0) (= (* 7 |b c|) 3)))"
    answer, _ = solve_polynomial(script, 60, ["a", "|b c|"])
    rounded = next(v for v in roundings(answer.values) if abs(v["a"] ** 2 - 2) < mpq(1, 20))
    assert rounded == {"a": mpq(-7, 5), "|b c|": mpq(3, 7)}
    assert all(v["a"] ** 2 != 2 for v in roundings(answer.values))


def test_a_session_can_be_tightened():
    session = Session(f"{REALS}(declare-const up Bool)(assert (and (> a 1) (= up (> a 0))))")
    assert session.check(60, ["up"]) == ("sat", {"up": 1})
    session.add("(assert (< a 0))")
    assert session.check(60).status == "unsat"


def test_a_query_that_overruns_is_killed_and_the_next_one_works(monkeypatch):
    monkeypatch.setattr(solver, "GRACE", 0.05)
    start = time.monotonic()
    # The first check has no limit that z3 knows of.
    assert solve(f"{HARD}(set-option :timeout 0)(check-sat)", 0.1).status == "unknown"
    assert time.monotonic() - start < 30
    assert solve(f"{REALS}(assert (< (* a a) 0))", 60).status == "unsat"


def test_no_time_is_no_answer():
    assert solve(REALS, 0).status == "unknown"


def test_a_malformed_query_is_never_an_answer():
    with pytest.raises(RuntimeError, match="refused"):
        solve("(assert (> undeclared 0))(assert false)", 60)
