"""The lecture's builders, against closed forms."""

from fractions import Fraction
from itertools import product

import pytest

from graphs import InputError, as_function, count_pieces, layer_widths, outputs_at
from theorems.sources.lecture.networks import product_network, square_network, wedge_network


@pytest.mark.parametrize("layers", range(1, 8))
def test_wedges_make_equal_teeth(layers):
    network, laps = wedge_network(layers), 2**layers
    function = as_function(network)
    assert layer_widths(network) == [3] * layers
    assert count_pieces(network) == laps + 2
    assert list(function.breakpoints) == [Fraction(j, laps) for j in range(laps + 1)]
    assert [function(x) for x in function.breakpoints] == [j % 2 for j in range(laps + 1)]
    assert function(-3) == function(5) == 0


@pytest.mark.parametrize("layers", range(1, 8))
def test_the_square_network_joins_the_squares_of_the_grid(layers):
    network, laps = square_network(layers), 2**layers
    function = as_function(network).restrict(0, 1)
    grid = [Fraction(j, laps) for j in range(laps + 1)]
    assert layer_widths(network) == [4] * layers
    assert list(function.breakpoints) == grid[1:-1]
    assert [function(x) for x in grid] == [x * x for x in grid]


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_the_product_network_reaches_both_ends_of_its_error(layers):
    network, steps = product_network(layers), 2 ** (layers + 1)
    grid = [Fraction(j, steps) for j in range(steps + 1)]
    errors = [Fraction(str(outputs_at(network, [x, y])[0])) - x * y for x, y in product(grid, grid)]
    assert layer_widths(network) == [10] * layers
    assert (min(errors), max(errors)) == (Fraction(-1, steps**2), Fraction(2, steps**2))


@pytest.mark.parametrize("layers", [0, -1, 1.5, "two", True, 10**9])
def test_a_bad_number_of_layers_is_refused(layers):
    with pytest.raises(InputError, match="layers"):
        square_network(layers)
