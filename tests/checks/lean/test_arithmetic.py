"""Side conditions: the search, its sums, and that Lean's kernel is what accepts a refutation."""

import random
from fractions import Fraction

import pytest
import z3

from checks.lean import expressions as e
from checks.lean.arithmetic.farkas import weights
from checks.lean.arithmetic.search import search
from checks.lean.declarations import Book
from checks.lean.project import write_library, write_parts
from checks.lean.running import build_library, has_lean, verdicts

X, Y = (e.variable(name, e.FIELD) for name in "xy")
N = e.variable("n", e.NAT)
TWO = e.number(2, e.NAT)

# A true side condition, and a false one that differs in one place.
NEIGHBOURS = {
    "square": (X * Y * 2 <= X * X + Y * Y, X * Y * 2 < X * X + Y * Y),
    "whole": ((e.cast(N) > 0).implies(e.cast(N) >= 1), (X > 0).implies(X >= 1)),
    "parity": (((N * N + N) % 2).equals(0), ((N * N + N) % 2).equals(1)),
    "cast": (e.cast(TWO**N) / e.cast(TWO) > 0, e.cast(TWO**N) / e.cast(TWO) > 1),
    "divisor": ((X > 0).implies((X / X).equals(1)), (X >= 0).implies((X / X).equals(1))),
}


def test_weights_are_found_just_if_there_is_no_solution():
    dice, found = random.Random(0), 0
    unknowns = {(): 1, (0,): z3.Real("x"), (1,): z3.Real("y")}
    for _ in range(150):
        known = [("<", {(): Fraction(1)})]
        for sign in dice.choices("=≤≤<", k=4):
            known.append((sign, {m: Fraction(c) for m in unknowns if (c := dice.randint(-2, 2))}))
        solver = z3.Solver()
        for sign, polynomial in known:
            total = z3.RealVal(0) + sum(int(c) * unknowns[m] for m, c in polynomial.items())
            solver.add({"=": total == 0, "≤": total >= 0, "<": total > 0}[sign])
        mix = weights(known)
        assert (mix is None) == (solver.check() == z3.sat)
        if mix is not None:
            found += 1
            assert not any(sum(w * known[j][1].get(m, 0) for j, w in mix.items()) for m in unknowns)
            assert all(w > 0 for j, w in mix.items() if known[j][0] != "=")
            assert any(known[j][0] == "<" for j in mix)
    assert 0 < found < 150


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_the_search_shows_no_false_neighbour(name):
    assert [search(goal, ()) is None for goal in NEIGHBOURS[name]] == [False, True]


def test_the_deadline_ends_a_search():
    with pytest.raises(e.Unsupported, match="quick enough"):
        search(X <= Y + 7, (X <= Y,), deadline=0)


@pytest.mark.skipif(not has_lean(), reason="Lean is not installed")
def test_the_kernel_takes_a_refutation_for_its_own_goal_alone(tmp_path):
    book, cases = Book(), {}
    for name, (true, false) in NEIGHBOURS.items():
        _, tactic = search(true, ())
        cases |= {f"true_{name}": (true, tactic), f"false_{name}": (false, tactic)}
    false, tactic = cases["false_square"]
    cases["false_sum"] = false, tactic.replace("Relation.le", "Relation.lt")
    theorems = [
        book.theorem(name, e.quantified("∀", "(x y : K) (n : Nat)", says), f"by\nintro x y n\n{by}")
        for name, (says, by) in cases.items()
    ]
    write_library(tmp_path)
    build_library(tmp_path)
    (part,) = write_parts(tmp_path, book, theorems)
    for name, verdict in verdicts(tmp_path, book, part, seconds=600).items():
        assert verdict.outcome == ("checked" if name.startswith("true") else "failed")
        assert ("(kernel)" in verdict.reason) == name.startswith("false")
