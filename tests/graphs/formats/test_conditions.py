"""A choice is read if it is continuous, and refused if it jumps anywhere."""

import operator

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.errors import InputError
from graphs.formats.tracing import conditions
from graphs.formats.tracing.tracer import Tracer
from graphs.functions.evaluate import evaluate, output_function

small = st.integers(-1, 1)
bent_lines = st.tuples(small, small, small, small)
relations = st.sampled_from([operator.gt, operator.le, operator.eq, operator.ne])


def bent(coefficients, x, relu):
    slope, bias, bend, place = coefficients
    return x * slope + bias + relu(x - place) * bend


@settings(max_examples=150, derandomize=True, deadline=None)
@given(relations, bent_lines, bent_lines, bent_lines, st.booleans())
def test_a_choice_is_read_exactly_if_it_is_continuous(relation, gap, first, second, is_summed):
    def direct(x):
        g, a, b = (bent(line, x, lambda v: max(v, 0)) for line in (gap, first, second))
        return a if relation(g, 0) else b

    grid, step = [mpq(k, 2) for k in range(-8, 9)], mpq(1, 1000)
    jumps = any(
        abs(direct(x + side) - direct(x)) > 2 * step for x in grid for side in (step, -step)
    )
    tracer = Tracer()
    x = tracer.inputs([1])
    g, a, b = (bent(line, x, tracer.relu) for line in (gap, first, second))
    condition = conditions.compared(relation, tracer, g, 0)
    if is_summed:
        first_part = conditions.arithmetic(operator.mul, tracer, condition, a)
        otherwise = conditions.logical(operator.not_, condition)
        second_part = conditions.arithmetic(operator.mul, tracer, b, otherwise)
        choice = conditions.arithmetic(operator.add, tracer, first_part, second_part)
    else:
        choice = conditions.where(tracer, condition, a, b)
    if jumps:
        with pytest.raises(InputError, match="only continuous"):
            conditions.as_number(choice)
    else:
        function = output_function(tracer.network([choice]))
        points = [x + side for x in grid for side in (0, step)]
        assert list(map(function, points)) == list(map(direct, points))


def test_the_larger_of_two_inputs_takes_one_neuron():
    tracer = Tracer()
    a, b = tracer.inputs([2, 1])
    network = tracer.network([conditions.where_greater(tracer, a, b, a, b)])
    assert len(network.indices("relu")) == 1
    assert [evaluate(network, point) for point in ([1, 5], [7, 2])] == [[5], [7]]


def test_a_choice_by_another_input_is_refused():
    tracer = Tracer()
    a, b = tracer.inputs([2, 1])
    with pytest.raises(InputError, match="only continuous"):
        conditions.as_number(conditions.where_greater(tracer, a, 0, b, 0))
