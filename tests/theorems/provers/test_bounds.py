from itertools import product
from math import comb, prod

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from graphs import intra_linked
from graphs.architecture import Architecture
from graphs.network import Network, Node
from theorems import bound
from theorems.provers.bounds import piece_bound, region_bound, region_bounds

WIDTHS = st.lists(st.integers(1, 6), min_size=1, max_size=4)


def build(kind, widths, options=""):
    return Architecture.parse(f"{kind}:{','.join(map(str, widths))}{options}").network()


@given(WIDTHS)
def test_feedforward_gives_theorem_4(widths):
    assert piece_bound(build("feedforward", widths)) == prod(w + 1 for w in widths)


@given(WIDTHS, st.integers(2, 4))
def test_chains_give_theorems_6_and_15(groups, chain):
    widths = [chain * count for count in groups]
    expected = prod((chain + 1) * w // 2 + 1 for w in widths)
    assert piece_bound(build("linked", widths, f",chain={chain}")) == expected


@given(WIDTHS)
def test_neuron_j_of_a_dense_layer_has_two_to_the_j_minus_one_forms(widths):
    expected = prod(1 + sum(2 ** (j - 1) for j in range(1, w + 1)) for w in widths)
    assert piece_bound(build("dense", widths)) == expected


@given(st.integers(1, 4), st.integers(1, 5))
def test_residual_blocks_multiply(width, layers):
    assert piece_bound(build("residual", [width] * layers)) == (width + 1) ** layers


@given(WIDTHS, st.integers(2, 4))
def test_forms_give_theorems_7_and_8(pairs, n):
    widths = [2 * count for count in pairs]
    plain = region_bounds(build("feedforward", widths, f",inputs={n}"))
    linked = region_bounds(build("linked", widths, f",inputs={n}"))
    assert plain["forms"] == prod(sum(comb(w, j) for j in range(n + 1)) for w in widths)
    assert linked["forms"] == prod(sum(comb(3 * w // 2, j) for j in range(n + 1)) for w in widths)
    assert linked.keys() <= {"forms", "ranks"}


@given(WIDTHS, st.integers(2, 7))
def test_montufar_and_serra_match_their_defining_sums(widths, n):
    bounds = region_bounds(build("feedforward", widths, f",inputs={n}"))
    assert bounds["montufar"] == prod(
        sum(comb(w, j) for j in range(min(n, *widths[: i + 1]) + 1)) for i, w in enumerate(widths)
    )
    assert bounds["serra"] == sum(
        prod(map(comb, widths, off))
        for off in product(*(range(w + 1) for w in widths))
        if all(j <= min([n, *(widths[k] - off[k] for k in range(i))]) for i, j in enumerate(off))
    )


def test_skips_void_the_feedforward_bounds():
    assert region_bound(build("residual", [1, 1, 1], ",inputs=2")) == (8, "forms")


def test_layer_labels_cannot_hide_depth():
    nodes = build("feedforward", [2, 2, 2]).nodes
    flattened = Network(tuple(node._replace(layer=0) for node in nodes))
    assert piece_bound(flattened) >= 8  # three folds of the line


def test_an_edge_of_weight_zero_is_no_link():
    nodes = build("linked", [2]).nodes
    cut = [Node(*n[:5], tuple(mpq(0) if w == -1 else w for w in n.weights)) for n in nodes]
    assert piece_bound(Network(tuple(cut))) == 3


def test_the_command_names_the_best_method(depthsep):
    result = depthsep("bound", "feedforward:2,2,2,inputs=2", "--json").json
    assert (result["bound"], result["method"], result["bounds"]["montufar"]) == (30, "serra", 64)
    assert "30 regions, by Serra" in depthsep("bound", "feedforward:2,2,2,inputs=2").out


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_bound_of_thousands_of_digits_prints(depthsep, flags):
    run = depthsep("bound", "feedforward:9,layers=4400", *flags)
    assert run.status == 0
    assert "1" + "0" * 4400 in run.out


def test_the_public_bound_takes_text_or_a_graph():
    assert bound("linked:4,4") == bound(intra_linked([4, 4])) == 49
    assert bound("feedforward:2,2,2,inputs=2") == 30
