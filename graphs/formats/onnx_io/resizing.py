"""ONNX's Resize and Upsample.

Which entry is nearest is decided in float32, as a runtime does. Interpolation is exact.
"""

import math
from typing import Any

import numpy as np
from gmpy2 import mpq

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator
from graphs.formats.tracing.affine import Tensor
from graphs.formats.tracing.axes import weighted
from graphs.formats.tracing.interpolation import neighbour_weights

_TRANSFORMATIONS = (
    *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel"),
    *("align_corners", "asymmetric", "tf_half_pixel_for_nn"),
)
_ROUNDINGS = {
    "round_prefer_floor": lambda position: math.ceil(position - 0.5),
    "round_prefer_ceil": lambda position: math.floor(position + 0.5),
    "floor": math.floor,
    "ceil": math.ceil,
}


def _resize(call: Call) -> Tensor:
    x, is_old = call[0], call.opset < 11
    mode = call.choice("mode", "nearest", "linear", "bilinear", "cubic")
    rule = "asymmetric"
    if not is_old:
        rule = call.choice("coordinate_transformation_mode", *_TRANSFORMATIONS)
        call.optional(1), call.get("extrapolation_value")  # these serve tf_crop_and_resize alone
    rounding = call.choice("nearest_mode", *_ROUNDINGS)
    cubic, drop_outside = mpq(call.get("cubic_coeff_a", -0.75)), call.get("exclude_outside")
    call.choice("keep_aspect_ratio_policy", "stretch")
    if call.get("antialias"):
        raise InputError("antialias is not supported")
    for axis, (new, scale) in _targets(call).items():
        old = x.shape[axis]
        if new == old and scale == 1:
            continue
        call.tracer.reserve([new, x.size // old])
        if mode == "nearest":
            nearest = _ROUNDINGS[("ceil" if scale < 1 else "floor") if is_old else rounding]
            rounded = np.float32(float(scale))
            # onnxruntime evaluates this one rule in float64, and rounds at the end.
            indices = np.arange(new, dtype=float if rule == "half_pixel_symmetric" else np.float32)
            sources = _source(rule, indices, old, new, rounded).astype(np.float32).tolist()
            x = x.take(np.array(list(map(nearest, sources)), int), axis, mode="clip")
        else:
            positions = (_source(rule, mpq(k), old, new, scale) for k in range(new))
            kernel = cubic if mode == "cubic" else None
            rows = [neighbour_weights(p, old, kernel, drop_outside=drop_outside) for p in positions]
            x = weighted(call.tracer, x, axis, rows)
    return x


def _targets(call: Call) -> dict[int, tuple[int, mpq]]:
    """The new side and the scale of each axis, from whichever of the two the node gives."""
    shape = call[0].shape
    axes = call.get("axes", range(len(shape)))
    scales, position = call.get("scales", ()), 1 if call.opset < 11 else 2
    if call.has(position):
        scales = call.rounded(position)
    sizes = call.integers(3, "sizes", [])
    if sorted([len(scales), len(sizes)]) != [0, len(axes)] or min([*scales, *sizes]) <= 0:
        raise InputError("it needs a positive scale for each axis, or else a size for each")
    if sizes:
        return {axis: (n, mpq(n, shape[axis])) for axis, n in zip(axes, sizes, strict=True)}
    return {
        axis: (int(np.float32(scale) * shape[axis]), mpq(float(scale)))
        for axis, scale in zip(axes, scales, strict=True)
    }


def _source(rule: str, index: Any, old: int, new: int, scale: Any) -> Any:
    """Where an entry of the result lies on the old axis, in the arithmetic of the index's type."""
    centre = (2 * index + 1) / 2 / scale
    match rule:
        case "asymmetric":
            return index / scale
        case "align_corners":
            return index * (old - 1) / max(1, new - 1)
        case "tf_half_pixel_for_nn":
            return centre
        case "pytorch_half_pixel" if new == 1:
            return index
        case "half_pixel_symmetric":
            centre += old * (1 - new / (scale * old)) / 2
    return (2 * centre - 1) / 2


RESIZING_OPERATORS: dict[str, Operator] = {"Resize": _resize, "Upsample": _resize}
