"""The tensors and attributes that an ONNX file stores, checked before they are loaded."""

from pathlib import Path
from typing import Any

from onnx import (
    AttributeProto,
    TensorProto,
    external_data_helper,
    helper,
    numpy_helper,
)

from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.tracer import Tracer
from graphs.limits import MAX_FILE_BYTES, check_limit

_type = TensorProto.DataType.Value
REAL_TYPES = frozenset(map(_type, ["FLOAT16", "BFLOAT16", "FLOAT", "DOUBLE"]))
INTEGER_TYPES = frozenset(_type(f"{u}INT{bits}") for u in ("", "U") for bits in (8, 16, 32, 64))
READ_TYPES = REAL_TYPES | INTEGER_TYPES | {TensorProto.BOOL}
_ATTRIBUTE_TYPES = frozenset(
    AttributeProto.AttributeType.Value(name)
    for name in ("FLOAT", "FLOATS", "INT", "INTS", "STRING", "STRINGS", "TENSOR")
)


def type_name(code: int) -> str:
    """The name that ONNX gives to an element type."""
    return str(TensorProto.DataType.Name(code)).lower()


def stored_tensor(tracer: Tracer, proto: TensorProto, folder: Path) -> Tensor:
    """The values, in the type in which they are stored."""
    if proto.data_type not in READ_TYPES:
        raise InputError(f"tensor {proto.name!r} has unsupported type {type_name(proto.data_type)}")
    if min(proto.dims, default=0) < 0:
        raise InputError(f"tensor {proto.name!r} has a negative size")
    tracer.reserve(proto.dims)
    if external_data_helper.uses_external_data(proto):
        _check_external(proto, folder)
    return numpy_helper.to_array(proto, str(folder))


def _check_external(proto: TensorProto, folder: Path) -> None:
    info = external_data_helper.ExternalDataInfo(proto)
    file = (folder / info.location).resolve()
    place = f"the external data {info.location!r} of tensor {proto.name!r}"
    if not file.is_relative_to(folder):
        raise InputError(f"{place} lies outside the model's folder")
    if not file.is_file():
        raise InputError(f"{place} is missing")
    check_limit(file.stat().st_size, MAX_FILE_BYTES, f"bytes in {place}")


def attribute_value(tracer: Tracer, attribute: AttributeProto, folder: Path) -> Any:
    """An attribute as a Python value or an array."""
    if attribute.type not in _ATTRIBUTE_TYPES:
        raise InputError(f"attribute {attribute.name!r} is not made of numbers or text")
    value = helper.get_attribute_value(attribute)
    if isinstance(value, TensorProto):
        return stored_tensor(tracer, value, folder)
    if attribute.type == AttributeProto.STRINGS:
        return [word.decode() for word in value]
    return value.decode() if isinstance(value, bytes) else value
