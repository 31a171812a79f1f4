"""The paper's builders against the counts that it promises."""

from fractions import Fraction
from math import prod

import pytest

import theorems
from graphs import InputError, as_function, count_pieces


@pytest.mark.parametrize(
    ("build", "sizes", "formula"),
    [
        (
            theorems.proposition_1,
            [(6, 4), (8, 6), (12, 4)],
            lambda a, b: (3 * a // 2 + 1) * (3 * b // 2 + 1),
        ),
        (theorems.proposition_3, [(2,), (3,), (6,)], lambda k: 7 * 3 ** (k - 2) + 2),
        (theorems.proposition_4, [(3, 2), (4, 5), (7, 3)], lambda a, b: (a + 1) * (b + 1)),
        (theorems.proposition_5, [(3, 2), (3, 4), (6, 3)], lambda w, k: (w + 1) * 4 ** (k - 1)),
        (theorems.theorem_16, [(1,), (2,), (13,)], lambda w: w * (w + 1) // 2 + 1),
        (theorems.theorem_19, [(1,), (4,), (9,)], lambda k: 2**k),
    ],
)
def test_exact_counts(build, sizes, formula):
    assert [count_pieces(build(*size)) for size in sizes] == [formula(*size) for size in sizes]


@pytest.mark.parametrize("k", [1, 2, 3])
def test_chains_reach_their_powers(k):
    assert count_pieces(theorems.theorem_17(k)) >= 9**k
    assert count_pieces(theorems.theorem_18(k)) >= 5**k
    assert count_pieces(theorems.theorem_18(k, repaired=False)) == 6 + k


@pytest.mark.parametrize(
    ("graph", "laps"),
    [(theorems.sawtooth([2, 3, 4]), 24), (theorems.proposition_2([4, 2, 6]), prod([6, 3, 9]))],
)
def test_sawtooths_have_equal_laps(graph, laps):
    function = as_function(graph).restrict(0, 1)
    assert list(function.breakpoints) == [Fraction(i, laps) for i in range(1, laps)]
    assert list(function.slopes) == [(-1) ** i for i in range(laps)]


@pytest.mark.parametrize(
    "call",
    [
        lambda: theorems.proposition_1(7, 4),
        lambda: theorems.proposition_2([3]),
        lambda: theorems.proposition_5(2, 2),
        lambda: theorems.theorem_19(0),
        lambda: theorems.theorem_19(10**9),
    ],
)
def test_sizes_outside_a_construction_are_refused(call):
    with pytest.raises(InputError):
        call()
