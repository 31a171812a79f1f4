"""ONNX operators that move or select entries and do no arithmetic on them."""

import math
from typing import Any

import numpy as np

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, Result, is_integral
from graphs.formats.tracing.affine import Tensor, exact
from graphs.formats.tracing.conditions import where
from graphs.formats.tracing.layers import added_at, padded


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


def _split(call: Call) -> list[Tensor]:
    x, axis = call[0], call.get("axis", 0)
    if call.get("num_outputs", call.results) != call.results:
        raise InputError(f"num_outputs does not match its {call.results} outputs")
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
    x, indices, axis = call[0], _indices(call), call.get("axis", 0)
    call.tracer.reserve([indices.size, x.size // max(1, x.shape[axis])])
    return np.asarray(x.take(indices, axis), dtype=x.dtype)


def _indices(call: Call) -> Tensor:
    if not is_integral(call[1]):
        raise InputError("its indices must be constant integers")
    return call[1]


def _element_index(call: Call) -> tuple[Tensor, ...]:
    index: list[Tensor] = list(np.indices(call[1].shape, sparse=True))
    index[call.get("axis", 0)] = _indices(call)
    return tuple(index)


def _gather_nd(call: Call) -> Tensor:
    x, indices = call[0], _indices(call)
    batches = np.indices(indices.shape[:-1], sparse=True)[: call.get("batch_dims", 0)]
    call.tracer.reserve([*indices.shape[:-1], *x.shape[len(batches) + indices.shape[-1] :]])
    return np.asarray(x[(*batches, *np.moveaxis(indices, -1, 0))], dtype=x.dtype)


def _scatter(index: Any, call: Call) -> Tensor:
    x, updates = _of_one_type([call[0], call[2]])
    if call.choice("reduction", "none", "add") == "add":
        return added_at(call.tracer, x, index, updates)
    result = x.copy()
    result[index] = updates
    return result


def _tile(call: Call) -> Tensor:
    x, repeats = call[0], call.integers(1, "repeats")
    call.tracer.reserve(side * count for side, count in zip(x.shape, repeats, strict=True))
    return np.tile(x, repeats)


def _triangle(call: Call) -> Result:
    x, [diagonal] = call[0], call.integers(1, "k", [0])
    rows, columns = np.indices(x.shape[-2:])
    is_kept = columns - rows >= diagonal if call.get("upper", 1) else columns - rows <= diagonal
    return where(call.tracer, is_kept, x, np.zeros((), call.value(0).dtype))


def _depth_to_space(call: Call) -> Tensor:
    x, block = call[0], call.get("blocksize")
    batch, _, height, width = x.shape
    if call.choice("mode", "DCR", "CRD") == "DCR":
        blocks = x.reshape(batch, block, block, -1, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        blocks = x.reshape(batch, -1, block, block, height, width).transpose(0, 1, 4, 2, 5, 3)
    return blocks.reshape(batch, -1, height * block, width * block)


def _space_to_depth(call: Call) -> Tensor:
    x, block = call[0], call.get("blocksize")
    batch, channels, height, width = x.shape
    blocks = x.reshape(batch, channels, height // block, block, width // block, block)
    order = {"DCR": (0, 3, 5, 1, 2, 4), "CRD": (0, 1, 3, 5, 2, 4)}[
        call.choice("mode", "DCR", "CRD")
    ]
    return blocks.transpose(order).reshape(batch, -1, height // block, width // block)


def _pad(call: Call) -> Tensor:
    x, mode = call[0], call.choice("mode", "constant", "edge", "reflect", "wrap")
    amounts = call.integers(1, "paddings" if call.opset == 1 else "pads")
    axes = call.integers(3, "axes", range(x.ndim))
    pads = [(0, 0)] * x.ndim
    for axis, before, after in zip(axes, amounts[: len(axes)], amounts[len(axes) :], strict=True):
        pads[axis] = (before, after)
    value = call.setting(2, "value")
    return padded(call.tracer, x, pads, 0 if value is None else value, mode)


SHAPE_OPERATORS: dict[str, Operator] = {
    "Concat": _concat,
    "DepthToSpace": _depth_to_space,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "GatherElements": lambda call: np.asarray(call[0][_element_index(call)]),
    "GatherND": _gather_nd,
    "Identity": lambda call: call.value(0).exact,
    "Pad": _pad,
    "Reshape": _reshape,
    "ScatterElements": lambda call: _scatter(_element_index(call), call),
    "ScatterND": lambda call: _scatter((*np.moveaxis(_indices(call), -1, 0), ...), call),
    "Shape": _shape,
    "Size": lambda call: np.array(call[0].size, np.int64),
    "Slice": _slice,
    "SpaceToDepth": _space_to_depth,
    "Split": _split,
    "Squeeze": _squeeze,
    "Tile": _tile,
    "Transpose": lambda call: call[0].transpose(call.get("perm")),
    "Trilu": _triangle,
    "Unsqueeze": lambda call: np.expand_dims(call[0], tuple(call.integers(1, "axes"))),
}
