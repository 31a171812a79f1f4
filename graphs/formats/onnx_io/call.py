"""One node of an ONNX graph, with its operands at hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.conditions import Switched, as_number
from graphs.formats.tracing.tracer import Tracer

# Attributes that concern only training, memory, or types that are refused anyway.
_WITHOUT_EFFECT = {"consumed_inputs", "momentum", "round_mode", "saturate", "seed", "storage_order"}


class Value(NamedTuple):
    """A tensor of the graph. A constant also has the entries that a runtime holds for it."""

    exact: "Tensor | Switched"
    dtype: np.dtype[Any]
    rounded: Tensor | None = None

    @staticmethod
    def stored(array: Tensor) -> "Value":
        return Value(array, array.dtype, array)


@dataclass(frozen=True)
class Call:
    """What an operator sees. It notes what is looked at, so that nothing is silently ignored."""

    tracer: Tracer
    opset: int
    operands: Sequence[Value | None]
    attributes: dict[str, Any]
    results: int
    _seen: set[int | str] = field(default_factory=set)

    def value(self, position: int) -> Value:
        self._seen.add(position)
        operand = self.operands[position] if position < len(self.operands) else None
        if operand is None:
            raise InputError(f"operand {position + 1} is missing")
        return operand

    def __getitem__(self, position: int) -> Tensor:
        tensor: Tensor = as_number(self.value(position).exact)
        return tensor

    def has(self, position: int) -> bool:
        return position < len(self.operands) and self.operands[position] is not None

    def all(self) -> list[Tensor]:
        """The operands of an operator that takes one or more."""
        return [self[position] for position in range(max(1, len(self.operands)))]

    def optional(self, position: int) -> Tensor | None:
        return self[position] if self.has(position) else None

    def is_constant(self) -> bool:
        return all(value is None or value.rounded is not None for value in self.operands)

    def rounded(self, position: int) -> Tensor:
        """A constant operand as a runtime holds it. Sizes, indices and truth depend on that."""
        array = self.value(position).rounded
        if array is None:
            raise InputError(f"operand {position + 1} must not depend on the input")
        return array

    def get(self, name: str, default: Any = None) -> Any:
        self._seen.add(name)
        return self.attributes.get(name, default)

    def choice(self, name: str, *known: str) -> str:
        """An attribute that must be one of the known words, of which the first is the default."""
        word: str = self.get(name) or known[0]
        if word not in known:
            raise InputError(f"{name} {word!r} is not supported")
        return word

    def setting(self, position: int, name: str) -> Any:
        """A value that old opsets give as an attribute and new ones as an operand, or None."""
        return self.get(name) if name in self.attributes else self.optional(position)

    def integers(self, position: int, name: str, default: Sequence[int] | None = None) -> list[int]:
        """A setting that is a list of integers. Without a default it is required."""
        values = self.setting(position, name)
        if values is None and default is not None:
            return list(default)
        values = np.asarray(values)
        if values.ndim > 1 or (values.size and not is_integral(values)):
            raise InputError(f"'{name}' must be a list of constant integers")
        return [int(value) for value in values.flat]

    def refuse_what_was_not_read(self) -> None:
        for name in self.attributes:
            if name not in self._seen and name not in _WITHOUT_EFFECT:
                raise InputError(f"its attribute {name!r} is not supported")
        for position in range(len(self.operands)):
            if self.has(position) and position not in self._seen:
                raise InputError(f"its operand {position + 1} is not supported")


Result: TypeAlias = "Tensor | Switched | list[Tensor]"
Operator: TypeAlias = Callable[[Call], Result]


def is_integral(tensor: "Tensor | Value") -> bool:
    """Whether this holds shapes, indices or truth values, which follow integer arithmetic."""
    return tensor.dtype.kind in "iub"
