"""Run one ONNX node on exact values."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from graphs.errors import InputError
from graphs.formats.onnx_io.arithmetic import ARITHMETIC_OPERATORS
from graphs.formats.onnx_io.call import Call, Value
from graphs.formats.onnx_io.choices import CHOICE_OPERATORS, cast_type
from graphs.formats.onnx_io.constants import CONSTANT_OPERATORS, folded
from graphs.formats.onnx_io.recurrent import RECURRENT_OPERATORS
from graphs.formats.onnx_io.reductions import REDUCTION_OPERATORS
from graphs.formats.onnx_io.resizing import RESIZING_OPERATORS
from graphs.formats.onnx_io.selection import operator_name
from graphs.formats.onnx_io.shapes import SHAPE_OPERATORS
from graphs.formats.onnx_io.tensors import attribute_value
from graphs.formats.onnx_io.windows import WINDOW_OPERATORS
from graphs.formats.tracing.conditions import Switched, made_by
from graphs.formats.tracing.tracer import Tracer

OPERATORS = {
    **ARITHMETIC_OPERATORS,
    **CHOICE_OPERATORS,
    **CONSTANT_OPERATORS,
    **RECURRENT_OPERATORS,
    **REDUCTION_OPERATORS,
    **RESIZING_OPERATORS,
    **SHAPE_OPERATORS,
    **WINDOW_OPERATORS,
}

# From this position on, an operator looks at its operands' shapes or types and not at entries.
_ENTRIES_UNREAD_FROM = {"Shape": 0, "Size": 0, "CastLike": 1}

# What numpy and onnx raise when shapes, axes, types or stored bytes do not fit together.
_MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, onnx.checker.ValidationError)


@contextmanager
def place(name: str) -> Iterator[None]:
    """Turn what a malformed model raises into an InputError that starts with the name."""
    try:
        yield
    except _MALFORMED as error:
        raise InputError(f"{name}: {error}") from None


def node_place(node: onnx.NodeProto) -> str:
    return f"{operator_name(node)} node {node.name or next(iter(node.output), '')!r}"


def run_node(
    tracer: Tracer, node: onnx.NodeProto, operands: list[Value | None], opset: int, folder: Path
) -> list[Value]:
    """The node's results. Each attribute and operand is either used or refused."""
    for value in filter(None, operands):
        tracer.reserve(value.exact.shape)
    attributes = {entry.name: attribute_value(tracer, entry, folder) for entry in node.attribute}
    call = Call(tracer, opset, operands, attributes, len(list(filter(None, node.output))))
    name = operator_name(node)
    dtype = _result_type(name, call)
    read = filter(None, operands[: _ENTRIES_UNREAD_FROM.get(name)])
    if all(value.rounded is not None for value in read):
        results = folded(OPERATORS[name], call, dtype)
    elif name in CONSTANT_OPERATORS:
        raise InputError("it is not piecewise linear, so it must not depend on the input")
    else:
        found = made_by(node_place(node), OPERATORS[name](call))
        if dtype.kind in "iub" and not isinstance(found, Switched):
            raise InputError(f"a result of type {dtype} is not piecewise linear")
        results = [Value(part, dtype) for part in (found if isinstance(found, list) else [found])]
    call.refuse_what_was_not_read()
    return results


def _result_type(name: str, call: Call) -> np.dtype[Any]:
    if name in ("Cast", "CastLike"):
        return cast_type(call)
    typed = 1 if name in ("DequantizeLinear", "Where") else 0
    operand = call.operands[typed] if call.has(typed) else None
    return np.dtype(np.float32) if operand is None else operand.dtype
