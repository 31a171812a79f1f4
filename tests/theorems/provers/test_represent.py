"""The command, the function and the kinds of claim that ask what can represent what."""

import copy
import json
import time
from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import naive_outputs, networks

from checks.audit.verdicts import judge
from checks.verifier import Invalid, certificate, verify
from graphs import as_function, intra_linked
from graphs.assign import assign
from graphs.convert import to_graph
from graphs.formats.files import read_architecture, write_network
from graphs.formats.layered import from_layered
from graphs.formats.nodelink import from_node_link, to_node_link
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE
from graphs.network import Free, Network
from theorems import Includes, Represents, Universal, represent
from theorems.provers.representation.answer import decide
from theorems.provers.representation.probing import Prober
from theorems.provers.representation.question import Question
from theorems.sources.links.function_spaces import LEMMA_9

UNIT = (mpq(0), mpq(1))


def layer(*neurons, chain=1):
    """Each neuron is a slope, a bias and an output weight."""
    slopes, biases, weights = zip(*neurons, strict=True)
    hidden = {"weights": [[slope] for slope in slopes], "biases": list(biases), "chain": chain}
    return from_layered({"layers": [hidden], "output": {"weights": list(weights), "bias": 0}})


def tents(count):
    later = [{"weights": [[2, -4], [2, -4]], "biases": [0, "-1/2"]}] * (count - 1)
    first = {"weights": [[1], [1]], "biases": [0, "-1/2"]}
    return from_layered({"layers": [first, *later], "output": {"weights": [2, -4], "bias": 0}})


def sawtooth(laps):
    return layer((1, 0, 1), *((1, -j, 2 * (-1) ** j) for j in range(1, laps)))


SAME_FACING = layer((1, 0, 2), (3, -2, 5))
OVERLAPPING = layer((1, 0, 1), (-1, 1, 2))
HAT = layer((2, 0, 0), (1, 1, 1), chain=2)
IDENTITY = layer((1, 0, 1), (-1, 0, -1))
MIXED = layer(*((3 - 2 * (j % 3), j * j - 9, (-2) ** (j % 4)) for j in range(9)))


@pytest.mark.parametrize(
    ("network", "architecture", "on", "result"),
    [
        (SAME_FACING, "linked:2", LINE, "found"),
        (layer((1, -1, 2), (-3, -2, 5)), "linked:2", LINE, "found"),
        (layer((1, 0, 1), (-1, 1, 1)), "linked:2", LINE, "found"),
        (OVERLAPPING, "linked:2", LINE, "impossible"),
        (OVERLAPPING, "linked:2", (mpq(1, 2), None), "found"),
        (OVERLAPPING, "linked:3", LINE, "found"),
        (HAT, "feedforward:2", LINE, "impossible"),
        (HAT, "feedforward:3", LINE, "found"),
        (HAT, "feedforward:2,1", LINE, "found"),
        (HAT, "dense:2", LINE, "found"),
        (HAT, "residual:1,layers=3", LINE, "found"),
        (HAT, "feedforward:1,layers=3", LINE, "impossible"),
        (layer((1, 0, 1), (-1, 1, 3), chain=2), "feedforward:2", LINE, "impossible"),
        (IDENTITY, "feedforward:1", LINE, "impossible"),
        (IDENTITY, "feedforward:1", UNIT, "found"),
        (layer((0, 1, 1)), "linked:1,1", LINE, "found"),
        (tents(2), "feedforward:2,2", LINE, "found"),
        (tents(3), "feedforward:2,2", UNIT, "impossible"),
        (tents(7), "linked:2,layers=9", LINE, "found"),
        (tents(5), "feedforward:33", LINE, "found"),
        (sawtooth(4), "feedforward:2,2", LINE, "found"),
        (sawtooth(6), "feedforward:2,2", LINE, "impossible"),
        (sawtooth(16), "feedforward:2,layers=4", (mpq(0), mpq(16)), "found"),
        (MIXED, "feedforward:2,layers=10", LINE, "found"),
        (MIXED, "feedforward:4,layers=4", LINE, "found"),
        (MIXED, "linked:10,chain=all", LINE, "found"),
    ],
)
def test_everyday_questions_are_settled_with_a_certificate(network, architecture, on, result):
    outcome = decide(Question.read(network, architecture, on), 60)
    assert outcome.result == result
    kind = verify(certificate(outcome.theorem)).statement["kind"]
    assert kind == ("computes" if result == "found" else "not")


@given(networks(max_hidden=5))
def test_any_function_is_found_in_a_deep_pair_and_in_a_wide_layer(network):
    pieces = output_function(network).pieces
    for architecture in (f"feedforward:2,layers={pieces}", f"linked:{pieces + 1}"):
        found = decide(Question.read(network, architecture, LINE), 60).network
        for x in (Fraction(-(10**6)), Fraction(-1, 3), Fraction(2, 7), Fraction(10**6)):
            assert naive_outputs(found, [x]) == naive_outputs(network, [x])


@given(networks(max_hidden=5))
def test_a_network_is_found_in_its_own_graph(network):
    def freed(index, node):
        weights = tuple(Free(f"w{index}_{at}") for at in node.sources)
        return (
            node if node.kind == "input" else node._replace(bias=Free(f"b{index}"), weights=weights)
        )

    template = Network(tuple(freed(*entry) for entry in enumerate(network.nodes)))
    outcome = decide(Question(network, template, to_node_link(template)), 60)
    assert verify(certificate(outcome.theorem)).statement["kind"] == "computes"


@settings(max_examples=25)
@given(
    st.sampled_from(["linked:2", "dense:2", "feedforward:2,1", "residual:1,layers=2"]),
    st.lists(st.integers(-3, 3), min_size=12, max_size=12),
    st.sampled_from([LINE, UNIT, (None, mpq(0)), (mpq(-1), None)]),
)
def test_twin_a_member_passes_the_probes_of_both_encodings(architecture, values, on):
    template = read_architecture(architecture)
    network = assign(
        template, dict(zip(template.free_parameters(), map(mpq, values), strict=False))
    )
    prober = Prober(template, output_function(network, on))
    prober.work(0.5)
    assert prober.proof is None
    probes = [[None if x is None else str(x), side] for x, side in prober.probes]
    statement = {"kind": "not", "of": Question.read(network, architecture, on).statement()}
    proof = {"rule": "probes", "probes": probes, "hints": {"random_seed": 1}}
    with pytest.raises(Invalid, match="has a solution"):
        verify(certificate({"statement": statement, "proof": proof}))


@pytest.mark.parametrize(
    ("network", "architecture", "change"),
    [
        (SAME_FACING, "linked:2", {"architecture": "feedforward:2"}),
        (SAME_FACING, "linked:2", {"network": to_node_link(OVERLAPPING)}),
        (OVERLAPPING, "linked:2", {"architecture": "feedforward:2"}),
        (OVERLAPPING, "linked:2", {"network": to_node_link(SAME_FACING)}),
        (OVERLAPPING, "linked:2", {"on": ["1/2", None]}),
        (OVERLAPPING, "linked:2", {"on": ["1", "1"]}),
        (HAT, "feedforward:2", {"architecture": "feedforward:3"}),
        (HAT, "feedforward:2", {"on": ["-1", "1"]}),
        (HAT, "feedforward:2", {"network": to_node_link(SAME_FACING)}),
    ],
)
def test_a_proof_does_not_show_a_neighbouring_statement(network, architecture, change):
    theorem = decide(Question.read(network, architecture, LINE), 60).theorem
    theorem["statement"].get("of", theorem["statement"]).update(change)
    with pytest.raises(Invalid):
        verify(certificate(theorem))


def test_equality_on_an_interval_is_not_equality_on_the_line():
    theorem = decide(Question.read(IDENTITY, "feedforward:1", UNIT), 60).theorem
    del theorem["statement"]["on"]
    with pytest.raises(Invalid, match="do not show"):
        verify(certificate(theorem))


@pytest.fixture
def saved(tmp_path):
    def save(network, name="net.json"):
        write_network(network, tmp_path / name)
        return tmp_path / name

    return save


def test_the_command_writes_certificates_for_both_answers(depthsep, saved, tmp_path):
    out = tmp_path / "out"
    yes = depthsep("represent", saved(SAME_FACING), "--in", "linked:2", "--out", out, "--json")
    assert (yes.status, yes.json["result"]) == (0, "found")
    assert output_function(from_node_link(yes.json["network"])) == output_function(SAME_FACING)
    no = depthsep("represent", saved(OVERLAPPING), "--in", "linked:2", "--out", out)
    assert (no.status, no.out.split(":")[0]) == (1, "impossible")
    checked = depthsep("verify", out, "--json")
    assert (checked.status, len(checked.json["valid"])) == (0, 2)


def test_the_architecture_may_be_a_file_with_shared_parameters(depthsep, saved, tmp_path):
    data = to_node_link(read_architecture("feedforward:2"))
    for edge in data["edges"]:
        if edge["target"] == "y":
            edge["weight"] = {"parameter": "c"}
    (shape := tmp_path / "shape.json").write_text(json.dumps(data))
    assert depthsep("represent", saved(SAME_FACING), "--in", shape).status == 0
    assert depthsep("represent", saved(tents(1)), "--in", shape).status == 1


def test_a_question_beyond_reach_is_unknown(depthsep, saved):
    started = time.monotonic()
    run = depthsep("represent", saved(MIXED), "--in", "dense:3,3", "--timeout", "0.3", "--json")
    assert (run.status, run.json["result"], run.json["certificates"]) == (3, "unknown", [])
    assert time.monotonic() - started < 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--in", "linked:2,inputs=2"], "2 inputs"),
        (["--in", "linked:w"], "a number is needed"),
        (["--in", "linked:2", "--on", "1:1"], "positive length"),
        (["--in", "linked:2", "--timeout", "0"], "positive number"),
        (["--in", "feedforward:5000"], "too many"),
    ],
)
def test_bad_input_gets_one_message(depthsep, saved, arguments, message):
    run = depthsep("represent", saved(HAT), *arguments)
    assert run.status == 2
    assert message in " ".join(run.err.split())


def test_the_function_takes_and_returns_graphs():
    answer = represent(to_graph(SAME_FACING), intra_linked([2]), on=(-1, 2))
    assert as_function(answer.network).restrict(-1, 2) == output_function(SAME_FACING, (-1, 2))
    assert verify(answer.certificate).statement["on"] == ["-1", "2"]


THREE_HINGES = layer((1, 1, 1), (1, 0, -2), (1, -1, 1))


@pytest.mark.parametrize(
    ("claim", "statement", "construction"),
    [
        (Represents("a", HAT, "feedforward:3"), "proved", "not-given"),
        (Represents("a", HAT, "feedforward:3", construction=THREE_HINGES), "proved", "as-printed"),
        (Represents("a", HAT, "feedforward:3", construction=sawtooth(3)), "proved", "repaired"),
        (Represents("a", HAT, "feedforward:2", construction=HAT), "refuted", "fails"),
        (Includes("a", "feedforward:2", "linked:2"), "refuted", "not-given"),
        (Includes("a", "linked:w", "feedforward:w"), "refuted", "not-given"),
        (
            Includes("a", "feedforward:w", "linked:w", "w >= 3 and w % 2 == 1"),
            "proved",
            "not-given",
        ),
        (Includes("a", "linked:w,chain=3", "feedforward:w", repeat=3), "proved", "not-given"),
        (Includes("a", "linked:w,chain=3", "feedforward:w", repeat=2), "undecided", "not-given"),
        (Universal("a", "feedforward:3,layers=2*n", "n + 1", line=True), "proved", "not-given"),
        (Universal("a", "feedforward:2,layers=n", "n + 5"), "refuted", "not-given"),
        (LEMMA_9, "proved", "as-printed"),
    ],
)
def test_verdicts_of_claims(claim, statement, construction):
    finding = judge(claim, {})
    assert (finding.statement, finding.construction) == (statement, construction)


@pytest.mark.parametrize(
    "change",
    [
        {"when": "a1 * a2 > 0"},
        {"repeat": 2},
        {"where": "w >= 3"},
        {"into": "linked:w+1"},
        {"architecture": "feedforward:w-1"},
    ],
)
def test_a_counterexample_refutes_no_other_inclusion(change):
    claim = Includes("a", "feedforward:w", "linked:w", "w == 2")
    forged = copy.deepcopy(judge(claim, {}).certificate)
    assert verify(forged).statement["kind"] == "not"
    forged["statement"]["of"] |= change
    with pytest.raises(Invalid):
        verify(forged)
