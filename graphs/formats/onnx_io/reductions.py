"""ONNX operators that sum, compare or sort along axes."""

import math
from functools import partial
from operator import sub

import numpy as np

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator
from graphs.formats.tracing import axes
from graphs.formats.tracing.affine import Tensor, exact


def _reduce(pooling: axes.Pooling, call: Call) -> Tensor:
    x, stated = call[0], call.integers(1, "axes", [])
    over = stated if call.get("noop_with_empty_axes") else stated or range(x.ndim)
    return axes.reduced(pooling, call.tracer, x, over, call.get("keepdims", 1))


def _cumulative_sum(call: Call) -> Tensor:
    [axis] = call.integers(1, "axis")
    flipped = (axis,) if call.get("reverse") else ()
    total = np.flip(axes.running_sums(call.tracer, np.flip(call[0], flipped), axis), flipped)
    return call.tracer.apply(sub, total, call[0]) if call.get("exclusive") else total


def _top(call: Call) -> Tensor:
    x, [count], axis = call[0], call.integers(1, "k"), call.get("axis", -1)
    if not call.get("sorted", 1) or not 0 <= count <= x.shape[axis]:
        raise InputError(f"it must give sorted values, and at most {x.shape[axis]}")
    return axes.in_order(call.tracer, x, axis, call.get("largest", 1)).take(range(count), axis)


def _einsum(call: Call) -> Tensor:
    equation, operands = call.get("equation", "").replace(" ", ""), call.all()
    sides: dict[str, int] = {}
    unnamed = []
    for labels, operand in zip(equation.partition("->")[0].split(","), operands, strict=True):
        head, _, tail = labels.partition("...")
        rest = operand.ndim - len(tail)
        unnamed.append(operand.shape[len(head) : rest])
        named = operand.shape[: len(head)] + operand.shape[rest:]
        for label, side in zip(head + tail, named, strict=True):
            sides[label] = max(side, sides.get(label, 0))
    products = [*sides.values(), math.prod(np.broadcast_shapes(*unnamed))]
    # numpy adds the products up one by one, and each step copies the sum so far.
    call.tracer.reserve(products, steps_each=max(sides.values(), default=1) / 8 + 1)
    return np.asarray(np.einsum(equation, *map(exact, operands)), dtype=object)


REDUCTION_OPERATORS: dict[str, Operator] = {
    "CumSum": _cumulative_sum,
    "Einsum": _einsum,
    "ReduceL1": partial(_reduce, axes.absolute_sums),
    "ReduceMax": partial(_reduce, axes.maxima),
    "ReduceMean": partial(_reduce, axes.means),
    "ReduceMin": partial(_reduce, axes.minima),
    "ReduceSum": partial(_reduce, axes.sums),
    "TopK": _top,
}
