"""The layers that frameworks offer, written with ReLUs and exact affine maps."""

import logging
import math
from collections.abc import Sequence
from operator import add, mul, sub
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq

from graphs.errors import InputError
from graphs.formats.tracing.affine import Affine, Tensor, constant, exact, forms, tensor_of
from graphs.formats.tracing.tracer import Tracer
from graphs.rationals import ZERO


def leaky_relu(tracer: Tracer, x: Tensor, slope: Any) -> Tensor:
    """``relu(x) + slope * (x - relu(x))``: one neuron and a skip. Slope -1 gives ``abs``."""
    positive = tracer.relu(x)
    return tracer.apply(add, positive, tracer.apply(mul, tracer.apply(sub, x, positive), slope))


def maximum(tracer: Tracer, a: Tensor, b: Tensor) -> Tensor:
    """``b + relu(a - b)``, where b is the constant if there is one."""
    a, b = (a, b) if forms(a) else (b, a)
    return tracer.apply(add, b, tracer.relu(tracer.apply(sub, a, b)))


def minimum(tracer: Tracer, a: Tensor, b: Tensor) -> Tensor:
    """``a - relu(a - b)``, where b is the constant if there is one."""
    a, b = (a, b) if forms(a) else (b, a)
    return tracer.apply(sub, a, tracer.relu(tracer.apply(sub, a, b)))


def clip(tracer: Tracer, x: Tensor, low: Any, high: Any, *, is_double: bool) -> Tensor:
    """``min(max(x, low), high)``, with bounds that broadcast. Either may be None.

    Exporters write "no bound" as an infinity, or as the largest float of the model's type.
    """
    largest = float(np.finfo(np.float64 if is_double else np.float32).max)
    low = np.asarray(-math.inf if low is None else low)
    high = np.asarray(math.inf if high is None else high)
    tracer.reserve(np.broadcast_shapes(x.shape, low.shape, high.shape))
    x, low, high = np.broadcast_arrays(exact(x), low.astype(object), high.astype(object))
    result = x.copy()
    below = np.array([_is_bound(entry, -largest) for entry in low.flat], bool).reshape(x.shape)
    above = np.array([_is_bound(entry, largest) for entry in high.flat], bool).reshape(x.shape)
    floors, ceilings = _exact_entries(low[below]), _exact_entries(high[above])
    if forms(floors) or forms(ceilings):
        result[below] = maximum(tracer, x[below], floors)
        result[above] = minimum(tracer, result[above], ceilings)
        return result
    # With constant bounds in order, both neurons can read x itself.
    floors = _exact_entries(np.minimum(low, np.where(above, high, low))[below])
    result[below] = maximum(tracer, x[below], floors)
    excess = tracer.relu(tracer.apply(sub, x[above], ceilings))
    result[above] = tracer.apply(sub, result[above], excess)
    return result


def _is_bound(entry: Any, extreme: float) -> bool:
    if isinstance(entry, Affine):
        return True
    return not (entry >= extreme if extreme > 0 else entry <= extreme)


def _exact_entries(mixed: Tensor) -> Tensor:
    return tensor_of((exact(entry).item() for entry in mixed.flat), mixed.shape)


def power(tracer: Tracer, x: Tensor, exponent: Any) -> Tensor:
    """``x ** 1``, which is how a norm or a pooling of order 1 is written."""
    if np.any(np.asarray(exponent) != 1):
        raise InputError("only the power 1 of the input is piecewise linear")
    return tracer.apply(mul, x, exponent)


def batch_norm(tracer: Tracer, x: Tensor, statistics: Sequence[Any], epsilon: float) -> Tensor:
    """Normalise along axis 1 by ``statistics``: scale, shift, mean and variance."""
    scale, shift, mean, variance = (
        array.reshape(array.shape + (1,) * (x.ndim - 1 - array.ndim))
        for array in (constant(np.asarray(values), "statistics") for values in statistics)
    )
    squares = tracer.apply(add, variance, epsilon)
    factors = tensor_of((_inverse_root(tracer, square) for square in squares.flat), squares.shape)
    scaled = tracer.apply(mul, tracer.apply(sub, x, mean), tracer.apply(mul, scale, factors))
    return tracer.apply(add, scaled, shift)


def _inverse_root(tracer: Tracer, square: mpq) -> mpq:
    if square <= 0:
        raise InputError("a variance plus epsilon is not positive")
    if gmpy2.is_square(square.numerator) and gmpy2.is_square(square.denominator):
        return mpq(gmpy2.isqrt(square.denominator), gmpy2.isqrt(square.numerator))
    tracer.rounded_roots += 1
    with gmpy2.context(precision=200):
        return mpq(gmpy2.mpfr(gmpy2.rec_sqrt(square), 53))


def report_rounding(tracer: Tracer) -> None:
    """Say so if rounding made the traced network differ from the model."""
    for note in sorted(tracer.notes):
        logging.getLogger("graphs").warning("note: %s", note)
    if tracer.rounded_roots:
        logging.getLogger("graphs").warning(
            "note: batch normalisation: %d irrational factor(s) 1/sqrt(variance + epsilon) were "
            "rounded to 53 bits (relative error below 2^-52). Results are exact for the rounded "
            "network.",
            tracer.rounded_roots,
        )


def added_at(tracer: Tracer, x: Tensor, index: Any, updates: Tensor) -> Tensor:
    """``x[index] += updates`` on a copy, where an entry that is named twice gets both."""
    places = np.arange(x.size).reshape(x.shape)[index]
    tracer.reserve(places.shape, steps_each=np.bincount(places.ravel(), minlength=1).max())
    result = exact(x).flatten()
    np.add.at(result, places.ravel(), np.broadcast_to(exact(updates), places.shape).ravel())
    return result.reshape(x.shape)


def padded(
    tracer: Tracer,
    x: Tensor,
    pads: Sequence[tuple[int, int]],
    value: Any = ZERO,
    mode: Any = "constant",
) -> Tensor:
    """Add a border ``(before, after)`` on each axis, in a mode of numpy's. A negative one crops."""
    sides = list(zip(x.shape, pads, strict=True))
    kept = x[tuple(slice(max(0, -a), max(0, n - max(0, -b))) for n, (a, b) in sides)]
    borders = [(max(0, a), max(0, b)) for a, b in pads]
    tracer.reserve(n + a + b for n, (a, b) in zip(kept.shape, borders, strict=True))
    if mode != "constant":
        return np.asarray(np.pad(kept, borders, mode))
    return np.pad(exact(kept), borders, constant_values=exact(value).reshape(()))
