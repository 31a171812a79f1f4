"""What each Core ATen operator does to traced tensors."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import add, mul, sub, truediv
from typing import Any

import numpy as np

from graphs.errors import InputError
from graphs.formats.tracing import layers
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.tracer import Tracer

# Operators that only move entries. PyTorch itself says which goes where.
MOVING = {
    *("alias", "cat", "clone", "copy", "detach", "expand", "flip", "gather", "index"),
    *("index_select", "permute", "repeat", "select", "select_scatter", "slice", "slice_scatter"),
    *("split_with_sizes", "squeeze", "unsqueeze", "view"),
}
SQUASHING = {"sigmoid", "_softmax", "_log_softmax"}


def _shifted(
    operation: Callable[[Any, Any], Any], tracer: Tracer, a: Any, b: Any, alpha: float = 1
) -> Tensor:
    return tracer.apply(operation, a, tracer.apply(mul, b, alpha))


def _addmm(
    tracer: Tracer, bias: Tensor, a: Tensor, b: Tensor, beta: float = 1, alpha: float = 1
) -> Tensor:
    return _shifted(add, tracer, tracer.apply(mul, bias, beta), tracer.matmul(a, b), alpha)


def _divide(tracer: Tracer, a: Any, b: Any, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode is not None:
        raise InputError("a division that rounds is not piecewise linear")
    return tracer.apply(truediv, a, b)


def _sum(
    tracer: Tracer, x: Tensor, dim: Sequence[int] = (), keepdim: bool = False, dtype: Any = None
) -> Tensor:
    axes = tuple(dim or range(x.ndim))
    last = np.moveaxis(x, axes, range(-len(axes), 0))
    rows = last.reshape(*last.shape[: x.ndim - len(axes)], -1)
    total = tracer.matmul(rows, np.ones(rows.shape[-1]))
    return np.expand_dims(total, axes) if keepdim else total


def _mean(tracer: Tracer, x: Tensor, *arguments: Any, **keywords: Any) -> Tensor:
    total = _sum(tracer, x, *arguments, **keywords)
    return tracer.apply(truediv, total, x.size // total.size)


def _convolution(
    tracer: Tracer,
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None,
    strides: list[int],
    pads: list[int],
    dilations: list[int],
    transposed: bool,
    output_padding: list[int],
    groups: int,
) -> Tensor:
    if transposed:
        raise InputError("transposed convolutions are not supported")
    strides, pads, dilations = (
        np.broadcast_to(values, x.ndim - 2).tolist() for values in (strides, pads, dilations)
    )
    both = [(pad, pad) for pad in pads]
    return layers.convolve(
        tracer, x, kernel, bias, strides=strides, pads=both, dilations=dilations, groups=groups
    )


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


def _prelu(tracer: Tracer, x: Tensor, slope: Tensor) -> Tensor:
    channels = [slope.size if axis == 1 else 1 for axis in range(x.ndim)]
    return layers.leaky_relu(tracer, x, slope.reshape(channels))


ARITHMETIC: dict[str, Callable[..., "Tensor | list[Tensor]"]] = {
    "_native_batch_norm_legit_no_training": _batch_norm,
    "_to_copy": lambda tracer, x, **type_and_device: x,
    "abs": lambda tracer, x: layers.leaky_relu(tracer, x, -1),
    "add": partial(_shifted, add),
    "addmm": _addmm,
    "bmm": Tracer.matmul,
    "clamp": lambda tracer, x, min=None, max=None: layers.clip(tracer, x, min, max),
    "constant_pad_nd": _pad,
    "convolution": _convolution,
    "div": _divide,
    "hardtanh": lambda tracer, x, low=-1, high=1: layers.clip(tracer, x, low, high),
    "leaky_relu": lambda tracer, x, slope=0.01: layers.leaky_relu(tracer, x, slope),
    "maximum": layers.maximum,
    "mean": _mean,
    "minimum": layers.minimum,
    "mm": Tracer.matmul,
    "mul": lambda tracer, a, b: tracer.apply(mul, a, b),
    "neg": lambda tracer, x: tracer.apply(mul, x, -1),
    "prelu": _prelu,
    "relu": Tracer.relu,
    "sub": partial(_shifted, sub),
    "sum": _sum,
}
