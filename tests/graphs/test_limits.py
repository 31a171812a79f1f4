import json
import subprocess
import sys

import pytest

from graphs import InputError, PiecewiseLinear
from graphs.formats.layered import from_layered
from graphs.functions.evaluate import evaluate, output_function
from graphs.limits import MAX_FILE_BYTES, MAX_NEURONS

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
from graphs.errors import InputError
from graphs.formats.files import read_architecture
try:
    read_architecture(sys.argv[1])
except InputError as error:
    print(error)
"""


def refusal(argument):
    """The message for this input, from a process with 512 MB and 5 s of CPU."""
    command = [sys.executable, "-c", CAPPED, str(argument)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def with_weight(text):
    return f'{{"layers": [], "output": {{"weights": [{text}]}}}}'


def tents(layers):
    hidden = [[[1], [1]]] + [[[2, -4], [2, -4]]] * (layers - 1)
    entries = [{"weights": weights, "biases": [0, "-1/2"]} for weights in hidden]
    return from_layered({"layers": entries, "output": {"weights": [2, -4]}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("residual:1,layers=1000000000", "past the limit"),
        ("feedforward:100000,layers=100000", "too many neurons"),
        ("dense:100000", "too many edges"),
        ("residual:1,layers=90000,inputs=90000", "too many neurons"),
        ("feedforward:9**9**9", "whole number"),
        ("feedforward:" + "9" * 10_000, "too many digits"),
    ],
    ids=lambda value: value[:40],
)
def test_huge_architectures_are_refused(text, message):
    assert message in refusal(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_weight('"1e999999999"'), "exponent"),
        (with_weight("1e-999999999"), "exponent"),
        (with_weight("9" * 10**6), "too many digits"),
        (with_weight("[" * 10**6), "nested too deeply"),
        (with_weight("1," * MAX_NEURONS + "1"), "too many neurons"),
        (json.dumps({"nodes": [{}] * (MAX_NEURONS + 1), "edges": []}), "too many neurons"),
        ('{"edges": [], "nodes": [{"id": ' + "[" * 99 + "]" * 99 + "}]}", "levels of nesting"),
    ],
    ids=range(7),
)
def test_huge_content_is_refused(content, message, tmp_path):
    (tmp_path / "net.json").write_text(content)
    text = refusal(tmp_path / "net.json")
    assert message in text
    assert len(text) < 400


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "net.json").open("wb") as file:
        file.truncate(100 * MAX_FILE_BYTES)
    assert "too many bytes" in refusal(tmp_path / "net.json")


def test_astronomically_many_pieces_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr("graphs.functions.evaluate.MAX_PIECES", 1000)
    assert output_function(tents(8), (0, 1)).pieces == 256
    with pytest.raises(InputError, match="too many pieces"):
        output_function(tents(200))


def test_a_composition_is_refused_before_it_is_built():
    saw = PiecewiseLinear.through((place / 4096, place % 2) for place in range(4097))
    with pytest.raises(InputError, match="too many pieces"):
        saw.compose(saw)


def test_numbers_that_grow_stop_at_the_limit():
    layers = [{"weights": [["1e1000"]]}] * 1000
    network = from_layered({"layers": layers, "output": {"weights": [1]}})
    for run in (lambda: output_function(network), lambda: evaluate(network, [1])):
        with pytest.raises(InputError, match="too many bits"):
            run()


def test_a_sum_with_unlike_denominators_stops_at_the_limit():
    biases = [f"1/{10**500 + place}" for place in range(2000)]
    layer = {"weights": [[1]] * len(biases), "biases": biases}
    network = from_layered({"layers": [layer], "output": {"weights": [1] * len(biases)}})
    with pytest.raises(InputError, match="too many bits"):
        output_function(network)
