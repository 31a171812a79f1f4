"""The error bounds hold against exact arithmetic."""

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from random_networks import networks

from graphs.partition.arrays import to_words
from graphs.partition.budget import Budget
from graphs.partition.chart import Chart
from graphs.partition.domain import Domain
from graphs.partition.elimination import row_reduce
from graphs.partition.enclosures import Forms, as_planes, intersections
from graphs.partition.exact import ExactForms
from graphs.partition.program import Program

NUMBERS = st.builds(
    lambda digits, exponent: mpq(digits, 7) * mpq(10) ** exponent,
    st.integers(-99, 99),
    st.sampled_from([0, 0, 0, 0, 1, -1, 8, -17, -170, -320, 150]),
)


@given(networks(inputs=2, numbers=NUMBERS), st.integers(0, 127))
def test_forms_are_within_their_errors(network, pattern):
    program, chart = Program(network), Domain.box(2).chart.matrix() / 3
    forms, exact = Forms.rounded(chart), ExactForms(program, Chart.of_matrix(chart), Budget())
    for number in range(len(program.steps)):
        with np.errstate(all="ignore"):
            forms = program.advance(number, forms, np.array([0]), to_words([pattern], 1))
        true = exact.before_relu(number, pattern).rationals().T
        for floats, error, form in zip(forms.values[0].T, forms.errors[0], true, strict=True):
            if np.isfinite([*floats, error]).all():
                assert sum(abs(mpq(a) - b) for a, b in zip(floats, form, strict=True)) <= mpq(error)


@pytest.mark.parametrize("size", [2, 3, 6])
def test_vertices_are_within_their_radii_or_are_given_up(size):
    generator, proved = np.random.default_rng(size), []
    for digits in range(24):  # ever closer to singular
        rows = generator.integers(1, 999, (size + 1, size + 1)).astype(object) * mpq(1, 7)
        rows[-1] = rows[-2] + rows[-1] / 10**digits
        rounded = Forms.rounded(rows.T)
        with np.errstate(all="ignore"):
            *point, radius = intersections(as_planes(rounded.values[0].T, rounded.errors[0])[None])[
                0
            ]
        proved.append(not np.isnan(radius))
        if proved[-1]:
            pivots = row_reduce(([*row, int(k == 0)] for k, row in enumerate(rows)), size + 1)
            true = [pivot.row[-1] for pivot in sorted(pivots, key=lambda pivot: pivot.column)]
            scales = [
                sorted((mpq(x) + side * mpq(radius)) / t for side in (-1, 1))
                for x, t in zip(point, true, strict=True)
            ]
            assert 0 < max(low for low, _ in scales) <= min(high for _, high in scales)
    assert all(proved[:6])
    assert not any(proved[-6:])
