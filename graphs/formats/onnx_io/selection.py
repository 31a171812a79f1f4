"""Which values of an ONNX graph are the outputs, and which nodes they need."""

from collections import Counter

from onnx import GraphProto, NodeProto

from graphs.errors import InputError

_SQUASHING = {"Sigmoid", "Softmax", "LogSoftmax"}

# What exporters put after a classifier's probabilities, to present them or to pick the label.
_PRESENTING = {
    *("ArgMax", "Cast", "Concat", "Flatten", "Identity", "Reshape", "Shape", "Squeeze", "Sub"),
    *("Transpose", "Unsqueeze", "ai.onnx.ml.ArrayFeatureExtractor", "ai.onnx.ml.Binarizer"),
    "ai.onnx.ml.ZipMap",
}


def operator_name(node: NodeProto) -> str:
    """The operator, with its domain unless that is the standard one."""
    return str(node.op_type if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}")


def output_names(graph: GraphProto, logits: bool) -> list[str]:
    """The graph's outputs, each replaced by its logits if it comes from a last squashing node."""
    _check_single_assignment(graph)
    squashed = _squashed_values(graph)
    names: list[str] = []
    for output in graph.output:
        node = squashed.get(output.name)
        if node is None:
            names.append(output.name)
        elif not logits:
            raise InputError(
                f"the model ends in {node.op_type}, which is not piecewise linear; "
                "pass --logits (in Python, logits=True) to analyse the values before it"
            )
        elif node.input[0] not in names:
            names.append(node.input[0])
    return names


def _check_single_assignment(graph: GraphProto) -> None:
    stored = [tensor.name for tensor in graph.initializer]
    inputs = Counter(value.name for value in graph.input) - Counter(stored)
    computed = [name for node in graph.node for name in node.output if name]
    for name, count in (inputs + Counter(stored + computed)).items():
        if count > 1:
            raise InputError(f"{name!r} is defined twice")


def _squashed_values(graph: GraphProto) -> dict[str, NodeProto]:
    """The values that only present the result of one squashing node, each with that node."""
    varying = {value.name for value in graph.input} - {t.name for t in graph.initializer}
    squashed: dict[str, NodeProto] = {}
    for node in graph.node:
        operands = [name for name in node.input if name in varying]
        if not operands or (operator_name(node) == "Shape" and operands[0] not in squashed):
            continue
        varying.update(node.output)
        origin = squashed.get(operands[0])
        one_origin = all(squashed.get(name) is origin for name in operands)
        if operator_name(node) in _SQUASHING:
            squashed.update(dict.fromkeys(node.output, node))
        elif operator_name(node) in _PRESENTING and origin is not None and one_origin:
            squashed.update(dict.fromkeys(node.output, origin))
    return squashed


def needed_nodes(graph: GraphProto, outputs: list[str]) -> list[NodeProto]:
    """The nodes that the outputs depend on, in the file's order, which ONNX makes topological."""
    wanted = set(outputs)
    nodes = []
    for node in reversed(graph.node):
        if wanted.intersection(node.output):
            nodes.append(node)
            wanted.update(filter(None, node.input))
    return nodes[::-1]
