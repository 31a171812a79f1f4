"""Run an ONNX graph on exact affine forms."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
from gmpy2 import mpq
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

from graphs.disk import read_bytes
from graphs.errors import InputError
from graphs.formats.onnx_io.call import Value
from graphs.formats.onnx_io.inputs import ADVICE, doubtful_batch, input_shapes, input_types
from graphs.formats.onnx_io.running import OPERATORS, node_place, place, run_node
from graphs.formats.onnx_io.selection import needed_nodes, operator_name, output_names
from graphs.formats.onnx_io.tensors import stored_tensor
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.conditions import as_number
from graphs.formats.tracing.layers import report_rounding
from graphs.formats.tracing.tracer import Tracer
from graphs.functions.evaluate import evaluate
from graphs.network import Network


def read_onnx(
    path: str | Path, *, logits: bool = False, shapes: Sequence[Sequence[int]] = ()
) -> Network:
    """The network in an ONNX file. With ``logits``, stop before a last Sigmoid or Softmax.

    ``shapes`` has the shape of each input tensor, if the file leaves more than the batch open.
    """
    path = Path(path)
    with place(str(path)), np.errstate(all="ignore"):
        model = _Model(_parsed(read_bytes(path)), path.absolute().parent.resolve(), logits)
        tracer = Tracer()
        network = model.trace(tracer, input_shapes(model.graph, shapes))
        axis = None if shapes else doubtful_batch(model.graph)
        if axis is not None and _mixes_samples(model, network):
            raise InputError(f"{axis} has no size, and is not a batch; {ADVICE}")
    report_rounding(tracer)
    return network


def _parsed(content: bytes) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError:
        raise InputError("not an ONNX model, or cut short") from None
    if not model.HasField("graph") or (not model.opset_import and model.ir_version >= 3):
        raise InputError("not an ONNX model, or cut short")
    try:
        return onnx.inliner.inline_local_functions(model) if model.functions else model
    except RuntimeError as error:
        raise InputError(f"its local functions cannot be expanded: {error}") from None


class _Model:
    """The part of a model that its outputs need, once each operator in it is known."""

    def __init__(self, model: onnx.ModelProto, folder: Path, logits: bool) -> None:
        self.graph, self._folder = model.graph, folder
        standard = (entry for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
        self._opset = max((entry.version for entry in standard), default=1)
        if self._opset > onnx.defs.onnx_opset_version():
            raise InputError(f"opset {self._opset} is newer than the onnx package; upgrade that")
        if self.graph.sparse_initializer:
            raise InputError("sparse initializers are not supported")
        self._outputs = output_names(self.graph, logits)
        self._nodes = needed_nodes(self.graph, self._outputs)
        self._used = {name for node in self._nodes for name in node.input if name}
        self._used.update(self._outputs)
        for node in self._nodes:
            if operator_name(node) not in OPERATORS:
                raise InputError(
                    f"{node_place(node)}: this operator is not supported; "
                    "only continuous piecewise-linear operators can be analysed"
                )

    def trace(self, tracer: Tracer, shapes: dict[str, list[int]]) -> Network:
        """The network on inputs of these shapes."""
        values = {}
        for tensor in self.graph.initializer:
            if tensor.name in self._used:
                with place(f"initializer {tensor.name!r}"):
                    values[tensor.name] = Value.stored(stored_tensor(tracer, tensor, self._folder))
        for name, dtype in input_types(self.graph).items():
            values[name] = Value(tracer.inputs(shapes[name]), dtype)
        for node in self._nodes:
            with place(node_place(node)):
                operands = [_value(values, name) if name else None for name in node.input]
                results = run_node(tracer, node, operands, self._opset, self._folder)
                if self._used.intersection(node.output[len(results) :]):
                    raise InputError("the model uses its indices or mask, which are not continuous")
            values.update(zip(node.output, results, strict=False))
        return tracer.network([as_number(_value(values, name).exact) for name in self._outputs])


def _value(values: dict[str, Value], name: str) -> Value:
    if name not in values:
        raise InputError(f"{name!r} is used before anything defines it (a cycle, or a lost node)")
    return values[name]


def _mixes_samples(model: _Model, single: Network) -> bool:
    """Whether two samples along the dynamic axis give other values together than apart."""
    shapes, doubled = input_shapes(model.graph, ()), input_shapes(model.graph, (), batch=2)
    try:
        double = model.trace(Tracer(), doubled)
    except InputError:
        return False  # only the size 1 can be read
    random = np.random.default_rng(0)
    pair = {name: random.normal(size=shape) for name, shape in doubled.items()}

    def outputs(network: Network, tensors: list[Tensor]) -> list[mpq]:
        return evaluate(network, [entry for tensor in tensors for entry in tensor.flat])

    first = [pair[name][tuple(slice(side) for side in shapes[name])] for name in pair]
    second = [pair[name][tuple(slice(-side, None) for side in shapes[name])] for name in pair]
    apart = outputs(single, first) + outputs(single, second)
    return Counter(apart) != Counter(outputs(double, list(pair.values())))
