"""Small degenerate networks, where every way of counting must agree with brute force."""

import pytest
from gmpy2 import mpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from random_networks import naive_outputs
from region_oracle import activation_regions, count_linear
from region_problems import METHODS, layered, problems, random_layers, value

from graphs.network import Network, Node
from graphs.partition.atlas import Atlas
from graphs.partition.budget import Budget
from graphs.partition.counting import RegionCount, count
from graphs.partition.domain import Domain
from graphs.partition.nonzero import nonzero_point
from graphs.partition.program import Program
from graphs.partition.region import list_regions
from graphs.partition.sweep import count_along_line
from theorems.provers.bounds import region_bounds


@settings(max_examples=60)
@given(problems())
def test_counts(problem):
    network, box = problem
    expected = activation_regions(network, box)
    linear = count_linear(expected, len(box))
    domain = Domain.box(len(box), box)
    for method in METHODS.values():
        with method():
            program = Program(network)
            assert count(program, domain, Budget()) == RegionCount(len(expected), linear, True)
            quick = count(program, domain, Budget(), activation_only=True)
            assert quick == RegionCount(len(expected), None, True)
    assert len(expected) <= min(region_bounds(network, len(domain.free_axes())).values())


@settings(max_examples=80)
@given(st.sampled_from(list(METHODS)), problems())
def test_each_polytope_holds_its_own_point_only_and_its_map_is_the_network(method, problem):
    network, box = problem
    with METHODS[method]():
        regions = list_regions(Atlas(Program(network), Domain.box(len(box), box), Budget(), 2))
    assert {region.active for region in regions} == set(activation_regions(network, box))
    for region in regions:
        point = region.point
        assert [value(row, point) for row in region.affine_map] == naive_outputs(network, point)
        holders = [r for r in regions if all(value(row, point) >= 0 for row in r.polytope)]
        assert holders == [region]


@settings(max_examples=60)
@given(problems())
def test_a_nonzero_point_is_found_if_there_is_one(problem):
    network, box = problem
    maps = [outputs for _, outputs in activation_regions(network, box).values()]
    point = nonzero_point(network, Domain.box(len(box), box), Budget())
    if point is None:
        assert not any(any(form) for outputs in maps for form in outputs)
    else:
        assert any(naive_outputs(network, point))
        for x, (low, high) in zip(point, box, strict=True):
            assert (low is None or low <= x) and (high is None or x <= high)


@given(problems(most_inputs=1))
def test_a_sweep_along_a_line(problem):
    network, box = problem
    domain, expected = Domain.box(1, box), activation_regions(network, box)
    assume(domain.free_axes())
    assert count_along_line(network, domain, Budget()) == (len(expected), count_linear(expected, 1))


@pytest.mark.parametrize("seed", range(3))
def test_a_pooling_of_relus(seed):
    """Its matches are zero along whole edges, and most of its switches do not reach the output."""
    nodes = list(layered(*random_layers(seed, [2, 4], 5)).nodes[:-1])

    def add(kind, terms):
        weights = tuple(map(mpq, terms.values()))
        nodes.append(Node(f"n{len(nodes)}", kind, len(nodes), mpq(0), tuple(terms), weights))
        return len(nodes) - 1

    left, right = add("relu", {2: -1, 3: 1}), add("relu", {4: -1, 5: 1})
    final = add("relu", {2: -1, 4: 1, left: -1, right: 1})
    add("output", {2: 1, left: 1, final: 1})
    network, box = Network(tuple(nodes)), [(mpq(-3), mpq(3))] * 2
    expected = activation_regions(network, box)
    counts = RegionCount(len(expected), count_linear(expected, 2), True)
    assert counts.linear_regions <= 5 < counts.activation_regions
    for method in METHODS.values():
        with method():
            assert count(Program(network), Domain.box(2, box), Budget()) == counts


@given(problems(), st.integers(1, 6))
def test_a_stopped_count_gives_lower_bounds(problem, limit):
    network, box = problem
    expected = activation_regions(network, box)
    with METHODS["small batches"]():
        found = count(Program(network), Domain.box(len(box), box), Budget(max_regions=limit))
    assert found.exact == (len(expected) <= limit)
    assert min(limit + 1, len(expected)) <= found.activation_regions <= len(expected)
    assert 1 <= found.linear_regions <= count_linear(expected, len(box))
