"""Comparisons that depend on the input, and the continuous choices that can be made with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import add, gt, mul, sub
from typing import Any

import numpy as np
from gmpy2 import mpq, sign

from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor, dot, exact, forms, tensor_of
from graphs.formats.tracing.gating import Level, gated
from graphs.formats.tracing.tracer import Tracer
from graphs.limits import MAX_FORMULA_DEPTH, check_limit

_AS_NUMBER = "a comparison of the input is used as a number, which is not continuous"


@dataclass(frozen=True)
class Condition:
    """A tensor of step functions. Each entry is the ``level`` of that entry of the ``gaps``.

    Of a gap that depends on the input, the level looks at the sign alone.
    """

    gaps: tuple[Tensor, ...]
    level: Level
    is_truth: bool = True  # whether the level is always 0 or 1

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(gap.shape for gap in self.gaps))


def compared(relation: Callable[[Any, Any], bool], tracer: Tracer, a: Any, b: Any) -> Condition:
    """Where a relation such as ``operator.gt`` holds between a and b."""
    gap = tracer.apply(sub, as_number(a), as_number(b))
    return Condition((gap,), lambda gaps: relation(gaps[0], 0))


def signs(x: Tensor) -> Condition:
    return Condition((exact(x),), lambda gaps: sign(gaps[0]), is_truth=False)


def logical(function: Callable[..., Any], *operands: Any) -> Condition:
    """A function such as ``numpy.logical_and`` of the truth of conditions and constants."""
    return _combined(lambda *levels: bool(function(*map(bool, levels))), operands, is_truth=True)


def _combined(function: Callable[..., Any], operands: Sequence[Any], is_truth: bool) -> Condition:
    parts = [
        part if isinstance(part, Condition) else _constant_condition(part) for part in operands
    ]
    ends = np.cumsum([len(part.gaps) for part in parts]).tolist()
    check_limit(ends[-1], MAX_FORMULA_DEPTH, "comparisons in one condition")

    def level(gaps: Sequence[mpq]) -> Any:
        shares = zip(parts, [0, *ends], ends, strict=False)
        return function(*(part.level(gaps[start:end]) for part, start, end in shares))

    return Condition(tuple(gap for part in parts for gap in part.gaps), level, is_truth)


def _constant_condition(value: Any) -> Condition:
    if forms(entries := exact(value)):
        raise InputError(_AS_NUMBER)
    return Condition((entries,), lambda gaps: gaps[0], is_truth=False)


def as_number(value: Any) -> Any:
    """The value itself, unless it is a comparison, which as a number would be a step."""
    if isinstance(value, Condition):
        raise InputError(_AS_NUMBER)
    return value


def as_type(condition: Condition, is_real: bool) -> Condition:
    """A condition after a cast. Only 0 and 1 are the same in every type."""
    if not is_real and not condition.is_truth:
        raise InputError("a cast to an integer type is not piecewise linear")
    return condition


def arithmetic(operation: Callable[[Any, Any], Any], tracer: Tracer, a: Any, b: Any) -> Any:
    """Add, subtract or multiply values that may be masks, as in ``x * (1 - (x > 0).float())``."""
    if not isinstance(a, Condition) and not isinstance(b, Condition):
        return tracer.apply(operation, a, b)
    mask, other = (a, b) if isinstance(a, Condition) else (b, a)
    if operation is mul and not isinstance(other, Condition) and forms(np.asarray(other)):
        return _product(tracer, mask, other)
    return _combined(operation, (a, b), is_truth=False)


def where(tracer: Tracer, condition: Any, a: Any, b: Any) -> Tensor:
    """a where the condition holds and b elsewhere, if that is continuous."""
    a, b = np.asarray(as_number(a)), np.asarray(as_number(b))
    if isinstance(condition, Condition):
        return tracer.apply(add, b, _product(tracer, condition, tracer.apply(sub, a, b)))
    tracer.reserve(np.broadcast_shapes(np.shape(condition), a.shape, b.shape))
    both = (exact(a), exact(b)) if object in (a.dtype, b.dtype) else (a, b)
    return np.where(condition, *both)


def where_greater(tracer: Tracer, x: Any, threshold: Any, a: Any, b: Any) -> Tensor:
    return where(tracer, compared(gt, tracer, x, threshold), a, b)


def _product(tracer: Tracer, condition: Condition, factor: Tensor) -> Tensor:
    shape = np.broadcast_shapes(condition.shape, factor.shape)
    tracer.reserve(shape, steps_each=10 * len(condition.gaps))
    rows = zip(*(np.broadcast_to(t, shape).flat for t in (factor, *condition.gaps)), strict=True)
    products = [gated(tracer, gaps, condition.level, entry) for entry, *gaps in rows]
    arguments = [argument for product in products for argument, _ in product.kinks]
    neurons = iter(tracer.relu(tensor_of(arguments, (len(arguments),))))
    entries = (
        known + dot([next(neurons) for _ in kinks], [weight for _, weight in kinks])
        for known, kinks in products
    )
    return tensor_of(entries, shape)
