"""For each rule that Lean knows: it checks a true certificate, and no false neighbour."""

import copy
import json

import pytest
from places import ROOT

from checks.lean.checking import check_in_lean
from checks.lean.exporting import Exporter
from checks.lean.expressions import Unsupported
from checks.lean.running import has_lean
from checks.verifier import read_certificate, verify


def stored(name):
    return json.loads((ROOT / "tests" / "stored" / "certificates" / f"{name}.json").read_text())


def certificate(statement, proof):
    return {"format": "depthsep-certificate", "version": 2, "statement": statement, "proof": proof}


def two_neurons(count, pieces, second):
    """relu(x1) + second * relu(x2), with a point in each quadrant."""
    nodes = [{"id": name, "kind": "input", "layer": 0} for name in ("x1", "x2")]
    nodes += [{"id": name, "kind": "relu", "layer": 1, "bias": "0"} for name in ("h1_1", "h1_2")]
    nodes += [{"id": "y", "kind": "output", "layer": 2, "bias": "0"}]
    edges = [("x1", "h1_1", 1), ("x2", "h1_2", 1), ("h1_1", "y", 1), ("h1_2", "y", second)]
    network = {
        "directed": True,
        "multigraph": False,
        "graph": {"format": "depthsep-network", "version": 1},
        "nodes": nodes,
        "edges": [{"source": a, "target": b, "weight": str(w)} for a, b, w in edges],
    }
    statement = {"kind": "attains", "architecture": "feedforward:2,inputs=2"}
    points = [[a, b] for a in ("1", "-1") for b in ("1", "-1")]
    proof = {"rule": "evaluate", "network": network, "points": points}
    return certificate(statement | {"count": count, "pieces": pieces}, proof)


ZASLAVSKY = certificate(
    {
        "kind": "at-most",
        "architecture": "feedforward:m,inputs=n",
        "pieces": "binomial_sum(m, n)",
        "where": "m >= 1 and n >= 1",
    },
    {"rule": "forms"},
)
SEVEN = certificate(
    {"kind": "at-most", "architecture": "feedforward:2,2", "pieces": 7},
    {"rule": "case-tree", "tree": {"cases": {"u": {"cases": {"+d": {"crossings": 2}}}, "d": {}}}},
)
HALVING = certificate(
    {
        "kind": "recurrence",
        "start": {"t": "x"},
        "step": {"t": "relu(t) / 2"},
        "holds": "t <= x",
        "where": "x >= 0",
        "reals": ["x"],
        "width": 1,
    },
    {"rule": "recurrence", "invariant": "0 <= t <= x", "neurons": ["t"], "mixes": {"t": "n1 / 2"}},
)
WIDER = certificate(
    {"kind": "includes", "architecture": "feedforward:2", "into": "feedforward:3"},
    {"rule": "specialise", "cases": [{}]},
)


def by_forms(architecture, pieces, sharp):
    statement = {"kind": "at-most", "architecture": architecture, "pieces": pieces}
    return certificate(statement, {"rule": "forms", "sharp": sharp}), "pieces", pieces - 1


# A true certificate, a key of its statement, and a value that makes the statement false.
PAIRS = {
    "zaslavsky": (ZASLAVSKY, "pieces", "m + 1"),
    "seven": (SEVEN, "pieces", 6),
    "activation regions": (two_neurons("activation", 4, second=0), "pieces", 5),
    "linear regions": (two_neurons("linear", 4, second=1), "pieces", 5),
    "linked pair": (stored("link-pairs.when"), "when", "a1 * a2 != 0"),
    "stream": (stored("version-2/substitution.stream"), "into", "feedforward:1"),
    "tally": (stored("tally.relu"), "holds", "f_breaks <= g_breaks"),
    "recurrence": (HALVING, "holds", "t >= x"),
    "integral": (stored("integral.ray"), "holds", "I == x"),
    "chains": by_forms("linked:3,activation=abs", 5, sharp=False),
    "one relu": by_forms("feedforward:3,1", 7, sharp=True),
    "one leaky": by_forms("feedforward:1,1,activation=leaky", 3, sharp=True),
    "one hardtanh": by_forms("feedforward:1,1,activation=hardtanh", 3, sharp=True),
    "padding": (WIDER, "into", "feedforward:1"),
    "stretches": (stored("version-2/stretches.below"), "error", "1"),
    "unroll": (stored("version-2/unroll.iterates"), "error", "-1"),
}


def changed(original, key, value):
    found = copy.deepcopy(original)
    found["statement"][key] = value
    return found


@pytest.mark.skipif(not has_lean(), reason="Lean is not installed")
def test_lean_checks_each_rule_and_no_false_neighbour(tmp_path):
    batch = {tmp_path / f"true {name}": true for name, (true, _, _) in PAIRS.items()}
    batch |= {tmp_path / f"false {name}": changed(*pair) for name, pair in PAIRS.items()}
    batch[tmp_path / "false idle neuron"] = two_neurons("linear", 4, second=0)
    results = check_in_lean(batch, tmp_path, seconds=600, jobs=1)
    assert [result.reason for result in results[: len(PAIRS)]] == [""] * len(PAIRS)
    assert "checked" not in {result.outcome for result in results[len(PAIRS) :]}


def exported(data):
    return Exporter().theorem("claim", read_certificate(data)).statement


@pytest.mark.parametrize(
    ("count", "predicate"), [("activation", "RegionsAttained"), ("linear", "LinearRegionsAttained")]
)
def test_the_two_kinds_of_region_are_stated_apart(count, predicate):
    data = two_neurons(count, 4, second=1)
    verify(data)
    assert predicate in exported(data).split()


@pytest.mark.parametrize("other", ["linked:2,2", "feedforward:2,3", "feedforward:2,2,2"])
def test_seven_pieces_are_offered_for_one_architecture_alone(other):
    with pytest.raises(Unsupported, match="case-tree"):
        exported(changed(SEVEN, "architecture", other))
