"""The kernel against the engine in graphs, and what ``verify`` prints."""

from fractions import Fraction

import pytest
from forging import RELU, STORED, by, count, denial, forms, graph, layer, sawtooth, stored, witness
from hypothesis import given
from random_networks import networks

from checks.verifier import Invalid, certificate, verify
from checks.verifier.exact.network import output
from checks.verifier.kernel.meaning import Examples, truth
from checks.verifier.kernel.wiring import template
from checks.verifier.reading.networks import read_family, read_network
from checks.verifier.reading.statements import read_statement
from checks.verifier.rules.pieces.forms import graph_bound
from checks.verifier.sentences import sentence
from graphs.architecture import KINDS, Architecture
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import output_function
from theorems.provers.bounds import piece_bound


@given(networks(inputs=1, outputs=1))
def test_the_verifier_and_the_engine_count_alike(net):
    function = output(read_network(to_node_link(net)))
    assert list(function.breaks) == list(output_function(net).breakpoints)


def fixed_parts(net):
    return [
        (node.id, node.kind, {at: isinstance(w, str) or w for at, w in node.incoming.items()})
        for node in net
    ]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("activation", ["relu", "leaky", "abs", "hardtanh", "maxout,rank=3"])
def test_the_verifier_builds_the_same_architectures(kind, activation):
    text = f"{kind}:3,2,inputs=2,activation={activation}"
    ours = read_network(graph(text), free=True)
    assert fixed_parts(template(read_family(text)[0])) == fixed_parts(ours)


@pytest.mark.parametrize("text", ["linked:5,3,chain=3/2", "dense:3,2", "residual:2,1"])
def test_the_bound_on_a_graph_is_the_provers(text):
    bound = graph_bound(template(read_family(text)[0]))
    assert bound == piece_bound(Architecture.parse(text).network())


@pytest.mark.parametrize(
    ("block", "laps"),
    [
        (sawtooth(4), 4),
        (layer((1, 1, 1), (1, -1, -2)), 0),
        (layer((1, 1, 1), (2, -3, -1), (1, -2, 2), bias=-1), 1),
    ],
)
def test_the_sawtooth_is_measured_exactly(block, laps):
    assert output(read_network(block["network"])).laps() == laps


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (count("at-most", "feedforward:w", "w"), False),
        (count("at-most", "feedforward:w", "w + 1"), None),
        (count("at-most", "feedforward:w", "w", where="w >= 3"), None),
        (count("at-most", "feedforward:2", 2, given="weights >= 0"), None),
        (count("at-most", "feedforward:2", 2, on=[0, 5]), None),
        (count("attains", "feedforward:2", 3), True),
        (count("attains", "feedforward:2", 4), None),
        (denial(count("at-most", "feedforward:w", "w")), True),
        ({"kind": "ill-posed", "of": count("at-most", "feedforward:w/4", "w")}, True),
    ],
)
def test_examples_decide_only_what_they_show(statement, expected):
    examples = Examples([{"w": Fraction(2)}], [read_network(sawtooth(2)["network"])])
    assert truth(read_statement(statement), examples) is expected


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        (
            count("at-most", "feedforward:w,layers=k", "(w + 1)**k"),
            ["for all whole numbers k, w with w >= 1 and k >= 1, no feedforward"],
        ),
        (count("sloped", "feedforward:2", 2), ["at least 2 pieces in a row"]),
        (count("sawtooth", "feedforward:2", 2), ["max(x, -1) left of 0", "at least 2 unit steps"]),
        (denial(count("at-most", "feedforward:w", "w")), ["for some whole numbers w", "false"]),
        (count("at-most", graph("feedforward:1"), 2), ["[1] = relu(?1*[0] + ?2)"]),
        (count("attains", "linked:2", 2, given="f(0) == 1", on=[0, 1]), ["f(0)", "from 0 to 1"]),
        (count("at-most", "dense:2,inputs=2", 4, count="linear"), ["2 inputs", "linear regions"]),
    ],
)
def test_a_sentence_has_its_quantifiers_and_implied_conditions(statement, words):
    said = sentence(read_statement(statement))
    assert [each for each in words if each not in said] == []


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("where", "any number of inputs"),
        ("where", "True\nvalid: another line"),
        ("pieces", "2 # or 1"),
        ("note", "text that no rule reads"),
    ],
)
def test_text_that_no_rule_reads_is_refused(key, text):
    for honest in (forms("feedforward:1", 2), witness("attains", RELU, 2)):
        with pytest.raises(Invalid):
            verify(certificate(honest | {"statement": honest["statement"] | {key: text}}))


def test_a_rule_refuses_what_it_does_not_list():
    conditioned = stored("chain", given="weights >= 0")
    with pytest.raises(Invalid, match="the rule chain does not accept given"):
        verify(conditioned)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (by("forms", {"architecture": "feedforward:1", "pieces": 2}), "lacks the key 'kind'"),
        (forms("feedforward:1", 7.0), "text or a whole number, not 7.0"),
        (by("forms", count("at-most", "feedforward:1", 2), ration=1), "unknown keys"),
    ],
)
def test_a_slip_of_the_hand_is_named(data, message):
    with pytest.raises(Invalid, match=message):
        verify(certificate(data))


def test_a_time_limit_may_be_infinite(depthsep):
    run = depthsep("verify", STORED / "probes.line.json", "--timeout", "inf", "--jobs", 1)
    assert run.status == 0
