"""Run an ONNX graph on exact affine forms."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

from graphs.disk import read_bytes
from graphs.errors import InputError
from graphs.formats.onnx_io.arithmetic import ARITHMETIC_OPERATORS
from graphs.formats.onnx_io.call import Call
from graphs.formats.onnx_io.inputs import input_shapes
from graphs.formats.onnx_io.selection import needed_nodes, operator_name, output_names
from graphs.formats.onnx_io.shapes import SHAPE_OPERATORS
from graphs.formats.onnx_io.tensors import attribute_value, stored_tensor
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.layers import report_rounding
from graphs.formats.tracing.tracer import Tracer
from graphs.network import Network

OPERATORS = SHAPE_OPERATORS | ARITHMETIC_OPERATORS

# What numpy and onnx raise when shapes, axes, types or stored bytes do not fit together.
_MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, onnx.checker.ValidationError)


def read_onnx(
    path: str | Path, *, logits: bool = False, shapes: Sequence[Sequence[int]] = ()
) -> Network:
    """The network in an ONNX file. With ``logits``, stop before a last Sigmoid or Softmax."""
    path = Path(path)
    with _place(str(path)), np.errstate(all="ignore"):
        try:
            model = onnx.load_model_from_string(read_bytes(path))
        except DecodeError:
            raise InputError("not an ONNX model, or cut short") from None
        return _trace(model, path.absolute().parent.resolve(), logits, shapes)


@contextmanager
def _place(name: str) -> Iterator[None]:
    try:
        yield
    except _MALFORMED as error:
        raise InputError(f"{name}: {error}") from None


def _node_place(node: onnx.NodeProto) -> str:
    return f"{operator_name(node)} node {node.name or next(iter(node.output), '')!r}"


def _opset(model: onnx.ModelProto) -> int:
    versions = [entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")]
    if not model.HasField("graph") or (not model.opset_import and model.ir_version >= 3):
        raise InputError("not an ONNX model, or cut short")
    if max(versions, default=1) > onnx.defs.onnx_opset_version():
        raise InputError(f"opset {max(versions)} is newer than the onnx package knows; upgrade it")
    return int(max(versions, default=1))


def _trace(
    model: onnx.ModelProto, folder: Path, logits: bool, shapes: Sequence[Sequence[int]]
) -> Network:
    opset, graph = _opset(model), model.graph
    outputs = output_names(graph, logits)
    nodes = needed_nodes(graph, outputs)
    for node in nodes:
        if operator_name(node) not in OPERATORS:
            raise InputError(
                f"{_node_place(node)}: this operator is not supported; "
                "only affine and ReLU-like operators can be analysed"
            )
    tracer = Tracer()
    used = {name for node in nodes for name in node.input}.union(outputs)
    values = _sources(tracer, graph, used, folder)
    for name, shape in input_shapes(graph, shapes).items():
        values[name] = tracer.inputs(shape)
    for node in nodes:
        with _place(_node_place(node)):
            results = _run(tracer, node, values, opset, folder)
        values.update(zip(node.output, results, strict=False))
    network = tracer.network([_value(values, name) for name in outputs])
    report_rounding(tracer)
    return network


def _run(
    tracer: Tracer, node: onnx.NodeProto, values: dict[str, Tensor], opset: int, folder: Path
) -> list[Tensor]:
    operands = [_value(values, name) if name else None for name in node.input]
    for name in filter(None, node.input):
        tracer.reserve(values[name].shape)
    attributes = {entry.name: attribute_value(tracer, entry, folder) for entry in node.attribute}
    call = Call(tracer, opset, operands, attributes, len(list(filter(None, node.output))))
    result = OPERATORS[operator_name(node)](call)
    return result if isinstance(result, list) else [result]


def _sources(
    tracer: Tracer, graph: onnx.GraphProto, used: set[str], folder: Path
) -> dict[str, Tensor]:
    """The initializers that are used, and the inputs that are not initializers."""
    if graph.sparse_initializer:
        raise InputError("sparse initializers are not supported")
    values = {}
    for tensor in graph.initializer:
        if tensor.name in used:
            with _place(f"initializer {tensor.name!r}"):
                values[tensor.name] = stored_tensor(tracer, tensor, folder)
    return values


def _value(values: dict[str, Tensor], name: str) -> Tensor:
    if name not in values:
        raise InputError(f"{name!r} is used before anything defines it (a cycle, or a lost node)")
    return values[name]
