"""ONNX convolutions and pooling."""

from collections.abc import Sequence
from functools import partial

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator
from graphs.formats.tracing import axes, windows
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.windows import Window

_AUTO_PADS = ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")


def _stated_windows(call: Call, sizes: Sequence[int] | None) -> list[Window]:
    """The windows with the padding that is written out. A convolution's kernel gives the sizes."""
    rank, stated = call[0].ndim - 2, call.get("kernel_shape", sizes)
    if stated is None or len(stated) != rank or list(stated) != list(sizes or stated):
        raise InputError(f"kernel_shape {stated} does not fit the kernel or the input")
    pads = call.get("pads", [0] * 2 * rank)
    if call.choice("auto_pad", *_AUTO_PADS) == "VALID" and any(pads):
        raise InputError(f"auto_pad VALID contradicts the pads {pads}")
    steps = call.get("strides", [1] * rank), call.get("dilations", [1] * rank)
    return [Window(*row) for row in zip(stated, *steps, pads[:rank], pads[rank:], strict=True)]


def _with_padding(window: Window, total: int, more_after: bool) -> Window:
    smaller, larger = total // 2, total - total // 2
    before, after = (smaller, larger) if more_after else (larger, smaller)
    return window._replace(before=before, after=after)


def _windows(call: Call, sizes: Sequence[int] | None = None) -> list[Window]:
    """With auto_pad SAME, the padding makes each side of the result ceil(side / stride)."""
    stated, mode = _stated_windows(call, sizes), call.choice("auto_pad", *_AUTO_PADS)
    if not mode.startswith("SAME"):
        return stated
    found = [
        _with_padding(w, max(0, w.span - 1 - (side - 1) % w.stride), mode == "SAME_UPPER")
        for w, side in zip(stated, call[0].shape[2:], strict=True)
    ]
    if any(call.get("pads", [])) and found != stated:
        raise InputError(f"auto_pad {mode} contradicts the pads {call.get('pads')}")
    return found


def _conv(call: Call) -> Tensor:
    sliding, groups = _windows(call, call[1].shape[2:]), call.get("group", 1)
    return windows.convolve(call.tracer, call[0], call[1], call.optional(2), sliding, groups)


def _conv_transpose(call: Call) -> Tensor:
    x, kernel = call[0], call[1]
    stated, mode = _stated_windows(call, kernel.shape[2:]), call.choice("auto_pad", *_AUTO_PADS)
    extras, wanted = call.get("output_padding", [0] * len(stated)), call.get("output_shape")
    if wanted is None and mode.startswith("SAME"):
        wanted = [side * w.stride for side, w in zip(x.shape[2:], stated, strict=True)]
    sliding = []
    for axis, (window, extra) in enumerate(zip(stated, extras, strict=True), -len(stated)):
        if wanted is not None:
            surplus = (x.shape[axis] - 1) * window.stride + window.span + extra - wanted[axis]
            window = _with_padding(window, max(0, surplus), mode == "SAME_UPPER")
            if "output_shape" in call.attributes:
                extra += max(0, -surplus)
        sliding.append(window._replace(after=window.after - extra))
    groups = call.get("group", 1)
    return windows.convolve_transposed(call.tracer, x, kernel, call.optional(2), sliding, groups)


def _max_pool(call: Call) -> Tensor:
    return windows.pool(axes.maxima, call.tracer, call[0], _windows(call), call.get("ceil_mode"))


def _average_pool(call: Call) -> Tensor:
    arguments = call.tracer, call[0], _windows(call), call.get("ceil_mode")
    if call.get("count_include_pad"):
        return windows.average_with_padding(*arguments)
    return windows.pool(axes.means, *arguments)


def _global_pool(pooling: axes.Pooling, call: Call) -> Tensor:
    return windows.adaptive_pool(pooling, call.tracer, call[0], [1] * (call[0].ndim - 2))


WINDOW_OPERATORS: dict[str, Operator] = {
    "AveragePool": _average_pool,
    "Conv": _conv,
    "ConvTranspose": _conv_transpose,
    "GlobalAveragePool": partial(_global_pool, axes.means),
    "GlobalMaxPool": partial(_global_pool, axes.maxima),
    "MaxPool": _max_pool,
}
