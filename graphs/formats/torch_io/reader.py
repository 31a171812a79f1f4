"""From a PyTorch module to a graph, by way of ``torch.export``."""

import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import fx, nn
from torch.export.graph_signature import InputKind, OutputKind

from graphs.architecture import positive
from graphs.convert import Graph, to_graph
from graphs.errors import InputError, located
from graphs.formats.torch_io.operators import ARITHMETIC, MOVING, SQUASHING
from graphs.formats.tracing.affine import Tensor, exact, tensor_of
from graphs.formats.tracing.layers import report_rounding
from graphs.formats.tracing.tracer import Tracer


def from_torch(
    module: nn.Module, input_shape: int | Sequence[int] | None = None, *, logits: bool = False
) -> Graph:
    """The network that a module computes in evaluation mode, with its weights exactly as stored.

    ``input_shape`` is that of one sample, without the batch. It may be left out if the module's
    first layer is an ``nn.Linear``. ``logits`` stops before a last sigmoid or softmax.
    """
    shape = (1, *_sample_shape(module, input_shape))
    tracer = Tracer()
    inputs = tracer.inputs(shape)
    program = _exported(module, shape)
    signature = program.graph_signature
    stored = {**program.state_dict, **program.constants}
    *nodes, end = program.graph.nodes
    values: dict[fx.Node, Any] = {
        node: inputs if spec.kind == InputKind.USER_INPUT else stored[str(spec.target)]
        for node, spec in zip(nodes, signature.input_specs, strict=False)
    }
    outputs = [
        _before_squashing(node, logits)
        for node, spec in zip(end.args[0], signature.output_specs, strict=True)
        if spec.kind == OutputKind.USER_OUTPUT and isinstance(node, fx.Node)
    ]
    needed = set(outputs)
    for node in reversed(nodes):
        if node in needed:
            needed.update(node.all_input_nodes)
    for node in nodes:
        if node in needed and node not in values:
            with located(_name(node)), torch.no_grad():
                values[node] = _run(tracer, node, values)
    network = tracer.network([_as_array(values[node]) for node in outputs])
    report_rounding(tracer)
    return to_graph(network)


def _sample_shape(module: nn.Module, given: int | Sequence[int] | None) -> list[int]:
    if not isinstance(module, nn.Module):
        raise InputError(f"a torch.nn.Module is needed, not {type(module).__name__}")
    if given is None:
        weighted = (part for part in module.modules() if list(part.parameters(recurse=False)))
        given = getattr(next(weighted, None), "in_features", None)
    if given is None:
        raise InputError("give input_shape, the shape of one sample without the batch")
    sides = given if isinstance(given, Sequence) else [given]
    return [positive(side, "each side of input_shape") for side in sides]


def _exported(module: nn.Module, shape: tuple[int, ...]) -> Any:
    """The module as Core ATen operators, none of which works in place."""
    example = next(module.parameters(), torch.zeros(())).new_zeros(shape)
    decompositions = torch.export.default_decompositions()
    for kept in (torch.ops.aten.prelu, torch.ops.aten.select_scatter):  # or they become "where"
        del decompositions[kept.default]
    modes = {part: part.training for part in module.modules()}
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            program = torch.export.export(module.eval(), (example,), strict=False)
            return program.run_decompositions(decompositions)
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the module cannot be traced on shape {shape}: {cause}") from error
    finally:
        for part, training in modes.items():
            part.training = training


def _name(node: fx.Node) -> str:
    return str(getattr(node.target, "__name__", node.target)).partition(".")[0]


def _before_squashing(node: fx.Node, logits: bool) -> fx.Node:
    if _name(node) not in SQUASHING:
        return node
    if not logits:
        raise InputError(
            f"the module ends in {_name(node).strip('_')}, which is not piecewise linear; "
            "pass logits=True to analyse the values before it"
        )
    return node.all_input_nodes[0]


def _run(tracer: Tracer, node: fx.Node, values: dict[fx.Node, Any]) -> Any:
    """Values that depend on the input are numpy arrays. The others stay with PyTorch."""
    name = _name(node)
    function: Any = node.target
    arguments, keywords = fx.map_arg((node.args, node.kwargs), values.__getitem__)
    if name == "full_like" or name.startswith("empty"):
        like = node.meta["val"]
        fill: Any = arguments[1] if name == "full_like" else 0
        return torch.full(like.shape, fill, dtype=like.dtype)
    if torch.Tag.nondeterministic_seeded in getattr(function, "tags", ()):
        raise InputError("this operator is random, so the module is not one function")
    varying = any(isinstance(values[source], np.ndarray) for source in node.all_input_nodes)
    if function is operator.getitem or (node.op == "call_function" and not varying):
        return function(*arguments, **keywords)
    result = node.meta.get("val")
    if isinstance(result, torch.Tensor) and not result.is_floating_point():
        raise InputError(f"a result of type {result.dtype} is not piecewise linear")
    if name in MOVING:
        return _move(tracer, function, arguments, keywords)
    if name not in ARITHMETIC:
        raise InputError(
            "this operator is not supported; only affine and ReLU-like operators can be analysed"
        )
    arguments, keywords = fx.node.map_aggregate((arguments, keywords), _as_array)
    return ARITHMETIC[name](tracer, *arguments, **keywords)


def _as_array(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    if value.is_complex():
        raise InputError("complex numbers are not supported")
    return (value.double() if value.is_floating_point() else value).numpy(force=True)


def _is_index(function: Any, value: Any) -> bool:
    selects = function.__name__.startswith(("index", "gather"))
    return selects and isinstance(value, torch.Tensor) and not value.is_floating_point()


def _move(tracer: Tracer, function: Any, arguments: Any, keywords: Any) -> Tensor | list[Tensor]:
    """Run the operator on the serial numbers of its operands' entries."""
    pool: list[Tensor] = []

    def numbered(value: Any) -> Any:
        if isinstance(value, torch.dtype):
            raise InputError("a view as another type is not piecewise linear")
        if _is_index(function, value):
            return value.cpu()
        if not isinstance(value, np.ndarray | torch.Tensor):
            return value
        start = sum(map(len, pool))
        pool.append(exact(_as_array(value)).ravel())
        return torch.arange(start, start + len(pool[-1]), dtype=torch.float64).reshape(value.shape)

    def entries(numbers: torch.Tensor) -> Tensor:
        tracer.reserve(numbers.shape)
        return tensor_of(np.concatenate(pool)[numbers.long().numpy().ravel()], numbers.shape)

    arguments, keywords = fx.node.map_aggregate((arguments, keywords), numbered)
    result = function(*arguments, **keywords)
    return entries(result) if isinstance(result, torch.Tensor) else list(map(entries, result))
