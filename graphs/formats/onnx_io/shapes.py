"""ONNX operators that make, move or select entries and do no arithmetic on them."""

import math

import numpy as np
from onnx import TensorProto, helper

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, is_integral
from graphs.formats.onnx_io.tensors import INTEGER_TYPES, REAL_TYPES, type_name
from graphs.formats.tracing.affine import Tensor, constant, exact, forms
from graphs.formats.tracing.layers import padded


def _constant(call: Call) -> Tensor:
    for name in ("value", "value_float", "value_floats", "value_int", "value_ints"):
        if name in call.attributes:
            return np.asarray(call.get(name))
    raise InputError("only dense numeric constants are supported")


def _constant_of_shape(call: Call) -> Tensor:
    shape = call.integers(0, "shape")
    call.tracer.reserve(shape)
    return np.full(shape, np.reshape(call.get("value", 0.0), ()))


def _cast(call: Call) -> Tensor:
    x, to = call[0], call.get("to")
    to = TensorProto.DataType.Value(to) if isinstance(to, str) else to
    if forms(x) and to in REAL_TYPES:
        return x
    if forms(x) or to not in REAL_TYPES | INTEGER_TYPES:
        raise InputError(f"a cast to {type_name(to)} is not piecewise linear")
    dtype = helper.tensor_dtype_to_np_dtype(to)
    if to in INTEGER_TYPES:
        return (x if is_integral(x) else np.trunc(x.astype(float))).astype(dtype).astype(np.int64)
    return x if x.dtype == object and to == TensorProto.DOUBLE else x.astype(dtype).astype(float)


def _dropout(call: Call) -> Tensor:
    training = call.optional(2)
    if training is not None and training.any():
        raise InputError("it is in training mode; export the model in evaluation mode")
    return call[0]


def _shape(call: Call) -> Tensor:
    return np.array(call[0].shape[call.get("start", 0) : call.get("end")], dtype=np.int64)


def _reshape(call: Call) -> Tensor:
    x, shape = call[0], call.integers(1, "shape")
    if not call.get("allowzero"):
        shape = [x.shape[axis] if side == 0 else side for axis, side in enumerate(shape)]
    return x.reshape(shape)


def _flatten(call: Call) -> Tensor:
    x, axis = call[0], call.get("axis", 1)
    if abs(axis) > x.ndim:
        raise InputError(f"axis {axis} is out of range for shape {x.shape}")
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _squeeze(call: Call) -> Tensor:
    return call[0].squeeze(tuple(call.integers(1, "axes", [])) or None)


def _expand(call: Call) -> Tensor:
    shape = np.broadcast_shapes(call[0].shape, tuple(call.integers(1, "shape")))
    call.tracer.reserve(shape)
    return np.broadcast_to(call[0], shape)


def _of_one_type(parts: list[Tensor]) -> list[Tensor]:
    return list(map(exact, parts)) if any(part.dtype == object for part in parts) else parts


def _concat(call: Call) -> Tensor:
    parts = call.all()
    call.tracer.reserve([sum(part.size for part in parts)])
    return np.concatenate(_of_one_type(parts), call.get("axis", 1))


def _equal(call: Call) -> Tensor:
    left, right = (constant(call[position], "operands") for position in (0, 1))
    call.tracer.reserve(np.broadcast_shapes(left.shape, right.shape))
    return np.asarray(exact(left) == exact(right))


def _where(call: Call) -> Tensor:
    condition = constant(call[0], "condition")
    call.tracer.reserve(np.broadcast_shapes(*(operand.shape for operand in call.all())))
    return np.where(condition, *_of_one_type([call[1], call[2]]))


def _split(call: Call) -> list[Tensor]:
    x, axis = call[0], call.get("axis", 0)
    side = x.shape[axis]
    each = -(-side // call.results)
    sizes = call.integers(
        1, "split", [each] * (call.results - 1) + [side - each * (call.results - 1)]
    )
    if sum(sizes) != side or min(sizes) < 0 or len(sizes) != call.results:
        raise InputError(f"parts of sizes {sizes} do not make up an axis of {side}")
    return np.split(x, np.cumsum(sizes[:-1], dtype=int), axis)


def _slice(call: Call) -> Tensor:
    x, starts, ends = call[0], call.integers(1, "starts"), call.integers(2, "ends")
    axes = call.integers(3, "axes", range(len(starts)))
    steps = call.integers(4, "steps", [1] * len(starts))
    index = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        # Going backwards from before the first entry, ONNX takes that entry and Python none.
        index[axis] = slice(max(start, -x.shape[axis]), end, step)
    return np.asarray(x[tuple(index)])


def _gather(call: Call) -> Tensor:
    x, indices, axis = call[0], call[1], call.get("axis", 0)
    if not is_integral(indices):
        raise InputError("its indices must be constant integers")
    call.tracer.reserve([indices.size, x.size // max(1, x.shape[axis])])
    return np.asarray(x.take(indices, axis), dtype=x.dtype)


def _pad(call: Call) -> Tensor:
    x, mode = call[0], call.get("mode", "constant")
    if mode != "constant":
        raise InputError(f"mode {mode!r} is not supported")
    amounts = call.integers(1, "paddings" if call.opset == 1 else "pads")
    axes = call.integers(3, "axes", range(x.ndim))
    pads = [(0, 0)] * x.ndim
    for axis, before, after in zip(axes, amounts[: len(axes)], amounts[len(axes) :], strict=True):
        pads[axis] = (before, after)
    value = call.setting(2, "value")
    return padded(call.tracer, x, pads, 0 if value is None else value)


SHAPE_OPERATORS: dict[str, Operator] = {
    "Cast": _cast,
    "Concat": _concat,
    "Constant": _constant,
    "ConstantOfShape": _constant_of_shape,
    "Dropout": _dropout,
    "Equal": _equal,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "Identity": lambda call: call[0],
    "Pad": _pad,
    "Reshape": _reshape,
    "Shape": _shape,
    "Slice": _slice,
    "Split": _split,
    "Squeeze": _squeeze,
    "Transpose": lambda call: call[0].transpose(call.get("perm")),
    "Unsqueeze": lambda call: np.expand_dims(call[0], tuple(call.integers(1, "axes"))),
    "Where": _where,
}
