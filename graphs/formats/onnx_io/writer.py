"""Write a network as an ONNX model, without rounding wherever floats allow."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from gmpy2 import mpq
from onnx import NodeProto, TensorProto, helper, numpy_helper

from graphs.assign import require_concrete
from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor, tensor_of
from graphs.limits import MAX_EDGES, check_limit
from graphs.network import Network
from graphs.rationals import ZERO

_OPSET = 14
_IR_VERSION = 7


def write_onnx(network: Network) -> bytes:
    """A model from ``input`` of shape (batch, inputs) to ``output`` of shape (batch, outputs)."""
    require_concrete(network)
    dtype = _float_type([v for node in network.nodes for v in (*node.weights, node.bias)])
    graph = _Graph(dtype)
    inputs, outputs = network.indices("input"), network.indices("output")
    graph.place(inputs, "input")
    for number, stage in enumerate(_stages(network), 1):
        graph.place(stage, _write_stage(graph, network, stage, f"stage{number}"))
    value, columns = graph.joined(outputs, "outputs")
    if columns != outputs:
        order = np.array([columns.index(index) for index in outputs], np.int64)
        value = graph.add("Gather", [value, graph.store(order, "order")], "ordered", axis=1)
    graph.add("Identity", [value], "output")
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    proto = helper.make_graph(
        graph.nodes,
        "network",
        [helper.make_tensor_value_info("input", element, ["batch", len(inputs)])],
        [helper.make_tensor_value_info("output", element, ["batch", len(outputs)])],
        graph.initializers,
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(
        proto, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="depthsep"
    )
    return bytes(model.SerializeToString())


class _Graph:
    """The ONNX nodes so far, and which of their values holds each node of the network."""

    def __init__(self, dtype: type) -> None:
        self.dtype = dtype
        self.nodes: list[NodeProto] = []
        self.initializers: list[TensorProto] = []
        self._members: dict[str, list[int]] = {}
        self._home: dict[int, str] = {}
        self.entries = 0

    def place(self, members: list[int], value: str) -> None:
        self._members[value] = members
        self._home.update(dict.fromkeys(members, value))

    def add(self, operator: str, operands: list[str], result: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, operands, [result], result, **attributes))
        return result

    def store(self, array: Tensor, name: str) -> str:
        self.initializers.append(numpy_helper.from_array(array, name))
        return name

    def joined(self, wanted: Iterable[int], name: str) -> tuple[str, list[int]]:
        """A value that holds these nodes among others, and the node in each of its columns."""
        values = list(dict.fromkeys(self._home[index] for index in sorted(wanted))) or ["input"]
        columns = [index for value in values for index in self._members[value]]
        return values[0] if len(values) == 1 else self.add("Concat", values, name, axis=1), columns

    def numbers(self, values: Tensor, name: str) -> str:
        """Store rationals as floats, or as a quotient of floats where only that is exact."""
        pairs = [_quotient(value, self.dtype) or (float(value), 1) for value in values.flat]
        above, below = np.array(pairs, self.dtype).T.reshape(2, *values.shape)
        if (below == 1).all():
            return self.store(above, name)
        parts = [self.store(above, f"{name}.numerator"), self.store(below, f"{name}.denominator")]
        return self.add("Div", parts, name)


def _stages(network: Network) -> list[list[int]]:
    """Groups of nodes of one layer and kind, each of which reads only earlier groups."""
    nodes = network.nodes
    depth: list[int] = []
    stages: dict[tuple[int, int, str], list[int]] = {}
    for index, node in enumerate(nodes):
        beside = (depth[source] for source in node.sources if nodes[source].layer == node.layer)
        depth.append(1 + max(beside, default=0))
        if node.kind != "input":
            stages.setdefault((node.layer, depth[index], node.kind), []).append(index)
    return [stages[key] for key in sorted(stages)]


def _write_stage(graph: _Graph, network: Network, stage: list[int], name: str) -> str:
    nodes = [network.nodes[index] for index in stage]
    value, columns = graph.joined({s for node in nodes for s in node.sources}, f"{name}.input")
    graph.entries += len(nodes) * len(columns)
    check_limit(graph.entries, MAX_EDGES, "matrix entries")
    rows = (dict(zip(node.sources, node.weights, strict=True)) for node in nodes)
    matrix = tensor_of((row.get(c, ZERO) for row in rows for c in columns), (len(nodes), -1))
    weights = graph.numbers(matrix, f"{name}.weight")
    biases = graph.numbers(tensor_of((node.bias for node in nodes), (-1,)), f"{name}.bias")
    value = graph.add("Gemm", [value, weights, biases], f"{name}.affine", transB=1)
    return graph.add("Relu", [value], name) if nodes[0].kind == "relu" else value


def _fits(value: mpq, dtype: type) -> bool:
    with np.errstate(over="ignore"):
        return bool(abs(value) < 2**1023 and float(dtype(float(value))) == value)


def _quotient(value: mpq, dtype: type) -> tuple[float, float] | None:
    """Two floats of this type whose quotient is exactly the value, if there are such."""
    if _fits(value, dtype):
        return float(value), 1
    if _fits(value.numerator, dtype) and _fits(value.denominator, dtype):
        return float(value.numerator), float(value.denominator)
    return None


def _float_type(values: list[mpq]) -> type:
    """float32 if it holds every weight, else float64, with a note if even that rounds."""
    if all(_quotient(value, np.float32) for value in values):
        return np.float32
    rounded = [value for value in values if not _quotient(value, np.float64)]
    if any(not 2.0**-1022 <= abs(value) < 2**1023 for value in rounded):
        raise InputError("a weight is outside the range of float64; save as .json instead")
    if rounded:
        logging.getLogger("graphs").warning(
            "note: %d weight(s) were rounded to float64, so the ONNX model is a slightly different "
            "network and may have other pieces. Save as .json to keep them exact.",
            len(rounded),
        )
    return np.float64
