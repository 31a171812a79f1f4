"""Layers that slide a window over the last axes of a tensor: convolutions and pooling."""

import math
from collections.abc import Sequence
from operator import add
from typing import NamedTuple

import numpy as np

from graphs.errors import InputError
from graphs.formats.tracing.affine import Tensor, exact
from graphs.formats.tracing.axes import Pooling, weighted
from graphs.formats.tracing.layers import padded
from graphs.formats.tracing.tracer import Tracer
from graphs.rationals import ONE, ZERO


class Window(NamedTuple):
    """How a window moves along one axis, which is padded before and after."""

    size: int
    stride: int
    dilation: int
    before: int = 0
    after: int = 0

    @property
    def span(self) -> int:
        if min(self.size, self.stride, self.dilation) < 1:
            raise InputError("its kernel's sides, strides and dilations must be positive")
        return (self.size - 1) * self.dilation + 1

    def places(self, tracer: Tracer, side: int, ceil_mode: bool) -> list[range]:
        """The positions under the window at each stop. Those outside 0..side-1 are padding.

        In ceil mode a last window may overhang the padding, if it starts before the input ends.
        """
        end = side + self.after
        last = end - self.span + (self.stride - 1 if ceil_mode else 0)
        starts = range(-self.before, last + 1, self.stride)
        if ceil_mode and starts and starts[-1] >= side:
            starts = starts[:-1]
        if not starts or min(self.before, self.after) < 0:
            raise InputError(f"a window of {self.span} does not fit a padded side of {side}")
        tracer.reserve([len(starts), self.size])
        return [range(start, min(start + self.span, end), self.dilation) for start in starts]


def pool(
    pooling: Pooling, tracer: Tracer, x: Tensor, windows: Sequence[Window], ceil_mode: bool
) -> Tensor:
    """Pool the entries under the window, without the padding: first along the last axis."""
    for axis, window in enumerate(reversed(windows), 1):
        side = x.shape[-axis]
        places = window.places(tracer, side, ceil_mode)
        x = pooling(tracer, x, -axis, [[i for i in place if 0 <= i < side] for place in places])
    return x


def average_with_padding(
    tracer: Tracer, x: Tensor, windows: Sequence[Window], ceil_mode: bool
) -> Tensor:
    """Average pooling in which the padding counts as zeros."""
    for axis, window in enumerate(reversed(windows), 1):
        side = x.shape[-axis]
        places = window.places(tracer, side, ceil_mode)
        rows = [{i: ONE / len(place) for i in place if 0 <= i < side} for place in places]
        x = weighted(tracer, x, -axis, rows)
    return x


def adaptive_pool(pooling: Pooling, tracer: Tracer, x: Tensor, sides: Sequence[int]) -> Tensor:
    """Cut each of the last axes into so many equal parts, rounded outwards, and pool each part."""
    for axis, parts in enumerate(reversed(sides), 1):
        side = x.shape[-axis]
        tracer.reserve([parts])
        groups = [range(k * side // parts, -(-(k + 1) * side // parts)) for k in range(parts)]
        x = pooling(tracer, x, -axis, groups)
    return x


def convolve(
    tracer: Tracer,
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None,
    windows: Sequence[Window],
    groups: int,
) -> Tensor:
    """Cross-correlate x (batch, channel, *space) with kernel (out, in / groups, *space)."""
    if groups < 1 or x.shape[1] != kernel.shape[1] * groups:
        raise InputError(f"a kernel of shape {kernel.shape} does not fit an input of {x.shape}")
    space = range(2, x.ndim)
    spans = tuple(window.span for window in windows)
    x = padded(tracer, x, [(0, 0), (0, 0), *((w.before, w.after) for w in windows)])
    views = np.lib.stride_tricks.sliding_window_view(x, spans, tuple(space))
    steps = (1, 1, *(w.stride for w in windows), *(w.dilation for w in windows))
    views = views[tuple(slice(None, None, step) for step in steps)]
    places = views.shape[2 : x.ndim]
    tracer.reserve(views.shape)
    columns = np.moveaxis(views, space, range(-len(space), 0))
    columns = columns.reshape(len(x), groups, -1, math.prod(places))
    product = tracer.matmul(kernel.reshape(groups, len(kernel) // groups, -1), columns)
    result = product.reshape(len(x), len(kernel), *places)
    if bias is None:
        return result
    return tracer.apply(add, result, bias.reshape(-1, *(1 for _ in space)))


def convolve_transposed(
    tracer: Tracer,
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None,
    windows: Sequence[Window],
    groups: int,
) -> Tensor:
    """The transpose of a convolution, with kernel (in, out / groups, *space). Padding crops.

    It is a convolution with the mirrored kernel, of x with zeros put between its entries.
    """
    full = [Window(w.size, 1, w.dilation, w.span - 1, w.span - 1) for w in windows]
    sides = [(side - 1) * w.stride + 1 for side, w in zip(x.shape[2:], windows, strict=True)]
    tracer.reserve(shape := (*x.shape[:2], *sides))
    spread = np.full(shape, ZERO, dtype=object)
    steps = (1, 1, *(w.stride for w in windows))
    spread[tuple(slice(None, None, step) for step in steps)] = exact(x)
    space = kernel.shape[2:]
    swapped = kernel.reshape(groups, -1, *kernel.shape[1:]).swapaxes(1, 2)
    regrouped = swapped.reshape(groups * kernel.shape[1], -1, *space)
    mirrored = np.flip(regrouped, tuple(range(2, x.ndim)))
    cropped = [
        whole._replace(before=whole.before - w.before, after=whole.after - w.after)
        for whole, w in zip(full, windows, strict=True)
    ]
    return convolve(tracer, spread, mirrored, bias, cropped, groups)
