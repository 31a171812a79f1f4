"""PyTorch's convolutions, pooling and interpolation."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import truediv
from typing import TypeAlias

import numpy as np
from gmpy2 import mpq

from graphs.formats.tracing import axes, windows
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.interpolation import neighbour_weights
from graphs.formats.tracing.tracer import Tracer
from graphs.formats.tracing.windows import Window

Sides: TypeAlias = int | Sequence[int]  # one number for all axes, or one for each


def _each(rank: int, sides: Sides) -> list[int]:
    return [int(side) for side in np.broadcast_to(sides, rank)]


def _windows(rank: int, size: Sides, stride: Sides, pad: Sides, dilation: Sides) -> list[Window]:
    columns = (_each(rank, sides) for sides in (size, stride or size, dilation, pad, pad))
    return [Window(*row) for row in zip(*columns, strict=True)]


def _convolution(
    tracer: Tracer,
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None,
    stride: Sides,
    padding: Sides,
    dilation: Sides,
    transposed: bool,
    output_padding: Sides,
    groups: int,
) -> Tensor:
    sliding = _windows(x.ndim - 2, kernel.shape[2:], stride, padding, dilation)
    if not transposed:
        return windows.convolve(tracer, x, kernel, bias, sliding, groups)
    extras = _each(len(sliding), output_padding)
    sliding = [w._replace(after=w.after - more) for w, more in zip(sliding, extras, strict=True)]
    return windows.convolve_transposed(tracer, x, kernel, bias, sliding, groups)


def _max_pool(
    rank: int,
    tracer: Tracer,
    x: Tensor,
    size: Sides,
    stride: Sides = (),
    padding: Sides = 0,
    dilation: Sides = 1,
    ceil_mode: bool = False,
) -> list[Tensor]:
    sliding = _windows(rank, size, stride, padding, dilation)
    return [windows.pool(axes.maxima, tracer, x, sliding, ceil_mode)]


def _average_pool(
    rank: int,
    tracer: Tracer,
    x: Tensor,
    size: Sides,
    stride: Sides = (),
    padding: Sides = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    arguments = tracer, x, _windows(rank, size, stride, padding, 1), ceil_mode
    if divisor_override is not None:
        return tracer.apply(truediv, windows.pool(axes.sums, *arguments), divisor_override)
    if count_include_pad:
        return windows.average_with_padding(*arguments)
    return windows.pool(axes.means, *arguments)


def _adaptive_max_pool(tracer: Tracer, x: Tensor, sides: Sequence[int]) -> list[Tensor]:
    return [windows.adaptive_pool(axes.maxima, tracer, x, sides)]


def _interpolate(
    cubic: "mpq | None",
    tracer: Tracer,
    x: Tensor,
    sizes: Sequence[int] | None,
    align_corners: bool,
    scales: Sequence[float] | None = None,
) -> Tensor:
    for axis, old in enumerate(x.shape[2:], 2):
        if scales is None:
            new = _each(x.ndim - 2, sizes or ())[axis - 2]
            scale = mpq(new, old)
        else:
            new, scale = int(old * scales[axis - 2]), mpq(scales[axis - 2])
        if new == old and cubic is None:
            continue
        tracer.reserve([new])
        if align_corners:
            positions = [mpq(k * (old - 1), max(1, new - 1)) for k in range(new)]
        else:
            positions = [(k + mpq(1, 2)) / scale - mpq(1, 2) for k in range(new)]
        x = axes.weighted(tracer, x, axis, [neighbour_weights(p, old, cubic) for p in positions])
    return x


SPATIAL: dict[str, Callable[..., "Tensor | list[Tensor]"]] = {
    "_adaptive_avg_pool2d": partial(windows.adaptive_pool, axes.means),
    "_adaptive_avg_pool3d": partial(windows.adaptive_pool, axes.means),
    "adaptive_max_pool2d": _adaptive_max_pool,
    "adaptive_max_pool3d": _adaptive_max_pool,
    "avg_pool2d": partial(_average_pool, 2),
    "avg_pool3d": partial(_average_pool, 3),
    "convolution": _convolution,
    "max_pool2d_with_indices": partial(_max_pool, 2),
    "max_pool3d_with_indices": partial(_max_pool, 3),
    "upsample_bicubic2d": partial(_interpolate, mpq(-3, 4)),
    "upsample_bilinear2d": partial(_interpolate, None),
    "upsample_linear1d": partial(_interpolate, None),
    "upsample_trilinear3d": partial(_interpolate, None),
}
