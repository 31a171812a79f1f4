"""Things that look alike to Python or to a solver, and mean something else to a statement."""

import pytest
from forging import denial, forms

from checks.verifier import Invalid, certificate, verify


def check(statement, **proof):
    verify(certificate({"statement": statement, "proof": proof}))


@pytest.mark.parametrize("word", ["True", "False"])
def test_a_truth_value_is_no_letter_of_an_integral(word):
    """A solver reads ``True == 5`` as false, and a false hypothesis shows anything."""
    area = {"kind": "integral", "of": "1", "over": ["x", 2, 3], "holds": "I == 1"}
    check(area, rule="integral", polynomials=[[1]])
    with pytest.raises(Invalid):
        check(denial(area), rule="integral", polynomials=[[1]], values={word: 5})
    with pytest.raises(Invalid, match="not shown"):
        check(area | {"over": [word, 2, 3], "holds": "I == 7"}, rule="integral", polynomials=[[7]])


def test_a_fraction_of_a_piece_asks_for_no_more():
    """One residual block computes every function of 2 pieces, and none of 3."""
    claim = {"kind": "universal", "architecture": "residual:1"}
    proof = {"rule": "counterexample", "values": {}, "lemma": forms("residual:1", 2)}
    check(denial(claim | {"pieces": 3}), **proof)
    with pytest.raises(Invalid, match="not shown"):
        check(denial(claim | {"pieces": "5/2"}), **proof)
    with pytest.raises(Invalid, match="domain is one of"):
        check(denial(claim | {"pieces": 3, "domain": "plane"}), **proof)


def test_an_integral_to_infinity_starts_at_a_number():
    area = {"kind": "integral", "of": "0", "over": ["x", "1/c", None], "holds": "I == 0"}
    check(area | {"where": "c != 0"}, rule="integral", polynomials=[])
    with pytest.raises(Invalid, match="not shown"):
        check(area, rule="integral", polynomials=[])


def fed_by(source, weights=({},) * 5, bias=None):
    """The neuron h reads the linear node 1, or the ReLU ``true``. In Python the two are equal."""
    kinds = [("x", "input"), (1, "linear"), (True, "relu"), ("h", "relu"), ("y", "output")]
    nodes = [{"id": name, "kind": kind, "layer": int(name != "x")} for name, kind in kinds]
    nodes[3] |= bias or {}
    ends = [("x", 1), ("x", True), (source, "h"), ("x", "h"), ("h", "y")]
    edges = [{"source": s, "target": t, **w} for (s, t), w in zip(ends, weights, strict=True)]
    return {"nodes": nodes, "edges": edges}


def test_a_bound_is_about_the_graph_that_its_ids_describe():
    network = fed_by(True, [{"weight": w} for w in (0, 2, -1, 1, 1)], {"bias": 1})
    computes = {"kind": "computes", "architecture": fed_by(True), "network": network}
    attains = {"kind": "attains", "architecture": fed_by(True), "pieces": 4}
    check(computes, rule="same-function", network=network)
    check(attains, rule="witness", network=network)
    with pytest.raises(Invalid, match="not the other architecture"):
        check(denial(computes), rule="too-many-pieces", bound=forms(fed_by(1), 3))
    with pytest.raises(Invalid, match="not the other architecture"):
        check(denial(attains), rule="counterexample", lemma=forms(fed_by(1), 3))


def test_a_product_within_a_product_is_not_taken_for_1():
    claim = {"kind": "at-most", "architecture": "feedforward:w_i,layers=k", "where": "w_i <= 9"}
    proof = {"rule": "layer-forms", "neuron": "1", "group": "j"}
    check(claim | {"pieces": "prod(w_i + 1)"}, **proof)
    with pytest.raises(Invalid, match="not a formula"):
        check(claim | {"pieces": "2 - prod(prod(10))"}, **proof)


@pytest.mark.parametrize("name", ["x y", "\N{FULLWIDTH LATIN SMALL LETTER X}"])
def test_a_misspelt_real_letter_does_not_stay_whole(name):
    claim = {"kind": "arithmetic", "holds": "x * x >= x"}
    check(claim, rule="arithmetic")
    with pytest.raises(Invalid, match="reals must be plain letters"):
        check(claim | {"reals": [name]}, rule="arithmetic")
