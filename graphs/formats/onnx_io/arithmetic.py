"""ONNX operators that are affine or piecewise linear."""

from collections.abc import Callable
from functools import partial, reduce
from operator import add, mul, sub, truediv
from typing import Any

import numpy as np

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, is_integral
from graphs.formats.tracing import layers
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.tracer import Tracer


def _with_trailing_axes(tensor: Tensor, count: int) -> Tensor:
    return tensor.reshape(tensor.shape + (1,) * min(count, 32))


def _integers_kept(call: Call, result: Tensor) -> Tensor:
    """Arithmetic on shapes and indices gives integers, and its division truncates."""
    if all(map(is_integral, call.all())):
        return np.array([int(entry) for entry in result.flat], np.int64).reshape(result.shape)
    return result


def _binary(operation: Callable[[Any, Any], Any], call: Call) -> Tensor:
    left, right = call[0], call[1]
    if call.get("broadcast") and "axis" in call.attributes:  # before opset 7
        right = _with_trailing_axes(right, left.ndim - call.get("axis") % left.ndim - right.ndim)
    return _integers_kept(call, call.tracer.apply(operation, left, right))


def _fold(operation: Callable[[Tracer, Tensor, Tensor], Tensor], call: Call) -> Tensor:
    return _integers_kept(call, reduce(partial(operation, call.tracer), call.all()))


def _gemm(call: Call) -> Tensor:
    tracer, left, right, bias = call.tracer, call[0], call[1], call.optional(2)
    if left.ndim != 2 or right.ndim != 2:
        raise InputError(f"it takes two matrices, not shapes {left.shape} and {right.shape}")
    result = tracer.matmul(
        left.T if call.get("transA") else left, right.T if call.get("transB") else right
    )
    if call.get("alpha", 1) != 1:
        result = tracer.apply(mul, result, call.get("alpha"))
    if bias is None:
        return result
    bias = np.broadcast_to(bias, result.shape)
    return tracer.apply(add, result, tracer.apply(mul, bias, call.get("beta", 1)))


def _conv(call: Call) -> Tensor:
    x, kernel = call[0], call[1]
    rank = x.ndim - 2
    strides, dilations = call.get("strides", [1] * rank), call.get("dilations", [1] * rank)
    mode = call.get("auto_pad", "NOTSET")
    if mode in ("SAME_UPPER", "SAME_LOWER"):
        pads = []
        for side, k, s, d in zip(x.shape[2:], kernel.shape[2:], strides, dilations, strict=True):
            total = max(0, (side - 1) // s * s + (k - 1) * d + 1 - side)
            before = (total + (mode == "SAME_LOWER")) // 2
            pads.append((before, total - before))
    elif mode in ("NOTSET", "VALID", ""):
        amounts = [0] * 2 * rank if mode == "VALID" else call.get("pads", [0] * 2 * rank)
        pads = list(zip(amounts[:rank], amounts[rank:], strict=True))
    else:
        raise InputError(f"auto_pad {mode!r} is not supported")
    return layers.convolve(
        call.tracer,
        x,
        kernel,
        call.optional(2),
        strides=strides,
        pads=pads,
        dilations=dilations,
        groups=call.get("group", 1),
    )


def _batch_norm(call: Call) -> Tensor:
    if call.get("training_mode") or call.results > 1:
        raise InputError("it is in training mode; export the model in evaluation mode")
    statistics = [call[position] for position in (1, 2, 3, 4)]
    return layers.batch_norm(
        call.tracer, call[0], statistics, call.get("epsilon", np.float32(1e-5))
    )


def _leaky_relu(call: Call) -> Tensor:
    return layers.leaky_relu(call.tracer, call[0], call.get("alpha", np.float32(0.01)))


def _prelu(call: Call) -> Tensor:
    x, slope = call[0], call[1]
    if call.opset < 7 and slope.ndim == 1:  # one slope a channel
        slope = _with_trailing_axes(slope, x.ndim - 2)
    return layers.leaky_relu(call.tracer, x, np.broadcast_to(slope, x.shape))


def _clip(call: Call) -> Tensor:
    return layers.clip(call.tracer, call[0], call.setting(1, "min"), call.setting(2, "max"))


def _scaler(call: Call) -> Tensor:
    centred = call.tracer.apply(sub, call[0], call.get("offset", 0))
    return call.tracer.apply(mul, centred, call.get("scale", 1))


ARITHMETIC_OPERATORS: dict[str, Operator] = {
    "Abs": lambda call: layers.leaky_relu(call.tracer, call[0], -1),
    "Add": partial(_binary, add),
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "Conv": _conv,
    "Div": partial(_binary, truediv),
    "Gemm": _gemm,
    "LeakyRelu": _leaky_relu,
    "MatMul": lambda call: call.tracer.matmul(call[0], call[1]),
    "Max": partial(_fold, layers.maximum),
    "Min": partial(_fold, layers.minimum),
    "Mul": partial(_binary, mul),
    "Neg": lambda call: _integers_kept(call, call.tracer.apply(mul, call[0], -1)),
    "PRelu": _prelu,
    "Relu": lambda call: call.tracer.relu(call[0]),
    "Sub": partial(_binary, sub),
    "Sum": partial(_fold, lambda tracer, a, b: tracer.apply(add, a, b)),
    "ai.onnx.ml.Scaler": _scaler,
}
