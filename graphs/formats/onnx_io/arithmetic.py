"""ONNX operators that are affine or piecewise linear."""

from collections.abc import Callable
from functools import partial, reduce
from operator import add, mul, sub, truediv
from typing import Any

import numpy as np

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, Result, is_integral
from graphs.formats.onnx_io.constants import inexact
from graphs.formats.tracing import conditions, layers
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.tracer import Tracer

_TRAINING = "it is in training mode; export the model in evaluation mode"


def _with_trailing_axes(tensor: Tensor, count: int) -> Tensor:
    return tensor.reshape(tensor.shape + (1,) * min(count, 32))


def _aligned(call: Call) -> Tensor:
    """The second operand. Before opset 7, an attribute could say at which axis it starts."""
    is_placed, axis = call.get("broadcast"), call.get("axis")
    if not is_placed or axis is None:
        return call[1]
    return _with_trailing_axes(call[1], call[0].ndim - axis % call[0].ndim - call[1].ndim)


def _binary(operation: Callable[[Any, Any], Any], call: Call) -> Tensor:
    return call.tracer.apply(operation, call[0], _aligned(call))


def _of_masks_too(operation: Callable[[Any, Any], Any], call: Call) -> Result:
    if "broadcast" in call.attributes or is_integral(call.value(0)):
        return _binary(operation, call)
    return conditions.arithmetic(operation, call.tracer, call.value(0).exact, call.value(1).exact)


def _fold(operation: Callable[[Tracer, Tensor, Tensor], Tensor], call: Call) -> Tensor:
    return reduce(partial(operation, call.tracer), call.all())


def _sum(call: Call) -> Tensor:
    return reduce(partial(call.tracer.apply, add), call.all())


def _gemm(call: Call) -> Tensor:
    tracer, left, right, bias = call.tracer, call[0], call[1], call.optional(2)
    call.get("broadcast")  # later opsets broadcast the bias unasked, and so does this
    beta = call.get("beta", 1)
    has_any_rank = call.opset >= 29
    if left.ndim > 2 and not has_any_rank:  # MATLAB leaves out the Flatten before a Gemm
        left = left.reshape(len(left), -1)
    if right.ndim != 2 or (left.ndim != 2 and not has_any_rank):
        raise InputError(f"it takes two matrices, not shapes {left.shape} and {right.shape}")
    if call.get("transA") and left.ndim > 1:
        left = left.swapaxes(-1, -2)
    result = tracer.matmul(left, right.T if call.get("transB") else right)
    if call.get("alpha", 1) != 1:
        result = tracer.apply(mul, result, call.get("alpha"))
    if bias is None:
        return result
    bias = np.broadcast_to(bias.squeeze(tuple(range(bias.ndim - result.ndim))), result.shape)
    return tracer.apply(add, result, tracer.apply(mul, bias, beta))


def _is_training(call: Call) -> bool:
    """Before opset 7, a node is in training mode unless it says otherwise."""
    return not call.get("is_test", call.opset >= 7)


def _batch_norm(call: Call) -> Tensor:
    if _is_training(call) or call.get("training_mode") or call.results > 1:
        raise InputError(_TRAINING)
    statistics = [call[position] for position in (1, 2, 3, 4)]
    if not call.get("spatial", 1):  # one statistic for each entry of a sample
        statistics = [array.reshape(call[0].shape[1:]) for array in statistics]
    epsilon = call.get("epsilon", np.float32(1e-5))
    return layers.batch_norm(call.tracer, call[0], statistics, epsilon)


def _dropout(call: Call) -> Tensor:
    ratio = call.setting(1, "ratio")
    is_training = _is_training(call) or (call.has(2) and call.rounded(2).any())
    if is_training and (ratio is None or ratio != 0):
        raise InputError(_TRAINING)
    return call[0]


def _leaky_relu(call: Call) -> Tensor:
    return layers.leaky_relu(call.tracer, call[0], call.get("alpha", np.float32(0.01)))


def _prelu(call: Call) -> Tensor:
    x, slope = call[0], call[1]
    if call.opset < 7 and slope.ndim == 1:  # one slope a channel
        slope = _with_trailing_axes(slope, x.ndim - 2)
    return layers.leaky_relu(call.tracer, x, np.broadcast_to(slope, x.shape))


def _clip(call: Call) -> Tensor:
    low, high = call.setting(1, "min"), call.setting(2, "max")
    is_double = call.value(0).dtype == np.float64 and call.opset >= 11  # attributes are float32
    return layers.clip(call.tracer, call[0], low, high, is_double=is_double)


def _hard_sigmoid(call: Call) -> Tensor:
    scaled = call.tracer.apply(mul, call[0], call.get("alpha", np.float32(0.2)))
    shifted = call.tracer.apply(add, scaled, call.get("beta", 0.5))
    return layers.clip(call.tracer, shifted, 0, 1, is_double=False)


def _thresholded_relu(call: Call) -> Result:
    return conditions.where_greater(call.tracer, call[0], call.get("alpha", 1), call[0], 0)


def _power(call: Call) -> Tensor:
    if call.is_constant():
        return inexact(np.power, 2, call)
    return layers.power(call.tracer, call[0], call.rounded(1))


def _scaler(call: Call) -> Tensor:
    centred = call.tracer.apply(sub, call[0], call.get("offset", 0))
    return call.tracer.apply(mul, centred, call.get("scale", 1))


def _dequantize(call: Call) -> Tensor:
    """Weights that are stored as integers, with a scale for all or for each slice."""
    x, axis = call.rounded(0), call.get("axis", 1)
    scale, zero = (
        _with_trailing_axes(t, x.ndim - 1 - axis % x.ndim) if t.size > 1 else t.reshape(())
        for t in (call[1], call[2] if call.has(2) else np.array(0))
    )
    return call.tracer.apply(mul, call.tracer.apply(sub, x, zero), scale)


ARITHMETIC_OPERATORS: dict[str, Operator] = {
    "Abs": lambda call: layers.leaky_relu(call.tracer, call[0], -1),
    "Add": partial(_of_masks_too, add),
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "DequantizeLinear": _dequantize,
    "Div": partial(_binary, truediv),
    "Dropout": _dropout,
    "Gemm": _gemm,
    "HardSigmoid": _hard_sigmoid,
    "LeakyRelu": _leaky_relu,
    "MatMul": lambda call: call.tracer.matmul(call[0], call[1]),
    "Max": partial(_fold, layers.maximum),
    "Mean": lambda call: call.tracer.apply(truediv, _sum(call), len(call.all())),
    "Min": partial(_fold, layers.minimum),
    "Mul": partial(_of_masks_too, mul),
    "Neg": lambda call: call.tracer.apply(mul, call[0], -1),
    "PRelu": _prelu,
    "Pow": _power,
    "Relu": lambda call: call.tracer.relu(call[0]),
    "Sub": partial(_of_masks_too, sub),
    "Sum": _sum,
    "ThresholdedRelu": _thresholded_relu,
    "ai.onnx.ml.Scaler": _scaler,
}
