"""Forgeries for the rules on one function: agreement, bends, and conflict and probes at points."""

import json

import pytest
from certificates import accepts
from forging import STORED, changed

from graphs.formats.nodelink import to_node_link
from theorems.language.piecewise import formula_network
from theorems.language.reading import formula


def net(text, inputs=2):
    return to_node_link(formula_network(formula(text), inputs))


def stored(name):
    return json.loads((STORED / "version-2" / f"{name}.json").read_bytes())


def denial(text, architecture, where="True", **proof):
    statement = {"kind": "cannot-compute", "architecture": architecture, "where": where}
    statement["network"] = net(text)
    proof = proof if "points" in proof else {"network": net(text), **proof}
    header = {"format": "depthsep-certificate", "version": 2}
    return header | {"statement": statement, "proof": {"rule": "bends", **proof}}


PLAIN, NORM, THREE = "feedforward:w,inputs=2", "abs(x1) + abs(x2)", "max(0, x1, x2)"
AXIS = {"wall": [0, 1, 0], "points": [[1, 0], [-1, 0]]}


def test_the_honest_proofs_are_accepted():
    assert accepts(denial(THREE, PLAIN, **AXIS))
    assert accepts(denial(NORM, PLAIN, "w <= 3", least=4))
    assert accepts(denial("relu(x1)", f"{PLAIN},activation=abs"))


FALSE = {
    "an even bend": denial(NORM, PLAIN, **AXIS),
    "a second wall at a point": denial(NORM, PLAIN, wall=[1, -1, 0], points=[[0, 0], [1, 1]]),
    "a point off the wall": denial(NORM, PLAIN, wall=[0, 1, 0], points=[[1, 0], [1, 1]]),
    "no wall": denial(NORM, PLAIN, wall=[0, 0, 0], points=[[1, 0], [1, 1]]),
    "a short wall": denial(NORM, PLAIN, wall=[1, 0], points=[[0], [0]]),
    "two layers": denial(THREE, "feedforward:w,w,inputs=2", **AXIS),
    "any depth": denial(THREE, "feedforward:w,layers=k,inputs=2", **AXIS),
    "links": denial(THREE, "linked:w,inputs=2", **AXIS),
    "dense": denial(THREE, "dense:w,inputs=2", **AXIS),
    "rank three": denial(THREE, f"{PLAIN},activation=maxout,rank=3", **AXIS),
    "any rank": denial(THREE, f"{PLAIN},activation=maxout,rank=r", **AXIS),
    "the least width itself": denial(NORM, PLAIN, "w <= 4", least=4),
    "three to spare": denial(NORM, PLAIN, "w <= 4", least=5),
    "every width": denial(NORM, PLAIN),
    "a way to face": denial("relu(x1) - x1", PLAIN, "w <= 1", least=2),
    "a shared hyperplane": denial("abs(x1)", PLAIN, "w <= 2", least=3),
    "one hyperplane twice": denial("relu(x1) + relu(2*x1)", PLAIN, "w <= 1", least=2),
    "a free slope": denial(NORM, "residual:w,inputs=2", "w <= 3", least=4),
    "maxout's slope": denial(NORM, f"{PLAIN},activation=maxout", "w <= 3", least=4),
    "abs": denial(NORM, f"{PLAIN},activation=abs"),
    "leaky": denial("max(x1, 3*x1)", f"{PLAIN},activation=leaky,slope=3", "w <= 1", least=2),
    "two kinks": denial("max(0, min(x1, 1))", f"{PLAIN},activation=hardtanh", "w <= 1", least=2),
    "hinges of hinges": denial("relu(relu(x1) + relu(-x1) - 1)", PLAIN, "w <= 2", least=3),
    "another function": denial("relu(x1)", PLAIN, "w <= 3", least=4, network=net(NORM)),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_denial_is_refused(name):
    assert not accepts(FALSE[name])


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("agreement.box", {"statement.box.1": [None, "3/2"]}),
        ("agreement.box", {"statement.box.0": [None, 2]}),
        ("agreement.box", {"statement.box": [[1, 2]]}),
        ("agreement.box", {"statement.networks.1": net("x1", 3)}),
        ("agreement.box", {"proof": {"rule": "evaluate", "points": [[1, 0]]}}),
        ("agreement.widths", {"statement.where": "w >= 2"}),
        ("agreement.widths", {"statement.where": "w >= 2", "proof.within": "feedforward:2"}),
        ("agreement.widths", {"statement.architecture": "feedforward:w,1,inputs=2"}),
        ("agreement.widths", {"statement.network": net("max(x1, x2, -1000)")}),
        ("agreement.widths", {"statement.given": "weights >= 0"}),
        ("agreement.widths", {"statement.kind": "cannot-compute"}),
        ("agreement.denial", {"statement.of.where": "w >= 2"}),
        ("agreement.denial", {"statement.of.kind": "computes"}),
        ("agreement.denial", {"statement.of.network": net(THREE)}),
        ("evaluate.different", {"proof.points": [[1, 0]]}),
        ("evaluate.different", {"statement.of.box": [[9, None], [None, 9]]}),
        ("bends.uneven", {"statement.kind": "computes"}),
        ("bends.least", {"statement.of.architecture": "feedforward:4,inputs=2"}),
        (
            "bends.least",
            {"statement.of.architecture": "feedforward:4,inputs=2", "proof.lemma.at.w": 4},
        ),
        ("bends.least", {"statement.of.network": net("relu(x1)")}),
        ("bends.least", {"statement.of.kind": "cannot-compute"}),
        ("conflict.maps", {"statement.of.network": net("relu(x1)")}),
        ("conflict.maps", {"statement.of.architecture": "feedforward:3,2,inputs=2"}),
        ("probes.points", {"statement.of.architecture": "linked:2,inputs=2"}),
        ("probes.points", {"statement.of.network": net("relu(x1 + 1/7)")}),
        ("probes.points", {"statement.of.architecture": "feedforward:w,1,inputs=2"}),
    ],
)
def test_a_forgery_is_refused(name, changes):
    assert accepts(stored(name))
    assert not accepts(changed(stored(name), changes))
