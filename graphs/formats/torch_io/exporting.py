"""A module as a list of Core ATen operators, with the module left exactly as it was."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import fx, nn

from graphs.errors import InputError

# These are read whole. PyTorch would break them into steps that round, or that jump on their own.
_KEPT_WHOLE = (
    "aten.prelu.",
    "aten.select_scatter.",
    "aten.upsample_",
    "aten._upsample_",
)


@contextmanager
def in_evaluation_mode(module: nn.Module) -> Iterator[None]:
    """Call ``eval()``, and afterwards put back every attribute and the content of every tensor.

    A module may override ``train()`` to change its weights, as low-rank adapters do.
    """
    attributes = [(vars(part), dict(vars(part))) for part in module.modules()]
    loose = [v for _, saved in attributes for v in saved.values() if isinstance(v, torch.Tensor)]
    contents = [(t, t.data) for t in (*module.parameters(), *module.buffers(), *loose)]
    try:
        for tensor, content in contents:
            tensor.data = content.clone()
        for current, saved in attributes:
            current.update(
                {
                    name: copy.copy(v)
                    for name, v in saved.items()
                    if isinstance(v, dict | list | set)
                }
            )
        module.eval()
        yield
    finally:
        for current, saved in attributes:
            current.clear()
            current.update(saved)
        for tensor, content in contents:
            tensor.data = content


def exported(module: nn.Module, shape: tuple[int, ...]) -> Any:
    """The module as Core ATen operators, none of which works in place."""
    real = (weights for weights in module.parameters() if weights.is_floating_point())
    example = next(real, torch.zeros(())).new_zeros(shape)
    decompositions: Any = torch.export.default_decompositions()
    for operator in list(decompositions.keys()):
        if str(operator).startswith(_KEPT_WHOLE):
            del decompositions[operator]
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            program = torch.export.export(module, (example,), strict=False)
            _restate_softshrink(program.graph_module)
            return program.run_decompositions(decompositions)
    except Exception as error:  # the module's own code runs here, and may raise anything
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(f"the module cannot be traced on shape {shape}: {cause}") from error


def _restate_softshrink(module: fx.GraphModule) -> None:
    """Write it as ``x - clamp(x)``. PyTorch always breaks it up, and uses the sign of x."""
    graph, aten = module.graph, torch.ops.aten
    for node in graph.find_nodes(op="call_function", target=aten.softshrink.default):
        x, threshold = (*node.args, 0.5)[:2]
        with graph.inserting_before(node):
            clipped = graph.call_function(aten.clamp.default, (x, -threshold, threshold))
        clipped.meta = dict(node.meta)
        node.target, node.args = aten.sub.Tensor, (x, clipped)
    module.recompile()
