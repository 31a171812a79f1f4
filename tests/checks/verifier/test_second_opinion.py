import pytest

from checks.verifier import Disagreement, Solver
from checks.verifier.solving import second_opinion

NEGATIVE_SQUARE = "(declare-const a Real)(assert (< (* a a) 0.0))"


def replayed_by(program, seconds, tmp_path, monkeypatch):
    (tmp_path / "stand_in.py").write_text(program)
    monkeypatch.setattr(second_opinion, "PROGRAM", tmp_path / "stand_in.py")
    solver = Solver(second_opinion=seconds)
    solver.close(NEGATIVE_SQUARE, "a negative square")
    return solver.leaves["z3"], solver.leaves["cvc5"]


@pytest.mark.parametrize(("relation", "answer"), [("<", "unsat"), (">", "sat")])
def test_cvc5_answers_both_ways(relation, answer):
    pytest.importorskip("cvc5")
    script = f"(set-logic QF_NRA){NEGATIVE_SQUARE.replace('<', relation)}"
    assert second_opinion.ask_cvc5(script, 60) == answer


@pytest.mark.parametrize("program", ["while True: pass", "raise SystemExit(1)"])
def test_a_solver_that_hangs_or_fails_closes_no_leaf(program, tmp_path, monkeypatch):
    assert replayed_by(program, 0.3, tmp_path, monkeypatch) == (1, 0)


def test_solvers_that_disagree_are_a_fault(tmp_path, monkeypatch):
    with pytest.raises(Disagreement):
        replayed_by("print('sat')", 60, tmp_path, monkeypatch)
