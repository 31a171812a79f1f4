"""Comparisons that depend on the input, and the continuous choices that can be made with them."""

from dataclasses import dataclass
from operator import add, mul, sub
from typing import Any

import numpy as np
from gmpy2 import mpq

from graphs.errors import InputError
from graphs.formats.tracing.affine import Affine, Entry, Tensor, exact, tensor_of
from graphs.formats.tracing.tracer import Tracer
from graphs.rationals import ZERO

_JUMP = (
    "its two branches are not seen to agree where the condition changes, "
    "and only continuous networks can be analysed"
)


@dataclass(frozen=True)
class Condition:
    """Entry by entry, ``gap > 0`` if it is strict, else ``gap >= 0``."""

    gap: Tensor
    is_strict: bool


def greater(tracer: Tracer, a: Any, b: Any, *, is_strict: bool) -> Condition:
    return Condition(tracer.apply(sub, a, b), is_strict)


def negated(tracer: Tracer, condition: Condition) -> Condition:
    return greater(tracer, 0, condition.gap, is_strict=not condition.is_strict)


def as_number(value: Any) -> Any:
    """The value itself, unless it is a comparison, which as a number would be a step."""
    if isinstance(value, Condition):
        raise InputError("a comparison of the input is used as a number, which is not continuous")
    return value


def product(tracer: Tracer, a: Any, b: Any) -> Tensor:
    """``a * b``, where one factor may be a mask, as in ``x * (x > 0)``."""
    a, b = (b, a) if isinstance(b, Condition) else (a, b)
    return where(tracer, a, b, 0) if isinstance(a, Condition) else tracer.apply(mul, a, b)


def where(tracer: Tracer, condition: Any, a: Any, b: Any) -> Tensor:
    """a where the condition holds and b elsewhere, if that is continuous.

    For the condition g > 0, write a - b as ``slope * g + rest`` on that side, with a rest that is 0
    on the other side. Then the result is ``b + slope * relu(g) + rest``.
    """
    a, b = np.asarray(as_number(a)), np.asarray(as_number(b))
    if not isinstance(condition, Condition):
        tracer.reserve(np.broadcast_shapes(np.shape(condition), a.shape, b.shape))
        both = (exact(a), exact(b)) if object in (a.dtype, b.dtype) else (a, b)
        return np.where(condition, *both)
    jumps = tracer.apply(sub, a, b)
    tracer.reserve(shape := np.broadcast_shapes(condition.gap.shape, jumps.shape))
    pairs = zip(*(np.broadcast_to(t, shape).flat for t in (condition.gap, jumps)), strict=True)
    parts = [_split(tracer, gap, jump, condition.is_strict) for gap, jump in pairs]
    slopes, rests = (tensor_of((part[k] for part in parts), shape) for k in (0, 1))
    kinks = tracer.apply(mul, slopes, tracer.relu(condition.gap))
    return tracer.apply(add, b, tracer.apply(add, kinks, rests))


def _split(tracer: Tracer, gap: Entry, jump: Entry, is_strict: bool) -> tuple[mpq, Entry]:
    """A slope and a rest: jump = slope * gap + rest if gap > 0, and rest = 0 if gap <= 0."""
    if not isinstance(gap, Affine) or not gap.terms:
        value = _form(gap).bias
        holds = value > 0 if is_strict else value >= 0
        return ZERO, jump if holds else ZERO
    rest: Entry = ZERO
    for node, weight in _form(jump).terms.items():
        argument = None if node in gap.terms else tracer.relu_argument(node)
        line = None if argument is None else _as_function_of(gap, argument)
        if argument is None or line is None:
            continue
        # This neuron is relu(slope * gap + offset). Its mirror image is relu(-argument).
        slope, offset = line
        neuron = Affine({node: weight})
        mirror = neuron - argument * weight
        if slope * offset < 0:  # the kink is where gap > 0
            rest += neuron if slope > 0 else mirror
        else:  # there, the neuron is its argument throughout, or 0 throughout
            jump -= mirror if slope > 0 or offset > 0 else neuron
    line = _as_function_of(gap, _form(jump - rest))
    if line is None or line[1] != 0:
        raise InputError(_JUMP)
    return line[0], rest


def _form(entry: Entry) -> Affine:
    return entry if isinstance(entry, Affine) else Affine({}, entry)


def _as_function_of(gap: Affine, form: Affine) -> tuple[mpq, mpq] | None:
    """The slope and offset with which ``form = slope * gap + offset``, if there are any."""
    node, weight = next(iter(gap.terms.items()))
    slope = form.terms.get(node, ZERO) / weight
    offset = _form(form - gap * slope)
    return None if offset.terms else (slope, offset.bias)
