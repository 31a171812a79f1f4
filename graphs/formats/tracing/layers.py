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
from graphs.formats.tracing.affine import Tensor, constant, exact, forms, tensor_of
from graphs.formats.tracing.tracer import Tracer
from graphs.rationals import ZERO

# Exporters write "no bound" as an infinity or as the largest float32.
_UNBOUNDED = float(np.finfo(np.float32).max)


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


def clip(tracer: Tracer, x: Tensor, low: Any, high: Any) -> Tensor:
    """``min(max(x, low), high)`` for constant scalar bounds, either of which may be None."""
    low, high = _bound(low, -1), _bound(high, 1)
    if low is None:
        return x if high is None else minimum(tracer, x, high)
    if high is None:
        return maximum(tracer, x, low)
    low = exact(min(low.item(), high.item()))
    return tracer.apply(sub, maximum(tracer, x, low), tracer.relu(tracer.apply(sub, x, high)))


def _bound(value: Any, side: int) -> Tensor | None:
    if value is None:
        return None
    scalar = constant(np.asarray(value), "bounds").reshape(())
    return None if side * scalar.item() >= _UNBOUNDED else exact(scalar)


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
    """Say so if batch normalisation made the traced network differ from the model."""
    if tracer.rounded_roots:
        logging.getLogger("graphs").warning(
            "note: batch normalisation: %d irrational factor(s) 1/sqrt(variance + epsilon) were "
            "rounded to 53 bits (relative error below 2^-52). Results are exact for the rounded "
            "network.",
            tracer.rounded_roots,
        )


def padded(tracer: Tracer, x: Tensor, pads: Sequence[tuple[int, int]], value: Any = ZERO) -> Tensor:
    """Add a constant border, ``(before, after)`` on each axis. A negative border crops."""
    sides = list(zip(x.shape, pads, strict=True))
    kept = x[tuple(slice(max(0, -a), max(0, n - max(0, -b))) for n, (a, b) in sides)]
    borders = [(max(0, a), max(0, b)) for a, b in pads]
    tracer.reserve(n + a + b for n, (a, b) in zip(kept.shape, borders, strict=True))
    return np.pad(exact(kept), borders, constant_values=exact(value).reshape(()))


def convolve(
    tracer: Tracer,
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None,
    *,
    strides: Sequence[int],
    pads: Sequence[tuple[int, int]],
    dilations: Sequence[int],
    groups: int,
) -> Tensor:
    """Cross-correlate x (batch, channel, *space) with kernel (out, in / groups, *space)."""
    if min(*strides, *dilations, groups) < 1 or x.shape[1] != kernel.shape[1] * groups:
        raise InputError(f"a kernel of shape {kernel.shape} does not fit an input of {x.shape}")
    space = range(2, x.ndim)
    spans = [(k - 1) * d + 1 for k, d in zip(kernel.shape[2:], dilations, strict=True)]
    x = padded(tracer, x, [(0, 0), (0, 0), *pads])
    windows = np.lib.stride_tricks.sliding_window_view(x, tuple(spans), tuple(space))
    steps = (1, 1, *strides, *dilations)
    windows = windows[tuple(slice(None, None, step) for step in steps)]
    places = windows.shape[2 : x.ndim]
    tracer.reserve(windows.shape)
    columns = np.moveaxis(windows, space, range(-len(space), 0))
    columns = columns.reshape(len(x), groups, -1, math.prod(places))
    product = tracer.matmul(kernel.reshape(groups, len(kernel) // groups, -1), columns)
    result = product.reshape(len(x), len(kernel), *places)
    if bias is None:
        return result
    return tracer.apply(add, result, bias.reshape(-1, *(1 for _ in space)))
