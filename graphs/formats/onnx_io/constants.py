"""Constants: those that a graph states, and those that it computes without its input.

A runtime rounds each float and wraps each integer to its type. Sizes, indices and truth values
follow from those results. Weights do not: sums and quotients of floats stay exact.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, Result, Value, is_integral
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.conditions import as_number


def folded(operator: Operator, call: Call, dtype: np.dtype[Any]) -> list[Value]:
    """The results of a node whose operands are constants. Arithmetic gives this type."""
    held = [
        value if value is None or value.rounded is None else Value.stored(value.rounded)
        for value in call.operands
    ]
    results = _tensors(operator(replace(call, operands=held)))
    rounded = [in_type(result, dtype) if result.dtype == object else result for result in results]
    if all(map(is_integral, rounded)):
        return list(map(Value.stored, rounded))
    if any(value and value.exact is not value.rounded for value in call.operands):
        results = _tensors(operator(call))
    return [Value(a, b.dtype, b) for a, b in zip(results, rounded, strict=True)]


def _tensors(result: Result) -> list[Tensor]:
    return result if isinstance(result, list) else [np.asarray(as_number(result))]


def in_type(numbers: Tensor, dtype: np.dtype[Any]) -> Tensor:
    """Rationals rounded to a float type, or truncated and wrapped to an integer type."""
    if dtype.kind not in "iu":
        return numbers.astype(float).astype(dtype)
    wrapped = np.array([int(number) % 2**64 for number in numbers.flat], np.uint64)
    return wrapped.astype(dtype).reshape(numbers.shape)


def _constant(call: Call) -> Tensor:
    for name in ("value", "value_float", "value_floats", "value_int", "value_ints"):
        if name in call.attributes:
            return np.asarray(call.get(name), np.float32 if "float" in name else None)
    raise InputError("only dense numeric constants are supported")


def _constant_of_shape(call: Call) -> Tensor:
    shape = call.integers(0, "shape")
    call.tracer.reserve(shape)
    return np.full(shape, np.reshape(call.get("value", np.float32(0)), ()))


def _range(call: Call) -> Tensor:
    start, limit, step = (call.rounded(position).reshape(()) for position in range(3))
    count = max(0, int(-((start.item() - limit.item()) // step.item())))
    call.tracer.reserve([count])
    return np.asarray(start + np.arange(count).astype(start.dtype) * step)


def entrywise(function: Callable[..., Any], arity: int, call: Call) -> Tensor:
    """A numpy function of constants, in their own type."""
    operands = [call.rounded(position) for position in range(arity)]
    call.tracer.reserve(np.broadcast_shapes(*(operand.shape for operand in operands)))
    return np.asarray(function(*operands))


def inexact(function: Callable[..., Any], arity: int, call: Call) -> Tensor:
    result = entrywise(function, arity, call).astype(call.value(0).dtype)
    if not is_integral(result):
        call.tracer.notes.add(
            "a root, power or other function of constants was computed in floating point, as a "
            "runtime does. Results are exact for the rounded network."
        )
    return result


def _mod(call: Call) -> Tensor:
    return entrywise(np.fmod if call.get("fmod") else np.mod, 2, call)


def _reduction(function: Callable[..., Any], call: Call) -> Callable[[Tensor], Any]:
    axes, keeps = tuple(call.integers(1, "axes", [])), bool(call.get("keepdims", 1))
    over = axes if call.get("noop_with_empty_axes") else axes or None
    return partial(function, axis=over, dtype=call.value(0).dtype, keepdims=keeps)


def _norm(call: Call) -> Tensor:
    return inexact(lambda x: np.sqrt(_reduction(np.sum, call)(x * x)), 1, call)


# Each needs operands that do not depend on the input.
CONSTANT_OPERATORS: dict[str, Operator] = {
    "Ceil": partial(entrywise, np.ceil, 1),
    "Constant": _constant,
    "ConstantOfShape": _constant_of_shape,
    "Exp": partial(inexact, np.exp, 1),
    "Floor": partial(entrywise, np.floor, 1),
    "Mod": _mod,
    "Range": _range,
    "Reciprocal": partial(inexact, np.reciprocal, 1),
    "ReduceL2": _norm,
    "ReduceProd": lambda call: entrywise(_reduction(np.prod, call), 1, call),
    "Round": partial(entrywise, np.rint, 1),
    "Sqrt": partial(inexact, np.sqrt, 1),
}
