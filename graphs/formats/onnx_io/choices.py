"""ONNX operators that compare, choose, or change a type."""

from collections.abc import Callable
from functools import partial
from operator import add, eq, ge, gt, le, lt, sub
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator, Result, is_integral
from graphs.formats.onnx_io.constants import entrywise
from graphs.formats.onnx_io.tensors import READ_TYPES, type_name
from graphs.formats.tracing import conditions
from graphs.formats.tracing.conditions import Switched


def _compare(relation: Callable[[Any, Any], Any], call: Call) -> Result:
    if call.is_constant():
        return entrywise(relation, 2, call)
    return conditions.compared(relation, call.tracer, call[0], call[1])


def _logical(function: np.ufunc, call: Call) -> Result:
    if call.is_constant():
        return entrywise(function, function.nin, call)
    return conditions.logical(function, *(call.value(k).exact for k in range(function.nin)))


def _sign(call: Call) -> Result:
    return entrywise(np.sign, 1, call) if call.is_constant() else conditions.signs(call[0])


def _where(call: Call) -> Result:
    condition = call.value(0).exact
    if not isinstance(condition, Switched):
        condition = call.rounded(0)
    return conditions.where(call.tracer, condition, call.value(1).exact, call.value(2).exact)


def _shrink(call: Call) -> Result:
    tracer, x, threshold, shift = call.tracer, call[0], call.get("lambd", 0.5), call.get("bias", 0)
    upper = conditions.where_greater(tracer, x, threshold, tracer.apply(sub, x, shift), 0)
    return conditions.where_greater(tracer, -threshold, x, tracer.apply(add, x, shift), upper)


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
    if isinstance(value.exact, Switched):
        return conditions.as_type(value.exact, is_real=dtype.kind not in "iub")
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
    "And": partial(_logical, np.logical_and),
    "Cast": _cast,
    "CastLike": _cast,
    "Equal": partial(_compare, eq),
    "Greater": partial(_compare, gt),
    "GreaterOrEqual": partial(_compare, ge),
    "Less": partial(_compare, lt),
    "LessOrEqual": partial(_compare, le),
    "Not": partial(_logical, np.logical_not),
    "Or": partial(_logical, np.logical_or),
    "Shrink": _shrink,
    "Sign": _sign,
    "Where": _where,
    "Xor": partial(_logical, np.logical_xor),
}
