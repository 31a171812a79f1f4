import contextlib
import json
import re
from fractions import Fraction
from pathlib import Path

import networkx as nx
import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from places import STORED
from random_networks import networks

from graphs import InputError, count_pieces, load, parameters, save
from graphs.architecture import Architecture
from graphs.disk import parse_json, write_atomically
from graphs.formats.files import read_architecture, read_network
from graphs.formats.layered import from_layered
from graphs.formats.nodelink import from_node_link, to_node_link
from graphs.functions.evaluate import evaluate, output_function
from graphs.rationals import parse_domain, rational

LAYERED = (STORED / "layered-v1.json").read_text()
NODE_LINK = (STORED / "node-link-v1.json").read_text()


@pytest.fixture
def read(tmp_path):
    def from_content(content):
        path = tmp_path / "net.json"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_network(path)

    return from_content


@pytest.mark.parametrize("name", ["layered-v1.json", "node-link-v1.json"])
def test_stored_networks_open(name):
    function = output_function(read_network(STORED / name))
    assert function.breakpoints == (-1, 0, 1)
    assert function(0) == mpq(11, 10)


def test_stored_architecture_opens():
    assert len(read_architecture(STORED / "architecture-v1.json").free_parameters()) == 6


def test_networkx_reads_what_is_saved_and_back(tmp_path, read):
    save(load(STORED / "layered-v1.json"), tmp_path / "saved.json")
    graph = nx.node_link_graph(json.loads((tmp_path / "saved.json").read_text()), edges="edges")
    assert graph.graph["version"] == 1
    assert count_pieces(graph) == 4
    assert read(json.dumps(nx.node_link_data(graph, edges="links"))) == read(LAYERED)


@given(networks(inputs=2, outputs=2), st.randoms(use_true_random=False))
def test_node_link_round_trip_in_any_order(network, chance):
    data = to_node_link(network)
    assert from_node_link(data) == network
    hidden = data["nodes"][2:-2]
    for entries in (hidden, data["edges"]):
        chance.shuffle(entries)
    data["nodes"] = [*data["nodes"][-2:], *hidden, *data["nodes"][:2]]
    for node in data["nodes"]:
        del node["layer"]
    assert evaluate(from_node_link(data), [2, -3]) == evaluate(network, [2, -3])


@pytest.mark.parametrize("text", ["linked:4,3,chain=3", "residual:2,1,inputs=2", "dense:3,2"])
def test_absent_values_are_free_and_absent_layers_are_found(text, tmp_path):
    original = read_architecture(text)
    data = to_node_link(original)
    for node in data["nodes"]:
        del node["layer"]
    (tmp_path / "shape.json").write_text(json.dumps(data))
    assert to_node_link(read_architecture(tmp_path / "shape.json")) == to_node_link(original)
    assert len(parameters(load(tmp_path / "shape.json"))) == len(original.free_parameters())


def test_layered_form_with_several_outputs(read):
    network = read('{"layers": [], "output": {"weights": [[1, 2], [3, 4]], "bias": [0, 1e-1]}}')
    assert evaluate(network, [1, 1]) == [3, mpq(71, 10)]


@pytest.mark.parametrize("text", [LAYERED, NODE_LINK], ids=["layered", "node-link"])
def test_files_as_people_save_them(text, read):
    for content in (
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\n", "\r\n\r\n"),
    ):
        assert read(content) == read(text)
    assert read(re.sub(r'": ([0-9])([,}])', r'": \1.0\2', text)) == read(text)
    capitals = re.sub('"[a-z]', lambda start: start[0].upper(), text)
    assert output_function(read(capitals)) == output_function(read(text))


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (LAYERED, "[[2], [1]]", "[[2], [1, 3]]", "layer 1: row 2 of the weights has length 2"),
        (LAYERED, "[[2], [1]]", "[[2], [NaN]]", "entry 1 of row 2 of the weights: 'NaN' is not"),
        (LAYERED, "[[2], [1]]", "[2, 1]", "row 1 of the weights must be a list"),
        (LAYERED, "[0, 1]", "[0]", "layer 1: the number of biases is 1"),
        (LAYERED, "[0, 1]", "[0, true]", "entry 2 of the biases: True is not"),
        (LAYERED, '"1/4"', '"1/0"', "output: entry 1 .* divides by zero"),
        (LAYERED, '"1/4"', '"0,25"', "'0,25' is not a finite number"),
        (LAYERED, '"chain": 2', '"activation": "tanh"', "the key 'activation'"),
        (LAYERED, '"chain": 2', '"chain": 2, "chain": 1', "'chain' twice"),
        (LAYERED, '"chain": 2', '"chain": 2,', "line 1, column 6.: not valid JSON"),
        (LAYERED, "0.1}}", "0.1", "cut short"),
        (LAYERED, LAYERED, "", "empty"),
        (NODE_LINK, '"version": 1', '"version": 2', "format version 2.*upgrade"),
        (NODE_LINK, '"directed": true', '"directed": false', "undirected"),
        (NODE_LINK, '"id": "h1_2"', '"id": "h1_1"', "id 'h1_1' is used twice"),
        (NODE_LINK, '"id": "h1_2"', '"id": "other"', "there is no node 'h1_2'"),
        (NODE_LINK, '"x", "target": "h1_1"', '"h1_2", "target": "h1_1"', "cycle: 'h1_1' -> 'h1_2'"),
        (NODE_LINK, '"x", "target": "h1_1"', '"x", "target": "h1_2"', "'h1_2': it is listed twice"),
        (NODE_LINK, '"x", "target": "h1_1"', '"h1_1", "target": "x"', "cannot end at an input"),
        (NODE_LINK, ', "weight": "2"', "", "edge 'x' -> 'h1_1': it has no weight"),
        (NODE_LINK, '"weight": "2"', '"weight": {"parameter": "a"}', r"free parameters \(a\)"),
        (NODE_LINK, '"bias": "1"', '"biases": "1"', "node 'h1_2'.*'biases'"),
        (NODE_LINK, '"kind": "output"', '"kind": "tanh"', "node 'y': its kind is 'tanh'"),
        (NODE_LINK, '"layer": 2', '"layer": 0', "back to layer 0"),
    ],
    ids=lambda value: value[:20],
)
def test_one_message_with_the_place(text, old, new, message, read):
    assert old in text
    with pytest.raises(InputError, match=f"net.json: .*{message}"):
        read(text.replace(old, new))


def test_an_interrupted_write_loses_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_atomically(tmp_path / "kept", "old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "kept", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


DIGITS = ["", "0", "7", "010", "125"]
NUMBER_PARTS = [["", "+", "-"], DIGITS, ["", ".", "/"], DIGITS, ["", "e", "e2", "E-03", "e+10"]]


@settings(max_examples=300)
@given(st.tuples(*map(st.sampled_from, NUMBER_PARTS)).map("".join))
def test_numbers_are_read_as_fraction_reads_them(text):
    try:
        expected = Fraction(text)
    except (ValueError, ZeroDivisionError):
        with pytest.raises(InputError):
            rational(text)
    else:
        assert rational(text) == expected


WORDS = ["linked:", "dense:", "layers=", "chain=", "inputs=", "all", "inf", *'0123,,/:.-e k²٣[{"']


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join) | st.text(max_size=9))
def test_fuzzed_text_is_read_or_refused(text):
    for parse in (rational, parse_domain, lambda text: parse_json(text.encode())):
        with contextlib.suppress(InputError):
            parse(text)
    with contextlib.suppress(InputError):
        architecture = Architecture.parse(text)
        assert Architecture.parse(str(architecture)) == architecture


junk = st.recursive(
    st.sampled_from([None, True, 0, -1, 2, "", "x", "y", "h1_1", "relu", "input", "1/3", "all"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("parameter"), inner),
    max_leaves=3,
)


def slots(data):
    """Every container and key in a JSON value."""
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from slots(data[key])


@pytest.mark.parametrize(("text", "parse"), [(LAYERED, from_layered), (NODE_LINK, from_node_link)])
@settings(max_examples=300)
@given(data=st.data())
def test_fuzzed_documents_are_read_or_refused(text, parse, data):
    document = json.loads(text)
    for _ in range(data.draw(st.integers(1, 2))):
        options = list(slots(document))
        container, key = options[data.draw(st.integers(0, len(options) - 1))]
        container[key] = data.draw(junk)
        if container[key] is None:
            del container[key]
    try:
        network = parse(document)
    except InputError:
        return
    assert from_node_link(to_node_link(network)) == network
