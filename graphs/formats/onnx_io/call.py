"""One node of an ONNX graph, with its operands at hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.tracer import Tracer


@dataclass(frozen=True)
class Call:
    """What an operator sees. An optional operand that the node leaves out is None."""

    tracer: Tracer
    opset: int
    operands: Sequence[Tensor | None]
    attributes: dict[str, Any]
    results: int

    def __getitem__(self, position: int) -> Tensor:
        operand = self.optional(position)
        if operand is None:
            raise InputError(f"operand {position + 1} is missing")
        return operand

    def all(self) -> list[Tensor]:
        """The operands of an operator that takes one or more."""
        return [self[position] for position in range(max(1, len(self.operands)))]

    def optional(self, position: int) -> Tensor | None:
        return self.operands[position] if position < len(self.operands) else None

    def get(self, name: str, default: Any = None) -> Any:
        return self.attributes.get(name, default)

    def setting(self, position: int, name: str) -> Any:
        """A value that old opsets give as an attribute and new ones as an operand, or None."""
        return self.get(name, self.optional(position))

    def integers(self, position: int, name: str, default: Sequence[int] | None = None) -> list[int]:
        """A setting that is a list of integers. Without a default it is required."""
        values = self.setting(position, name)
        if values is None and default is not None:
            return list(default)
        values = np.asarray(values)
        if values.ndim > 1 or (values.size and not is_integral(values)):
            raise InputError(f"'{name}' must be a list of constant integers")
        return [int(value) for value in values.flat]


Operator: TypeAlias = Callable[[Call], "Tensor | list[Tensor]"]


def is_integral(tensor: Tensor) -> bool:
    """Whether this holds shapes or indices, which follow integer arithmetic."""
    return tensor.dtype.kind in "iub"
