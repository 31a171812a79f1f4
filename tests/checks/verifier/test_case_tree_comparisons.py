"""The bit sets of comparisons, against plain sets of pairs."""

from itertools import product

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from checks.verifier.rules.pieces.case_tree.comparisons import Grid

POINTS = st.sets(st.integers(0, 7), min_size=1)
PAIRS = st.sets(st.tuples(st.integers(-1, 8), st.integers(-1, 8)), max_size=25)


def listed(grid, order):
    def bits(half):
        return {divmod(bit, grid.width) for bit in range(half.bit_length()) if half >> bit & 1}

    assert bits(order.reverse) == {(q, p) for p, q in bits(order.pairs)}
    return bits(order.pairs)


@given(POINTS, POINTS, POINTS)
def test_between_is_the_product(points, highs, lows):
    grid, highs, lows = Grid(points), highs & points, lows & points
    assert listed(grid, grid.between(highs, lows)) == set(product(highs, lows))


@given(POINTS, PAIRS)
def test_chaining_is_the_transitive_closure(points, pairs):
    grid = Grid(points)
    closure = nx.transitive_closure(nx.DiGraph(pairs & set(product(points, repeat=2))))
    assert listed(grid, grid.chained(grid.each(pairs))) == set(closure.edges)


@given(POINTS, PAIRS, st.sampled_from([1, -1]))
def test_moving_shifts_both_points(points, pairs, step):
    grid = Grid(points)
    pairs = {(p, q) for p, q in pairs if {p, q, p + step, q + step} <= points}
    moved = grid.moved(grid.each(pairs), step)
    assert listed(grid, moved) == {(p + step, q + step) for p, q in pairs}
