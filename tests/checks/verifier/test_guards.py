"""Each check of the verifier refuses something, and every lemma and network is checked."""

import pytest
from certificates import accepts
from forging import (
    RELU,
    STORED,
    changed,
    refused_analysis,
    refused_comparisons,
    refused_counts,
    refused_input,
    stored,
    witness,
)

from checks.verifier import Solver, Unsettled, certificate, verify

TOPICS = refused_analysis, refused_comparisons, refused_counts, refused_input
FORGERIES = [
    pytest.param(data, id=f"{rule}: {name}")
    for topic in TOPICS
    for rule, table in topic.FORGERIES.items()
    for name, data in table.items()
]


@pytest.mark.parametrize("data", [data for topic in TOPICS for data in topic.HONEST])
def test_what_the_forgeries_start_from_is_accepted(data):
    assert accepts(data)


@pytest.mark.parametrize("data", FORGERIES)
def test_a_forgery_is_refused(data):
    assert not accepts(data)


@pytest.mark.parametrize(
    ("name", "limit", "needed"),
    [
        ("witness.attains", "exact.polyline.MAX_PIECES", 7),
        ("witness.attains", "kernel.wiring.MAX_EDGES", 8),
        ("probes.line", "rules.functions.probes.MAX_PATTERNS", 4),
        ("sweep", "rules.functions.layers.MAX_GROUP", 2),
        ("link-pairs.when", "rules.functions.layers.MAX_GROUP", 2),
    ],
)
def test_a_limit_on_size_is_kept(monkeypatch, name, limit, needed):
    monkeypatch.setattr(f"checks.verifier.{limit}", needed)
    assert accepts(stored(name))
    monkeypatch.setattr(f"checks.verifier.{limit}", needed - 1)
    assert not accepts(stored(name))


def test_no_answer_from_the_solver_is_no_verdict(monkeypatch):
    monkeypatch.setattr(Solver, "ask", lambda *_, **__: "unknown")
    with pytest.raises(Unsettled):
        verify(stored("probes.line"))
    with pytest.raises(Unsettled):
        verify(certificate(refused_input.holds("k * k >= k")))


def places(value, path=""):
    """Each object within a certificate, with its dotted path."""
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(part, dict):
            yield f"{path}{key}", part
        if isinstance(part, dict | list):
            yield from places(part, f"{path}{key}.")


def everywhere(wanted):
    """One stored certificate for each rule and path at which such an object stands."""
    found = {}
    for name in sorted((path.stem for path in STORED.glob("*.json")), reverse=True):
        data = stored(name)
        for path, part in places(data):
            if wanted(data, path, part) and path.count(".") <= 2:
                found[name.partition(".")[0], path] = pytest.param(data, path, id=f"{name} {path}")
    return list(found.values())


def is_lemma(data, _, part):
    """The translation of ``means`` drops its lemma, since the rule ``forms`` needs none."""
    return "statement" in part and data["proof"]["rule"] != "means"


@pytest.mark.parametrize(("data", "path"), everywhere(is_lemma))
def test_each_lemma_is_checked(data, path):
    assert not accepts(changed(data, {f"{path}.proof.rule": "obvious"}))


@pytest.mark.parametrize(("data", "path"), everywhere(lambda _, path, __: path == "statement.of"))
def test_a_claim_within_a_statement_has_no_unknown_key(data, path):
    assert not accepts(changed(data, {f"{path}.unless": "k == 1"}))


def is_member(data, path, part):
    given = path.startswith("statement") and data["proof"]["rule"] != "recount"
    return path.endswith(".network") and not given


@pytest.mark.parametrize(("data", "path"), everywhere(is_member))
def test_each_network_is_held_against_its_architecture(data, path):
    nodes = [*dict(places(data))[path]["nodes"], {"id": "spare", "kind": "relu"}]
    assert not accepts(changed(data, {f"{path}.nodes": nodes}))


def test_a_neuron_cannot_become_linear():
    network = changed(RELU, {"network.nodes.1.kind": "linear"})
    assert not accepts(witness("sloped", network, 1))


UPPER = "forms.graph forms.named layer-forms.plain layer-forms.residual layer-forms.chains neuron"
UPPER += (
    " layer-forms.inputs live-pieces.linked live-pieces.one-wide product.blocks case-tree.plain"
)
LOWER = "witness.attains witness.crossings recount.builds orbit chain periodic.crossings sweep"
LOWER += " periodic.sloped product.residual product.head product.sawtooth"


@pytest.mark.parametrize("name", [*UPPER.split(), *LOWER.split()])
def test_a_proof_shows_no_piece_more_than_it_counts(name):
    pieces, step = stored(name)["statement"]["pieces"], -1 if name in UPPER.split() else 1
    assert not accepts(stored(name, pieces=f"({pieces}) + {step}"))
