"""ONNX operators that compare, choose, or change a type."""

from functools import partial
from operator import add, sub
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, Result, is_integral
from graphs.formats.onnx_io.constants import entrywise
from graphs.formats.onnx_io.tensors import READ_TYPES, type_name
from graphs.formats.tracing import conditions
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.conditions import Condition


def _greater(larger: int, smaller: int, is_strict: bool, call: Call) -> Result:
    a, b = call.value(larger), call.value(smaller)
    if a.rounded is None or b.rounded is None:
        return conditions.greater(call.tracer, call[larger], call[smaller], is_strict=is_strict)
    compare = np.greater if is_strict else np.greater_equal
    return entrywise(lambda *sides: compare(sides[larger], sides[smaller]), 2, call)


def _not(call: Call) -> Result:
    if isinstance(condition := call.value(0).exact, Condition):
        return conditions.negated(call.tracer, condition)
    return entrywise(np.logical_not, 1, call)


def _where(call: Call) -> Tensor:
    condition = call.value(0).exact
    if not isinstance(condition, Condition):
        condition = call.rounded(0)
    return conditions.where(call.tracer, condition, call[1], call[2])


def _shrink(call: Call) -> Tensor:
    tracer, x, threshold, shift = call.tracer, call[0], call.get("lambd", 0.5), call.get("bias", 0)
    above = conditions.greater(tracer, x, threshold, is_strict=True)
    below = conditions.greater(tracer, -threshold, x, is_strict=True)
    upper = conditions.where(tracer, above, tracer.apply(sub, x, shift), 0)
    return conditions.where(tracer, below, tracer.apply(add, x, shift), upper)


def cast_type(call: Call) -> np.dtype[Any]:
    """The type that a Cast names, or that of the second operand of a CastLike."""
    if call.has(1):
        return call.value(1).dtype
    to = call.get("to")
    to = TensorProto.DataType.Value(to) if isinstance(to, str) else to
    if to not in READ_TYPES:
        raise InputError(f"a cast to {type_name(to)} is not supported")
    return np.dtype(helper.tensor_dtype_to_np_dtype(to))


def _cast(call: Call) -> Result:
    value, dtype = call.value(0), cast_type(call)
    if isinstance(value.exact, Condition):
        return value.exact
    x, to_integers = value.exact, dtype.kind in "iub"
    if value.rounded is None and to_integers:
        raise InputError(f"a cast to {dtype} is not piecewise linear")
    if value.rounded is None or (x.dtype == object and dtype == np.float64):
        return x
    if dtype.kind in "iu" and not is_integral(x):
        x, limits = np.trunc(x.astype(float)), np.iinfo(dtype)
        if not np.all((limits.min <= x) & (x < limits.max + 1)):
            raise InputError(f"it casts a float outside the range of {dtype}, which is undefined")
    return np.asarray(x.astype(float) if x.dtype == object else x).astype(dtype)


CHOICE_OPERATORS: dict[str, Operator] = {
    "Cast": _cast,
    "CastLike": _cast,
    "Greater": partial(_greater, 0, 1, True),
    "GreaterOrEqual": partial(_greater, 0, 1, False),
    "Less": partial(_greater, 1, 0, True),
    "LessOrEqual": partial(_greater, 1, 0, False),
    "Not": _not,
    "Shrink": _shrink,
    "Where": _where,
}
