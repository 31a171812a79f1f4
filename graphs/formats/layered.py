"""The layered JSON form, which is for typing by hand."""

from typing import Any

from gmpy2 import mpq

from graphs.architecture import chain_length, input_nodes, numbered, with_link
from graphs.errors import InputError, located
from graphs.formats.fields import as_list, as_object, check_version, refuse_unknown
from graphs.limits import check_size
from graphs.network import Network, Node
from graphs.rationals import ZERO, rational

VERSION = 1


def from_layered(data: object) -> Network:
    """Read ``{"layers": [{"weights", "biases", "chain"}, ...], "output": {"weights", "bias"}}``."""
    document = as_object(data, "a network")
    check_version(document, VERSION)
    if "output" not in document:
        raise InputError('"output" is missing')
    entries = [*as_list(document.get("layers"), '"layers"'), document["output"]]
    check_size(len(entries), 0)
    nodes: list[Node] = []
    before: tuple[int, ...] = ()
    edges = 0
    for layer, entry in enumerate(entries, 1):
        is_output = layer == len(entries)
        with located("output" if is_output else f"layer {layer}"):
            fields = as_object(entry, "it")
            rows = _rows(fields, is_output)
            edges += sum(map(len, rows))
            check_size((len(nodes) or len(rows[0])) + len(rows), edges)
            if not nodes:
                nodes, before = input_nodes(len(rows[0])), tuple(range(len(rows[0])))
            _add_layer(nodes, layer, before, rows, fields, is_output)
            before = tuple(range(len(nodes) - len(rows), len(nodes)))
    return Network(tuple(nodes))


def _rows(fields: dict[str, Any], is_output: bool) -> list[list[Any]]:
    known = ("weights", "biases", "bias", "name", "comment")
    refuse_unknown(fields, known if is_output else ("chain", *known), "it")
    rows = as_list(fields.get("weights"), '"weights"')
    if is_output and rows and not isinstance(rows[0], list):
        rows = [rows]
    if not rows or not rows[0]:
        raise InputError('"weights" needs a row of numbers for each neuron, as in [[2], [1]]')
    return [as_list(row, f"row {place} of the weights") for place, row in enumerate(rows, 1)]


def _add_layer(
    nodes: list[Node],
    layer: int,
    before: tuple[int, ...],
    rows: list[list[Any]],
    fields: dict[str, Any],
    is_output: bool,
) -> None:
    biases = _biases(fields, len(rows))
    chain = chain_length(fields.get("chain", 1), len(rows))
    outputs = numbered("y", len(rows))
    for place, (row, bias) in enumerate(zip(rows, biases, strict=True)):
        what = f"row {place + 1} of the weights"
        if len(row) != len(before):
            raise InputError(
                f"{what} has length {len(row)}, but the layer before has size {len(before)} "
                "(weights are [out][in])"
            )
        node = Node(f"h{layer}_{place + 1}", "relu", layer, bias, before, _numbers(row, what))
        if is_output:
            node = node._replace(id=outputs[place], kind="output")
        nodes.append(with_link(node, len(nodes) - 1) if place % chain else node)


def _biases(fields: dict[str, Any], count: int) -> tuple[mpq, ...]:
    if "bias" in fields and "biases" in fields:
        raise InputError('it has both "bias" and "biases"')
    given = fields.get("biases", fields.get("bias", [ZERO] * count))
    biases = given if isinstance(given, list) else [given]
    if len(biases) != count:
        raise InputError(f"the number of biases is {len(biases)}, but the weights need {count}")
    return _numbers(biases, "the biases")


def _numbers(entries: list[Any], what: str) -> tuple[mpq, ...]:
    numbers: list[mpq] = []
    try:
        for entry in entries:
            numbers.append(rational(entry))
    except InputError as error:
        raise InputError(f"entry {len(numbers) + 1} of {what}: {error}") from None
    return tuple(numbers)
