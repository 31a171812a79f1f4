"""Vertices, volumes, ranges, Lipschitz constants and boundaries, against other ways to get them."""

import pickle
from fractions import Fraction
from itertools import combinations, product
from math import factorial, inf, prod

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import fraction, naive_outputs
from region_oracle import activation_regions, feasible, share_facet
from region_problems import METHODS, layered, problems, random_layers, value
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

import graphs
from graphs.convert import to_graph
from graphs.partition.atlas import Atlas
from graphs.partition.budget import Budget
from graphs.partition.classes import Decisions
from graphs.partition.domain import Domain
from graphs.partition.lipschitz import lipschitz
from graphs.partition.program import Program
from graphs.partition.ranges import output_ranges
from graphs.partition.region import list_regions

methods = st.sampled_from(["vertices", "sparse matrices", "linear programs"])


def atlas_of(network, box, method="vertices"):
    with METHODS[method]():
        return Atlas(Program(network), Domain.box(len(box), box), Budget())


def is_inside(point, box):
    return all(
        (low is None or low <= x) and (high is None or x <= high)
        for x, (low, high) in zip(point, box, strict=True)
    )


def free_axes(box):
    return [axis for axis, (low, high) in enumerate(box) if low is None or low != high]


@given(problems(), methods)
def test_vertices_and_rays_span_their_region_and_volumes_fill_the_box(problem, method):
    network, box = problem
    regions, expected = list_regions(atlas_of(network, box, method)), activation_regions(*problem)
    for region in regions:
        walls, _ = expected[region.active]
        assert all(is_inside(vertex, box) for vertex in region.vertices)
        assert all(value(wall, vertex) >= 0 for wall in walls for vertex in region.vertices)
        assert all(value(wall, ray) >= wall[-1] for wall in walls for ray in region.rays)
        # No point of the region is further in a direction than the vertices and rays allow.
        for slopes in product((-1, 2), repeat=len(box)):
            form = [Fraction(a * (axis in free_axes(box))) for axis, a in enumerate(slopes)]
            if all(value([*form, 0], ray) <= 0 for ray in region.rays):
                furthest = max(value([*form, 0], vertex) for vertex in region.vertices)
                assert not feasible([*walls, [*form, -furthest]], len(box))
    sides = [inf if None in box[a] else fraction(box[a][1] - box[a][0]) for a in free_axes(box)]
    volumes = [region.volume for region in regions]
    assert (inf if inf in volumes else sum(volumes)) == prod(sides)


@pytest.mark.parametrize("size", [2, 3, 4])
def test_each_volume_and_vertex_count_agrees_with_qhull(size):
    graph = to_graph(layered(*random_layers(size, [size, 4, 3], 9)))
    for region in graphs.regions(graph, (-2, 2)):
        hull = ConvexHull(np.array(region.vertices, dtype=float))
        assert len(hull.vertices) == len(region.vertices)
        assert float(region.volume) == pytest.approx(hull.volume)


def test_slices_of_a_cube_have_eulerian_numbers_as_volumes():
    graph = to_graph(layered([[1] * 7 + [-level] for level in range(1, 7)]))
    volumes = [region.volume * factorial(7) for region in graphs.regions(graph, (0, 1))]
    assert volumes == [1, 120, 1191, 2416, 1191, 120, 1]


@settings(max_examples=60)
@given(problems(), methods)
def test_the_ends_of_a_range_are_reached_and_never_passed(problem, method):
    network, box = problem
    expected = activation_regions(network, box).values()
    atlas = atlas_of(network, box, method)
    at_vertices = [naive_outputs(network, v) for r in list_regions(atlas) for v in r.vertices]
    for output, found in enumerate(output_ranges(atlas)):
        for sign, end, point in ((-1, found.low, found.low_at), (1, found.high, found.high_at)):
            # An output that passes its values at all the vertices is unbounded.
            level = sign * max(sign * values[output] for values in at_vertices)
            forms = [[*maps[output][:-1], maps[output][-1] - level] for _, maps in expected]
            is_passed = any(
                feasible([*walls, [sign * a for a in form]], len(box))
                for (walls, _), form in zip(expected, forms, strict=True)
            )
            assert is_passed == (point is None) == (end == sign * inf)
            if point is not None:
                assert is_inside(point, box)
                assert naive_outputs(network, point)[output] == end == level


@settings(max_examples=60)
@given(problems(), methods)
def test_lipschitz_constants_are_the_largest_norms_of_the_slopes(problem, method):
    network, box = problem
    atlas = atlas_of(network, box, method)
    slopes = [
        np.array([form[:-1] for form in maps], dtype=object)
        for _, maps in activation_regions(network, box).values()
    ]
    for norm, axis in (("1", 0), ("inf", 1)):
        found = lipschitz(atlas, norm)
        assert found.low == found.high == max(abs(m).sum(axis=axis).max() for m in slopes)

    def is_bound(number, matrix):
        """With one or two outputs, whether number^2 - M M' has no negative eigenvalue."""
        gap = number**2 * np.eye(len(matrix), dtype=object) - matrix @ matrix.T
        return min(gap.diagonal()) >= 0 and gap[0, 0] * gap[-1, -1] >= gap[0, -1] ** 2

    found = lipschitz(atlas, "2")
    assert found.high - found.low <= found.high / 2**100
    assert all(is_bound(found.high, matrix) for matrix in slopes)
    if found.low:
        assert not all(is_bound(found.low * (1 - Fraction(1, 2**200)), m) for m in slopes)


def test_a_lipschitz_constant_is_an_exact_number():
    shear = to_graph(layered([[1, 0, 0], [0, 1, 0]], output=[[1, 1], [0, 1]]))
    found = graphs.lipschitz_constant(shear)
    assert sympy.simplify(found.value**2 - sympy.GoldenRatio.rewrite(sympy.sqrt) ** 2) == 0
    assert min(found.point) > 0
    assert graphs.lipschitz_constant(shear, output=0).value == sympy.sqrt(2)
    assert graphs.lipschitz_constant(shear, [(0, 1), (-1, 0)]).value == 1
    assert graphs.lipschitz_constant(shear, norm=inf).value == 2


@pytest.mark.parametrize("size", [3, 8, 30])
def test_measures_of_larger_networks_are_the_extremes_over_all_regions(size):
    network = layered(*random_layers(size, [size, 4, 3], 9), output=[[1, -2, 3], [2, 1, -1]] * 2)
    graph = to_graph(network)
    regions = graphs.regions(graph, (-1, 1))
    norms = [np.linalg.norm(np.array(region.slopes, dtype=float), 2) for region in regions]
    assert float(graphs.lipschitz_constant(graph, (-1, 1))) == pytest.approx(max(norms))
    for output, found in enumerate(graphs.output_range(graph, (-1, 1))[:2]):
        for sign, end in ((1, found.low), (-1, found.high)):
            least = min(least_by_highs(region, output, sign) for region in regions)
            assert float(sign * end) == pytest.approx(least)


def least_by_highs(region, output, sign):
    rows, form = np.array(region.polytope, float), sign * np.array(region.affine_map[output], float)
    return linprog(form[:-1], -rows[:, :-1], rows[:, -1], bounds=(None, None)).fun + form[-1]


@given(problems(outputs=(1, 3), most_inputs=2), methods)
def test_the_classes_and_the_pieces_of_their_boundary(problem, method):
    network, box = problem
    parts = []  # the class and the inequalities of each
    for walls, maps in activation_regions(network, box).values():
        maps = [[Fraction(0)] * (len(box) + 1), *maps] if len(maps) == 1 else maps
        for number, own in enumerate(maps):
            leads = [[a - b for a, b in zip(own, other, strict=True)] for other in maps]
            leads = leads[:number] + [lead for lead in leads[number:] if any(lead)]
            if feasible([*walls, *leads], len(box)):
                parts.append((number, [*walls, *leads]))
    with METHODS[method]():
        found = Decisions(network, Domain.box(len(box), box), Budget())
    assert found.classes == sorted({number for number, _ in parts})
    expected = [
        (min(a, b), max(a, b))
        for (a, first), (b, second) in combinations(parts, 2)
        if a != b and share_facet(first, second, len(box))
    ]
    assert [piece.classes for piece in found.boundary()] == sorted(expected)
    for piece in found.boundary():
        assert len(piece.vertices) + len(piece.rays) >= len(free_axes(box))
        for vertex in piece.vertices:
            scores = naive_outputs(network, vertex)
            scores = [0, *scores] if len(scores) == 1 else scores
            assert [scores[number] for number in piece.classes] == [max(scores)] * 2


def test_the_boundary_of_a_diamond():
    axes = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1]]
    pieces = graphs.decision_boundary(to_graph(layered(axes, output=[1, 1, 1, 1, -1])))
    sides = {frozenset([(x, 0), (0, y)]) for x, y in product((1, -1), repeat=2)}
    assert {frozenset(piece.vertices) for piece in pieces} == sides
    assert {(piece.classes, piece.rays) for piece in pieces} == {((0, 1), ())}


def test_a_pickled_region_keeps_its_measures():
    regions = graphs.regions(to_graph(layered([[1, 1, "-1/2"]])), (0, 1))
    copies = pickle.loads(pickle.dumps(regions))
    assert [(r.volume, r.linear_region) for r in copies] == [(mpq(1, 8), 0), (mpq(7, 8), 1)]


def test_a_measure_that_runs_out_of_time_says_so():
    graph = to_graph(layered(*random_layers(0, [5, 200], 99)))
    with pytest.raises(TimeoutError):
        graphs.output_range(graph, (-1, 1), timeout=0.05)


def test_vertices_past_the_limit_are_refused():
    (region,) = graphs.regions(to_graph(layered([[1] * 11 + [1]])), (0, 1))
    with pytest.raises(graphs.InputError, match="limit is 10"):
        _ = region.volume
