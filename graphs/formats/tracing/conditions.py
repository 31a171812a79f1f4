"""Values that switch with a comparison of the input. They become tensors once they are continuous.

A jump may cancel later: tf2onnx writes a choice as ``mask * a + (1 - mask) * b``.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import gt, sub
from typing import Any

import numpy as np
from gmpy2 import mpq, sign

from graphs.errors import InputError
from graphs.formats.tracing.affine import Entry, Tensor, dot, exact, forms, tensor_of
from graphs.formats.tracing.gluing import Branch, glued
from graphs.formats.tracing.tracer import Tracer
from graphs.limits import MAX_FORMULA_DEPTH, check_limit


@dataclass(frozen=True)
class Switched:
    """A tensor that may jump. Entry by entry, the signs of the gaps select a ``branch``."""

    gaps: tuple[Tensor, ...]
    values: tuple[Tensor, ...]
    branch: Branch
    is_truth: bool = False  # whether it is always 0 or 1
    origin: str = "a choice"  # the step that made it, for messages

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(part.shape for part in self.gaps + self.values))

    @property
    def is_step(self) -> bool:
        """Whether each branch is a constant."""
        return not any(map(forms, self.values))


def compared(relation: Callable[[Any, Any], bool], tracer: Tracer, a: Any, b: Any) -> Switched:
    """Where a relation such as ``operator.gt`` holds between a and b."""
    gap = tracer.apply(sub, as_number(a), as_number(b))
    return Switched((gap,), (), lambda gaps, _: mpq(relation(gaps[0], 0)), is_truth=True)


def signs(x: Tensor) -> Switched:
    return Switched((exact(as_number(x)),), (), lambda gaps, _: mpq(sign(gaps[0])))


def logical(function: Callable[..., Any], *operands: Any) -> Switched:
    """A function such as ``numpy.logical_and`` of the truth of conditions and constants."""
    found = _combined(lambda *parts: mpq(bool(function(*map(bool, parts)))), operands)
    if not found.is_step:
        raise InputError("its operands must be comparisons or constants")
    return Switched(found.gaps, found.values, found.branch, is_truth=True)


def as_number(value: Any) -> Any:
    """The value itself, unless it jumps."""
    if not isinstance(value, Switched):
        return value
    if value.is_step:
        raise InputError("a comparison of the input is used as a number, which is not continuous")
    raise InputError(
        f"the branches of {value.origin} are not seen to agree where a condition changes, "
        "and only continuous networks can be analysed"
    )


def made_by(origin: str, value: Any) -> Any:
    """The value, which remembers its origin if it jumps."""
    return replace(value, origin=origin) if isinstance(value, Switched) else value


def as_type(value: Switched, is_real: bool) -> Switched:
    """The value after a cast. Only 0 and 1 are the same in every type."""
    if not is_real and not value.is_truth:
        raise InputError("a cast to an integer type is not piecewise linear")
    return value


def arithmetic(
    operation: Callable[[Any, Any], Any], tracer: Tracer, a: Any, b: Any
) -> Tensor | Switched:
    """Add, subtract or multiply values that may jump, as in ``x * (x > 0)``."""
    if isinstance(a, Switched) or isinstance(b, Switched):
        return _settled(tracer, _combined(operation, (a, b)))
    return tracer.apply(operation, a, b)


def where(tracer: Tracer, condition: Any, a: Any, b: Any) -> Tensor | Switched:
    """a where the condition holds, and b elsewhere."""
    if any(isinstance(part, Switched) for part in (condition, a, b)):
        operands = logical(bool, condition), a, b
        return _settled(tracer, _combined(lambda holds, a, b: a if holds else b, operands))
    a, b = np.asarray(a), np.asarray(b)
    tracer.reserve(np.broadcast_shapes(np.shape(condition), a.shape, b.shape))
    both = (exact(a), exact(b)) if object in (a.dtype, b.dtype) else (a, b)
    return np.where(condition, *both)


def where_greater(tracer: Tracer, x: Any, threshold: Any, a: Any, b: Any) -> Tensor | Switched:
    return where(tracer, compared(gt, tracer, x, threshold), a, b)


def _combined(function: Callable[..., Entry], operands: Sequence[Any]) -> Switched:
    parts = [
        part if isinstance(part, Switched) else Switched((), (exact(part),), lambda _, v: v[0])
        for part in operands
    ]
    gaps = tuple(gap for part in parts for gap in part.gaps)
    values = tuple(value for part in parts for value in part.values)
    check_limit(len(gaps + values), MAX_FORMULA_DEPTH, "terms in a value that jumps")
    gap_starts = [0, *accumulate(len(part.gaps) for part in parts)]
    value_starts = [0, *accumulate(len(part.values) for part in parts)]

    def branch(gaps: Sequence[mpq], values: Sequence[Entry]) -> Entry:
        shares = zip(parts, gap_starts, value_starts, strict=False)
        return function(*(part.branch(gaps[i:], values[j:]) for part, i, j in shares))

    return Switched(gaps, values, branch)


def _settled(tracer: Tracer, value: Switched) -> Tensor | Switched:
    """The value as a tensor, with a neuron for each new kink, if every entry is continuous."""
    parts, count = value.gaps + value.values, len(value.gaps)
    tracer.reserve(value.shape, steps_each=10 * len(parts))
    if value.is_step:
        return value
    found = []
    for row in zip(*(np.broadcast_to(part, value.shape).flat for part in parts), strict=True):
        if (entry := glued(tracer, row[:count], row[count:], value.branch)) is None:
            return value
        found.append(entry)
    arguments = [argument for entry in found for argument, _ in entry.kinks]
    neurons = iter(tracer.relu(tensor_of(arguments, (len(arguments),))))
    entries = (
        known + dot([next(neurons) for _ in kinks], [weight for _, weight in kinks])
        for known, kinks in found
    )
    return tensor_of(entries, value.shape)
