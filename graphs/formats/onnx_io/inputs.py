"""The shapes of a model's inputs. Only a batch axis gets a size that nobody gave."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import GraphProto, ValueInfoProto, helper

from graphs.errors import InputError, located
from graphs.formats.onnx_io.tensors import REAL_TYPES, type_name

ADVICE = "give the input's shape with --input-shape (in Python, input_shape=)"

# What exporters call the first axis when the user has not named it.
_UNNAMED = re.compile(r"|\?|n|b|none|unk__\d+|s\d+", re.IGNORECASE)


def input_shapes(
    graph: GraphProto, given: Sequence[Sequence[int]], batch: int = 1
) -> dict[str, list[int]]:
    """The shape of each input that is not a weight: as given, or else as declared."""
    inputs = _true_inputs(graph)
    if given and len(given) != len(inputs):
        raise InputError(
            f"the model has {len(inputs)} input tensor(s), and {len(given)} shape(s) were given; "
            "put a / between two shapes"
        )
    shapes = {}
    for position, value in enumerate(inputs):
        with located(f"input {value.name!r}"):
            if (element := value.type.tensor_type.elem_type) not in REAL_TYPES:
                raise InputError(f"it must be a tensor of floats, not of {type_name(element)}")
            shapes[value.name] = (
                _fitted(value, list(given[position])) if given else _declared(value, batch)
            )
    return shapes


def input_types(graph: GraphProto) -> dict[str, np.dtype[Any]]:
    return {
        value.name: helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        for value in _true_inputs(graph)
    }


def doubtful_batch(graph: GraphProto) -> str | None:
    """An axis that stands where a batch may, though neither its name nor the rank says so."""
    for value in _true_inputs(graph):
        sides = _sides(value)
        for axis, side in enumerate(sides):
            if isinstance(side, str) and "batch" not in side.lower():
                is_usual = axis == 0 and len(sides) > 1 and _UNNAMED.fullmatch(side)
                if not is_usual:
                    return f"input {value.name!r}: axis {axis} ({side!r})"
    return None


def _true_inputs(graph: GraphProto) -> list[ValueInfoProto]:
    stored = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in stored]


def _sides(value: ValueInfoProto) -> list[int | str]:
    """The size of each fixed axis, and the name of each dynamic one."""
    axes = value.type.tensor_type.shape.dim
    return [axis.dim_value if axis.dim_value > 0 else axis.dim_param for axis in axes]


def _declared(value: ValueInfoProto, batch: int) -> list[int]:
    if not value.type.tensor_type.HasField("shape"):
        raise InputError(f"it has no fixed shape; {ADVICE}")
    sides = _sides(value)
    dynamic = {axis: side for axis, side in enumerate(sides) if isinstance(side, str)}
    batches = [
        axis
        for axis, name in dynamic.items()
        if axis == 0 or "batch" in name.lower() or name in ("N", "B")
    ]
    for axis, name in dynamic.items():
        if axis not in batches[:1]:
            raise InputError(
                f"axis {axis} ({name!r}) of {sides} has no size, and only its batch size may be "
                f"dynamic; {ADVICE}"
            )
    return [side if isinstance(side, int) else batch for side in sides]


def _fitted(value: ValueInfoProto, shape: list[int]) -> list[int]:
    """The given shape, which may leave out a batch of 1, once it agrees with the declared one."""
    if not value.type.tensor_type.HasField("shape"):
        return shape
    sides = _sides(value)
    full = [1, *shape] if len(shape) == len(sides) - 1 else shape
    clashes = (isinstance(a, int) and a != b for a, b in zip(sides, full, strict=True))
    if len(full) != len(sides) or any(clashes):
        raise InputError(f"the given shape {shape} does not fit the declared shape {sides}")
    return full
