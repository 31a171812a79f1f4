"""What each Core ATen operator does to traced tensors."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import add, eq, ge, gt, le, lt, mul, ne, sub, truediv
from typing import Any

import numpy as np

from graphs.errors import InputError
from graphs.formats.torch_io.spatial import SPATIAL
from graphs.formats.tracing import axes, conditions, layers
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.conditions import Switched
from graphs.formats.tracing.tracer import Tracer

# Operators that only move entries. PyTorch itself says which goes where.
MOVING = {
    *("alias", "cat", "clone", "copy", "detach", "diagonal", "expand", "flip", "gather", "index"),
    *("index_put", "index_select", "permute", "repeat", "select", "select_scatter", "slice"),
    *("slice_scatter", "split_with_sizes", "squeeze", "unfold", "unsqueeze", "view"),
    *(
        f"{kind}{rank}d"
        for kind in ("upsample_nearest", "_upsample_nearest_exact")
        for rank in "123"
    ),
}
RESHAPING = {"alias", "clone", "squeeze", "unsqueeze", "view"}  # these keep row-major order
SQUASHING = {"sigmoid", "_softmax", "_log_softmax"}
CLIPPING = {"clamp", "hardtanh"}


def _shifted(
    operation: Callable[[Any, Any], Any], tracer: Tracer, a: Any, b: Any, alpha: float = 1
) -> Any:
    scaled = conditions.arithmetic(mul, tracer, b, alpha)
    return conditions.arithmetic(operation, tracer, a, scaled)


def _addmm(
    tracer: Tracer, bias: Tensor, a: Tensor, b: Tensor, beta: float = 1, alpha: float = 1
) -> Any:
    return _shifted(add, tracer, tracer.apply(mul, bias, beta), tracer.matmul(a, b), alpha)


def _divide(tracer: Tracer, a: Any, b: Any, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode is not None:
        raise InputError("a division that rounds is not piecewise linear")
    return tracer.apply(truediv, a, b)


def _reduce(
    pooling: axes.Pooling,
    tracer: Tracer,
    x: Tensor,
    dim: Sequence[int] | None = None,
    keepdim: bool = False,
    dtype: Any = None,
) -> Tensor:
    over = dim if dim and x.ndim else range(x.ndim)  # a scalar may be reduced along axis 0
    return axes.reduced(pooling, tracer, x, over, keepdim)


def _extreme(
    pooling: axes.Pooling, tracer: Tracer, x: Tensor, dim: int | None = None, keepdim: bool = False
) -> Tensor | list[Tensor]:
    """``max`` and ``min``. Along an axis they also give indices, which are left out."""
    if dim is None:
        return _reduce(pooling, tracer, x)
    return [_reduce(pooling, tracer, x, [dim], keepdim)]


def _norm(tracer: Tracer, x: Tensor, ord: float = 2, *where: Any, **keywords: Any) -> Tensor:
    poolings = {1: axes.sums, math.inf: axes.maxima, -math.inf: axes.minima}
    if ord not in poolings:
        raise InputError(f"the {ord}-norm is not piecewise linear")
    return _reduce(poolings[ord], tracer, layers.leaky_relu(tracer, x, -1), *where, **keywords)


def _sort(
    tracer: Tracer, x: Tensor, dim: int = -1, descending: bool = False, stable: bool = False
) -> list[Tensor]:
    return [axes.in_order(tracer, x, dim, descending)]


def _top(
    tracer: Tracer, x: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> list[Tensor]:
    if not sorted:
        raise InputError("with sorted=False the order of its values is undefined")
    return [axes.in_order(tracer, x, dim, largest).take(range(k), dim)]


def _median(
    tracer: Tracer, x: Tensor, dim: int | None = None, keepdim: bool = False
) -> Tensor | list[Tensor]:
    """Of an even number of values, PyTorch takes the lower middle one."""

    def middles(tracer: Tracer, x: Tensor, axis: int, groups: Any) -> Tensor:
        return axes.in_order(tracer, x, axis, False).take([(x.shape[axis] - 1) // 2], axis)

    return _extreme(middles, tracer, x, dim, keepdim)


def _clamp(
    tracer: Tracer, x: Tensor, min: Any = None, max: Any = None, *, is_double: bool
) -> Tensor:
    return layers.clip(tracer, x, min, max, is_double=is_double)


def _hardtanh(
    tracer: Tracer, x: Tensor, low: float = -1, high: float = 1, *, is_double: bool
) -> Tensor:
    return layers.clip(tracer, x, low, high, is_double=is_double)


def _pad(tracer: Tracer, x: Tensor, amounts: list[int], value: float = 0) -> Tensor:
    last_first = list(zip(amounts[::2], amounts[1::2], strict=True))
    return layers.padded(tracer, x, [(0, 0)] * (x.ndim - len(last_first)) + last_first[::-1], value)


def _batch_norm(
    tracer: Tracer,
    x: Tensor,
    scale: Tensor | None,
    shift: Tensor | None,
    mean: Tensor,
    variance: Tensor,
    momentum: float,
    epsilon: float,
) -> list[Tensor]:
    statistics = [1 if scale is None else scale, 0 if shift is None else shift, mean, variance]
    return [layers.batch_norm(tracer, x, statistics, epsilon)]


def _randomized_relu(
    tracer: Tracer,
    x: Tensor,
    noise: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
) -> list[Tensor]:
    if training:
        raise InputError("in training mode its slope is random")
    return [layers.leaky_relu(tracer, x, (lower + upper) / 2)]


def _prelu(tracer: Tracer, x: Tensor, slope: Tensor) -> Tensor:
    channels = [slope.size if axis == 1 else 1 for axis in range(x.ndim)]
    return layers.leaky_relu(tracer, x, slope.reshape(channels))


def _logical(function: np.ufunc, tracer: Tracer, *operands: Any) -> Switched:
    return conditions.logical(function, *operands)


def _cast(tracer: Tracer, x: Any, dtype: Any = None, **device_and_layout: Any) -> Any:
    if dtype is not None and dtype.is_complex:
        raise InputError("complex numbers are not supported")
    is_real = dtype is None or dtype.is_floating_point
    return conditions.as_type(x, is_real) if isinstance(x, Switched) else x


COMPARING: dict[str, Callable[..., Switched]] = {
    **{test.__name__: partial(conditions.compared, test) for test in (eq, ge, gt, le, lt, ne)},
    **{
        f"{kind}_{word}": partial(_logical, getattr(np, f"logical_{word}"))
        for kind in ("bitwise", "logical")
        for word in ("and", "not", "or", "xor")
    },
}

# Operators that make or take a comparison of the input.
CONDITIONAL: dict[str, Callable[..., "Tensor | Switched"]] = {
    **COMPARING,
    "_to_copy": _cast,
    "add": partial(_shifted, add),
    "mul": partial(conditions.arithmetic, mul),
    "sign": lambda tracer, x: conditions.signs(x),
    "sub": partial(_shifted, sub),
    "where": conditions.where,
}

ARITHMETIC: dict[str, Callable[..., "Tensor | list[Tensor]"]] = {
    **SPATIAL,
    "_native_batch_norm_legit_no_training": _batch_norm,
    "abs": lambda tracer, x: layers.leaky_relu(tracer, x, -1),
    "addmm": _addmm,
    "amax": partial(_reduce, axes.maxima),
    "amin": partial(_reduce, axes.minima),
    "bmm": Tracer.matmul,
    "clamp": _clamp,
    "constant_pad_nd": _pad,
    "cumsum": lambda tracer, x, dim, dtype=None: axes.running_sums(tracer, x, dim),
    "div": _divide,
    "fmax": layers.maximum,
    "fmin": layers.minimum,
    "hardtanh": _hardtanh,
    "leaky_relu": lambda tracer, x, slope=0.01: layers.leaky_relu(tracer, x, slope),
    "linalg_vector_norm": _norm,
    "max": partial(_extreme, axes.maxima),
    "maximum": layers.maximum,
    "mean": partial(_reduce, axes.means),
    "median": _median,
    "min": partial(_extreme, axes.minima),
    "minimum": layers.minimum,
    "mm": Tracer.matmul,
    "neg": lambda tracer, x: tracer.apply(mul, x, -1),
    "pow": layers.power,
    "prelu": _prelu,
    "relu": Tracer.relu,
    "rrelu_with_noise_functional": _randomized_relu,
    "sort": _sort,
    "sum": partial(_reduce, axes.sums),
    "topk": _top,
}
