"""The error bounds hold against exact arithmetic."""

from unittest.mock import patch

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from random_networks import networks
from region_problems import layered, random_layers

from graphs.partition import vertices
from graphs.partition.arrays import to_int, to_words
from graphs.partition.budget import Budget
from graphs.partition.chart import Chart
from graphs.partition.counting import count
from graphs.partition.domain import Domain
from graphs.partition.elimination import row_reduce
from graphs.partition.enclosures import Forms, as_planes, intersections
from graphs.partition.exact import ExactForms
from graphs.partition.program import Program
from graphs.partition.reduced import Reduced
from graphs.partition.tracing import traced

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
        assert all(map(is_within, forms.values[0].T, forms.errors[0], true))


def is_within(floats, error, form):
    if not np.isfinite([*floats, error]).all():
        return True
    return sum(abs(mpq(a) - b) for a, b in zip(floats, form, strict=True)) <= mpq(error)


def true_form(exact, relu, pattern):
    number = exact.program.step_of(relu)
    column = relu - exact.program.steps[number].first
    return exact.before_relu(number, pattern).rationals()[:, column]


@settings(max_examples=100)
@given(networks(inputs=2, numbers=NUMBERS), st.integers(0, 127))
def test_traced_forms_are_within_their_errors(network, pattern):
    program, chart = Program(network), Domain.box(2).chart.matrix() / 3
    assume(program.relus)
    exact, relus = ExactForms(program, Chart.of_matrix(chart), Budget()), range(len(program.relus))
    patterns = to_words([pattern] * len(relus), 1)
    with np.errstate(all="ignore"):
        found = traced(program, Forms.rounded(chart), np.array(relus), patterns)
    for relu, floats, error in zip(relus, *found, strict=True):
        assert is_within(floats, error, true_form(exact, relu, pattern))


@settings(max_examples=100)
@given(networks(inputs=2, numbers=NUMBERS), st.integers(0, 127))
def test_reduced_forms_are_within_their_errors(network, pattern):
    program, box = Program(network), Domain.box(2, [(mpq(-1, 3), mpq(2, 7))])
    with np.errstate(all="ignore"):
        reduced = Reduced(program, box, Budget())
        values, errors = reduced.outputs(to_words([pattern], 1))
    unsettled = sum(1 << bit for bit in reduced.bits.tolist() if bit >= 0)
    cube = box.chart.rescaled([mpq(-1, 42)] * 2, [mpq(13, 42)] * 2)
    whole_pattern = pattern & unsettled | to_int(reduced.always_on)
    true = ExactForms(program, cube, Budget()).outputs(whole_pattern).rationals().T
    assert all(map(is_within, values[0].T, errors[0], true))


def test_tracing_spares_a_deep_network_its_integers():
    layers = [layer * mpq(1, 2500) for layer in random_layers(0, [1, *[40] * 18], 999)]
    network, line = layered(*layers), Domain.box(1, [(mpq(-9), mpq(9))])

    def counted(most_traced):
        with (
            patch.object(vertices, "_MOST_TRACED", most_traced),
            patch.object(vertices, "row_reduce", wraps=row_reduce) as solving,
        ):
            found = count(Program(network), line, Budget(), activation_only=True)
        return found.activation_regions, solving.call_count

    (regions, solved), (expected, solved_without) = counted(40), counted(0)
    assert regions == expected
    assert solved < solved_without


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
