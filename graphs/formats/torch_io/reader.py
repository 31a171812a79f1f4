"""From a PyTorch module to a graph, by way of ``torch.export``."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import fx, nn
from torch.export.graph_signature import InputKind, OutputKind

from graphs.architecture import positive
from graphs.convert import Graph, to_graph
from graphs.errors import InputError
from graphs.formats.torch_io.exporting import exported, in_evaluation_mode
from graphs.formats.torch_io.operators import (
    ARITHMETIC,
    CLIPPING,
    COMPARING,
    CONDITIONAL,
    MOVING,
    RESHAPING,
    SQUASHING,
)
from graphs.formats.tracing.affine import Tensor, exact, tensor_of
from graphs.formats.tracing.conditions import Switched, as_number, made_by, where
from graphs.formats.tracing.layers import added_at, report_rounding
from graphs.formats.tracing.tracer import Tracer
from graphs.network import Network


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
    with in_evaluation_mode(module):
        network = _trace(tracer, exported(module, shape), inputs, logits)
    report_rounding(tracer)
    return to_graph(network)


def _trace(tracer: Tracer, program: Any, inputs: Tensor, logits: bool) -> Network:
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
            try:
                with torch.no_grad():
                    values[node] = made_by(repr(_name(node)), _run(tracer, node, values))
            except (ValueError, TypeError, LookupError, RuntimeError) as error:
                raise InputError(f"{_name(node)}: {error}") from None
    return tracer.network([as_number(_as_array(values[node])) for node in outputs])


def _sample_shape(module: nn.Module, given: int | Sequence[int] | None) -> list[int]:
    if not isinstance(module, nn.Module):
        raise InputError(f"a torch.nn.Module is needed, not {type(module).__name__}")
    if any(map(nn.parameter.is_lazy, [*module.parameters(), *module.buffers()])):
        raise InputError("a lazy layer has no weights yet: run the module on one input first")
    if given is None:
        weighted = (part for part in module.modules() if list(part.parameters(recurse=False)))
        given = getattr(next(weighted, None), "in_features", None)
    if given is None:
        raise InputError("give input_shape, the shape of one sample without the batch")
    sides = given if isinstance(given, Sequence) else [given]
    return [positive(side, "each side of input_shape") for side in sides]


def _name(node: fx.Node) -> str:
    return str(getattr(node.target, "__name__", node.target)).partition(".")[0]


def _before_squashing(node: fx.Node, logits: bool) -> fx.Node:
    source = node
    while _name(source) in RESHAPING:
        source = source.all_input_nodes[0]
    if _name(source) not in SQUASHING:
        return node
    if not logits:
        raise InputError(
            f"the module ends in {_name(source).strip('_')}, which is not piecewise linear; "
            "pass logits=True to analyse the values before it"
        )
    return source.all_input_nodes[0]


def _run(tracer: Tracer, node: fx.Node, values: dict[fx.Node, Any]) -> Any:
    """Values that depend on the input are numpy arrays. The others stay with PyTorch."""
    name = _name(node)
    function: Any = node.target
    filled: Any = fx.map_arg((node.args, node.kwargs), values.__getitem__)
    arguments, keywords = filled
    if name == "full_like" or name.startswith("empty"):
        like = node.meta["val"]
        fill: Any = arguments[1] if name == "full_like" else 0
        return torch.full(like.shape, fill, dtype=like.dtype)
    is_seeded = torch.Tag.nondeterministic_seeded in getattr(function, "tags", ())
    if is_seeded and not name.startswith("rrelu"):
        raise InputError("this operator is random, so the module is not one function")
    traced = [values[source] for source in node.all_input_nodes if _is_traced(values[source])]
    if node.op == "call_function" and not traced and not is_seeded:
        return function(*arguments, **keywords)
    result = node.meta.get("val")
    if isinstance(result, torch.Tensor) and not result.is_floating_point():
        is_cast_mask = name == "_to_copy" and isinstance(arguments[0], Switched)
        if not is_cast_mask and not (name in COMPARING and result.dtype == torch.bool):
            raise InputError(f"a result of type {result.dtype} is not piecewise linear")
    if function is operator.getitem:
        return function(*arguments)
    if name in CLIPPING:
        keywords = {**keywords, "is_double": node.meta["val"].dtype == torch.float64}
    if name == "index_put":
        index: Any = node.args[1]
        is_masked = index[0] is not None and index[0].meta["val"].dtype == torch.bool
        return _assign(tracer, is_masked, function, *arguments, **keywords)
    if name not in CONDITIONAL:
        for value in traced:
            as_number(value)
    if name in MOVING and "nearest" in name and node.meta["val"].dtype != torch.float64:
        # Ties are broken in the model's precision, which also holds each serial number.
        return _move(tracer, function, arguments, keywords, torch.float32)
    if name in MOVING:
        return _move(tracer, function, arguments, keywords)
    operation = CONDITIONAL.get(name) or ARITHMETIC.get(name)
    if operation is None:
        raise InputError(
            "this operator is not supported; "
            "only continuous piecewise-linear operators can be analysed"
        )
    arguments, keywords = fx.node.map_aggregate((arguments, keywords), _as_array)
    return operation(tracer, *arguments, **keywords)


def _is_traced(value: Any) -> bool:
    parts = value if isinstance(value, list) else [value]
    return any(isinstance(part, np.ndarray | Switched) for part in parts)


def _assign(
    tracer: Tracer,
    is_masked: bool,
    function: Any,
    x: Any,
    indices: list[Any],
    new: Any,
    accumulate: bool = False,
) -> Tensor | Switched | list[Tensor]:
    """``x[indices] = new``, where the indices are constant or one mask, as in ``x[x < 0] = 0``."""
    mask = indices[0]
    if accumulate:
        index = [slice(None) if part is None else _as_array(as_number(part)) for part in indices]
        x, new = (_as_array(as_number(part)) for part in (x, new))
        return added_at(tracer, x, tuple(index), new)
    if len(indices) == 1 and isinstance(mask, Switched) and is_masked:
        if mask.shape != tuple(x.shape) or math.prod(new.shape) != 1:
            raise InputError("a mask must have the tensor's shape, and assign one number")
        return where(tracer, mask, _as_array(new).reshape(()), _as_array(x))
    return _move(
        tracer, function, (as_number(x), list(map(as_number, indices)), as_number(new)), {}
    )


def _as_array(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    if value.is_complex():
        raise InputError("complex numbers are not supported")
    return (value.double() if value.is_floating_point() else value).numpy(force=True)


def _is_index(function: Any, value: Any) -> bool:
    selects = function.__name__.startswith(("index", "gather"))
    return selects and isinstance(value, torch.Tensor) and not value.is_floating_point()


def _move(
    tracer: Tracer, function: Any, arguments: Any, keywords: Any, dtype: torch.dtype = torch.float64
) -> Tensor | list[Tensor]:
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
        return torch.arange(start, start + len(pool[-1]), dtype=dtype).reshape(value.shape)

    def entries(numbers: torch.Tensor) -> Tensor:
        tracer.reserve(numbers.shape)
        return tensor_of(np.concatenate(pool)[numbers.long().numpy().ravel()], numbers.shape)

    arguments, keywords = fx.node.map_aggregate((arguments, keywords), numbered)
    result = function(*arguments, **keywords)
    return entries(result) if isinstance(result, torch.Tensor) else list(map(entries, result))
