"""The rules for recurrences, integrals, tallies and budgets: their facts, and forgeries."""

import json
from fractions import Fraction
from itertools import pairwise
from math import prod

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from lecture_claims import theorem

from checks.verifier import Invalid, certificate, verify
from graphs import PiecewiseLinear

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
small = st.integers(-2, 2)  # so that zeros, level pieces and shared breakpoints are common
functions = st.builds(
    lambda values, left, right: PiecewiseLinear.through(enumerate(values, -2), left, right),
    st.lists(small, min_size=1, max_size=5),
    small,
    small,
)
NEAR = Fraction(1, 10**9)


def slopes(f, x):
    return (f(x) - f(x - NEAR)) / NEAR, (f(x + NEAR) - f(x)) / NEAR


@quick
@given(functions, functions, small)
def test_fact_slopes(f, g, c):
    composed, mixed = f.compose(g), f * c + g
    for x in {0, *f.breakpoints, *g.breakpoints, *composed.breakpoints}:
        (left, right), (below, above) = slopes(g, x), slopes(f, g(x))
        assert (left != right) == (x in g.breakpoints)
        assert slopes(mixed, x) == (c * slopes(f, x)[0] + left, c * slopes(f, x)[1] + right)
        chained = left * (below if left > 0 else above), right * (above if right > 0 else below)
        assert slopes(composed, x) == chained


@quick
@given(st.lists(small, min_size=1, max_size=5), st.lists(small, min_size=2, max_size=4), functions)
def test_fact_integrals(coefficients, ends, f):
    x, ends = sympy.Symbol("x"), sorted(ends)
    antiderivative = sympy.Poly(coefficients[::-1], x).integrate()
    terms = list(enumerate(coefficients, 1))
    total = sum(Fraction(c * (b**k - a**k), k) for a, b in pairwise(ends) for k, c in terms)
    assert total == antiderivative.eval(ends[-1]) - antiderivative.eval(ends[0])
    f = f.restrict(-3, 3)
    cells = [f.restrict(Fraction(j, 3), Fraction(j + 2, 3)) for j in range(-9, 9, 2)]
    assert f.relu().l1_distance(0) <= f.l1_distance(0) == sum(g.l1_distance(0) for g in cells)
    assert sum(g.pieces == 1 for g in cells) >= len(cells) - f.pieces + 1


@quick
@given(st.lists(st.integers(1, 50), min_size=1, max_size=8))
def test_fact_means(numbers):
    assert prod(numbers) <= Fraction(sum(numbers), len(numbers)) ** len(numbers)


@quick
@given(functions, functions)
def test_lemma_5_holds_of_real_functions(g1, g2):
    f1, w = g1.relu(), len({*g1.breakpoints, *g2.breakpoints})
    new = set((g2 - f1).relu().breakpoints) - {*g2.breakpoints, *f1.breakpoints}
    zeros = (g2 - f1).zeros()
    exactly = len(zeros) == 2 * w + 2 and all(low == high is not None for low, high in zeros)
    assert len(new) <= 2 * w + 2 and (len(new) == 2 * w + 2) == exactly


def changed(name, changes):
    """The claim's theorem, with the entries at some dotted paths replaced."""
    data = json.loads(json.dumps(theorem(name)))
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        holder = data
        for key in parents:
            holder = holder[key]
        holder[last] = theorem(value[0]) if isinstance(value, tuple) else value
    return data


SQUARE, BOUND = "lecture.square-error", "lecture.square-lower-bound"
ALL_SIZES, AREA = f"{BOUND}.all-sizes", "lecture.square-integral.nonnegative"
FORGERIES = [
    (SQUARE, {"proof.invariant": "False"}, "not shown"),
    (SQUARE, {"proof.invariant": "True"}, "not shown"),
    (SQUARE, {"proof.steps": [["1 == 2", "False"]]}, "not shown"),
    (SQUARE, {"statement.where": "0 <= x <= 1 and t > 5"}, "depend on the state"),
    (SQUARE, {"statement.where": "0 <= x <= 1 and i == 0"}, "depend on the state"),
    (SQUARE, {"statement.step": {"t": "t"}}, "a start and a step"),
    (SQUARE, {"statement.holds": "t_next <= 0 or t_next >= 1"}, "ends in _next"),
    (SQUARE, {"proof.neurons.3": "relu(h)"}, "not shown"),
    (SQUARE, {"proof.neurons.3": "h + 0*x"}, "stray letter"),
    (SQUARE, {"proof.mixes.t": "2*n1 - 4*n2 + 2*relu(n1 - 1)"}, "not shown"),
    (SQUARE, {"proof.mixes.h": "n4"}, "not shown"),
    (AREA, {"proof.cuts": ["x/2"]}, "not shown"),
    (AREA, {"proof.cuts": ["-1"]}, "not shown"),
    (AREA, {"proof.cuts": [], "proof.polynomials": []}, "not shown"),
    (AREA, {"proof.polynomials": [["2*(x - b)"]]}, "b is not free"),
    (AREA, {"proof.below": True}, "not shown"),
    (AREA, {"statement.where": "I < 0"}, "stands for the integral"),
    ("lecture.theorem-5.1.tooth", {"proof.below": False}, "not shown"),
    ("lecture.square-integral", {"proof.values": {"x": 1}}, "not shown"),
    ("lecture.square-integral", {"proof.values": {"x - x": 1}}, "only letters"),
    ("lecture.square-integral", {"statement.of.where": "x >= 0"}, "do not meet"),
    ("links.lemma-3", {"proof.pointwise": []}, "not shown"),
    ("links.lemma-3", {"proof.pointwise.0": {"new": -1}}, "not shown"),
    ("links.lemma-3", {"proof.pointwise.0": {"g_flat": -1}}, "only counts"),
    ("links.lemma-3", {"statement.counts.zeros": "g == 0"}, "not shown"),
    ("links.lemma-3", {"statement.counts.zeros": "w > 0"}, "may look only"),
    ("links.lemma-3", {"statement.holds": "g <= 0 or g >= 1"}, "counts and parameters"),
    ("links.lemma-3", {"statement.holds": "f_left % 1 == 0"}, "counts and parameters"),
    ("links.lemma-3", {"statement.where": "g > 0"}, "only parameters"),
    ("links.lemma-3", {"statement.functions.1": ["g", "relu", "g"]}, "used twice"),
    ("links.lemma-3", {"statement.functions.1": ["f", "relu", "f"]}, "unknown function"),
    ("links.lemma-3", {"statement.functions.1": ["f", "g*g"]}, "not shown"),
    ("links.lemma-3.at-least", {"statement.of.holds": "new <= w + 1"}, "the claim holds"),
    ("links.lemma-3.at-least", {"statement.of.where": "False"}, "covers nothing"),
    ("lecture.lemma-5.1.budget", {"proof.product": ("lecture.wedge.shallow",)}, "expected the"),
    ("lecture.lemma-5.1.budget", {"proof.product.statement.where": "w_i >= 2"}, "not shown"),
    (ALL_SIZES, {"proof.cells": "p/2"}, "not shown"),
    (ALL_SIZES, {"proof.cells": "2*p + 0*j"}, "alike for every line"),
    (ALL_SIZES, {"proof.each": "1 / (179 * (2*p)**5)"}, "not shown"),
    (ALL_SIZES, {"statement.function": "x"}, "not shown"),
    (ALL_SIZES, {"statement.function": "x**2 + 0 * (1/0)"}, "not shown"),
    (ALL_SIZES, {"statement.power": 1}, "another integrand"),
    (ALL_SIZES, {"statement.where": "L >= 1 and N >= 1 and p == 1"}, "letter of the rule"),
    (ALL_SIZES, {"proof.line.statement.where": "a <= b and c == 0"}, "not shown"),
    (ALL_SIZES, {"proof.line.statement.reals": ["a", "b"]}, "all real"),
    (ALL_SIZES, {"proof.budget": ("lecture.lemma-5.1",)}, "not shown"),
    ("lecture.theorem-5.1", {"statement.function": "x"}, "another sequence"),
    (BOUND, {"proof.values": {"L": 2, "N": 1}}, "not shown"),
    (BOUND, {"statement.of.neurons": "N - 1"}, "not within the budget"),
    (BOUND, {"statement.of.where": "N >= L"}, "do not meet"),
    (BOUND, {"proof.network.nodes.1.bias": "-1/2"}, "one line"),
]


@pytest.mark.parametrize(("name", "changes", "reason"), FORGERIES)
def test_a_forgery_is_refused(name, changes, reason):
    with pytest.raises(Invalid, match=reason):
        verify(certificate(changed(name, changes)))
