"""Networks whose counts are known, most of them degenerate."""

from itertools import combinations, product
from math import comb
from unittest.mock import patch

import numpy as np
import pytest
from gmpy2 import mpq
from region_problems import layered, random_layers

from graphs.functions.evaluate import output_function
from graphs.partition import leaves
from graphs.partition.budget import Budget
from graphs.partition.counting import count
from graphs.partition.domain import Domain
from graphs.partition.program import Program

ONE = mpq(1)
UNIT = [(-ONE, ONE)]


def counts(network, box=None):
    program = Program(network)
    domain = Domain.box(program.inputs, box)
    found = count(program, domain, Budget())
    quick = count(program, domain, Budget(), activation_only=True)
    assert found.exact
    assert quick.activation_regions == found.activation_regions
    return found.activation_regions, found.linear_regions


@pytest.mark.parametrize(("size", "planes"), [(1, 70), (2, 70), (3, 20), (5, 11), (12, 5)])
def test_hyperplanes_in_general_position_reach_zaslavskys_count(size, planes):
    moment_curve = [[t**power for power in range(size + 1)] for t in range(1, planes + 1)]
    expected = sum(comb(planes, j) for j in range(size + 1))
    assert counts(layered(moment_curve)) == (expected, expected)


@pytest.mark.parametrize("box", [None, UNIT, [(mpq(0), ONE)]])
def test_the_braid_arrangement_has_a_region_for_each_order(box):
    unit = np.eye(6, dtype=int)
    planes = [unit[i] - unit[j] for i, j in combinations(range(5), 2)]
    assert counts(layered(planes), box) == (120, 120)


def test_the_signed_braid_arrangement():
    unit = np.eye(5, dtype=int)
    planes = [unit[i] + s * unit[j] for i, j in combinations(range(4), 2) for s in (1, -1)]
    assert counts(layered([*planes, *unit[:4]]), UNIT)[0] == 2**4 * 24


def test_three_planes_through_one_line_that_floats_would_miss():
    planes = [
        ["0.1", "0.7", "0.3", "0.1"],
        ["0.2", "-0.1", "0.6", "0.2"],
        ["0.3", "0.6", "0.9", "0.3"],
    ]
    assert counts(layered(planes), UNIT) == (6, 6)
    planes[2][3] = "0.300000000000000000000001"
    assert counts(layered(planes), UNIT) == (7, 7)


def test_duplicate_negated_scaled_and_zero_neurons_make_one_cut():
    rows = [[1, 2, "0.1"], [1, 2, "0.1"], [-1, -2, "-0.1"], [3, 6, "0.3"], [0, 0, 0], [0, 0, 5]]
    assert counts(layered(rows), UNIT) == (2, 2)
    assert counts(layered(rows, output=[1, 1, 1, -1, 7, 7]), UNIT) == (2, 1)


@pytest.mark.parametrize("gap", [ONE / 10**9, ONE / 10**40, ONE / 10**400])
def test_close_kinks_stay_apart(gap):
    rows = [[1, 1, ONE / 3 + k * gap] for k in range(4)]
    assert counts(layered(rows), UNIT) == counts(layered(rows)) == (5, 5)


def test_equal_maps_that_meet_in_a_point_are_not_joined():
    # The output is min(|x|, |y|) in two opposite quadrants, and zero in the other two.
    first = [[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]
    second = [[1, 0, 0, 0, 0], [1, -1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 1, -1, 0]]
    assert counts(layered(first, second, output=[1, -1, 1, -1]), UNIT) == (6, 6)


def test_a_cell_with_more_sides_than_a_word_has_bits():
    tangents = [[2 * t, -1, -t * t] for t in range(-40, 40)]  # of a parabola
    assert counts(layered(tangents))[0] == 1 + 80 + comb(80, 2)


def test_folding_both_axes_makes_a_grid():
    first = [[1, 0, 0], [1, 0, "-1/2"], [0, 1, 0], [0, 1, "-1/2"]]
    fold = [[2, -4, 0, 0, 0], [2, -4, 0, 0, "-1/2"], [0, 0, 2, -4, 0], [0, 0, 2, -4, "-1/2"]]
    network = layered(first, fold, fold, fold, output=[2, -4, 2, -4])
    assert counts(network, [(mpq(0), ONE)]) == (256, 256)


def test_many_inputs_on_a_box():
    sums = [[1] * 60 + [-level] for level in (-60, -59, 0, 59, 60, 61)]
    assert counts(layered(sums), UNIT) == (4, 4)
    assert counts(layered(sums)) == (7, 7)


def test_a_box_that_is_a_point_has_one_region():
    assert counts(layered([[1, 1, 0], [1, -1, 0]]), [(ONE, ONE)]) == (1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_linear_regions_of_a_line_are_its_pieces(seed):
    network = layered(*random_layers(seed, [1, 30, 30, 30, 3], 3))
    assert counts(network)[1] == output_function(network).pieces


@pytest.mark.parametrize(("seed", "box"), list(product(range(3), [None, UNIT])))
def test_vertices_and_linear_programs_agree_in_five_degenerate_dimensions(seed, box):
    network = layered(*random_layers(seed, [5, 6, 2], 1), output=[1, -1])
    with patch.object(leaves, "_MOST_DIMENSIONS", 0):
        expected = counts(network, box)
    assert counts(network, box) == expected
