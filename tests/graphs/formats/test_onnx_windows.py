"""Pooling, transposed convolution and resizing with random settings, against onnxruntime."""

import random

import numpy as np
import pytest
from onnx_models import Model, assert_agrees_with_runtime, floats, ints

from graphs.formats.onnx_io import read_onnx

SEEDS = range(40)


def sliding(draw):
    """The sides of an input, and the attributes of a window that fits it."""
    rank = draw.choice([1, 1, 2, 2, 3])
    kernel, strides = (draw.choices([1, 2, 3], k=rank) for _ in range(2))
    settings = {"kernel_shape": kernel, "strides": strides}
    mode = draw.choice(["NOTSET"] * 4 + ["VALID", "SAME_UPPER", "SAME_LOWER"])
    if mode == "NOTSET":
        settings["pads"] = [draw.randrange(side) for side in kernel * 2]
        settings["dilations"] = draw.choices([1, 1, 2], k=rank)
    elif mode != "VALID":
        settings["strides"] = list(map(min, strides, kernel))
    spans = [
        (k - 1) * d + 1 for k, d in zip(kernel, settings.get("dilations", [1] * rank), strict=True)
    ]
    return [span + draw.randrange(6 - rank) for span in spans], {**settings, "auto_pad": mode}


def check(model, output, folder):
    path = model.save(folder, output)
    assert_agrees_with_runtime(read_onnx(path), path)


@pytest.mark.parametrize("seed", SEEDS)
def test_pooling(seed, tmp_path):
    draw = random.Random(seed)
    sides, settings = sliding(draw)
    settings["ceil_mode"] = draw.randrange(2)
    m = Model([1, 1, *sides], 19)
    if seed % 2:
        check(m, m.MaxPool("x", **settings), tmp_path)
    else:
        check(m, m.AveragePool("x", count_include_pad=draw.randrange(2), **settings), tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_transposed_convolution(seed, tmp_path):
    draw = random.Random(seed)
    sides, settings = sliding(draw)
    sides, groups = [3] * len(sides), draw.choice([1, 2])
    settings["output_padding"] = [draw.randrange(stride) for stride in settings["strides"]]
    if "pads" in settings:
        settings["pads"] = [min(1, pad) for pad in settings["pads"]]
    if seed % 4 == 0:
        settings["output_shape"] = [2 * stride + 1 for stride in settings["strides"]]
    m, kernel = Model([1, 2, *sides], 13), floats(2, 2, *settings["kernel_shape"])
    check(m, m.ConvTranspose("x", kernel, floats(2 * groups), group=groups, **settings), tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_resizing(seed, tmp_path):
    draw = random.Random(seed)
    rules = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners"]
    settings = {
        "mode": draw.choice(["nearest", "nearest", "linear", "cubic"]),
        "coordinate_transformation_mode": draw.choice([*rules, "asymmetric"]),
        "nearest_mode": draw.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]),
    }
    if settings["mode"] == "cubic":
        settings.update(exclude_outside=draw.randrange(2), cubic_coeff_a=draw.choice([-0.5, -0.75]))
    m = Model([1, 1, *draw.choices(range(2, 8), k=2)], 19)
    if seed % 2:
        target = ["", ints(1, 1, *draw.choices(range(1, 12), k=2))]
    else:
        target = [np.float32([1, 1, *draw.choices([0.5, 0.7, 1, 1.5, 1.7, 2, 3], k=2)])]
    check(m, m.Resize("x", "", *target, **settings), tmp_path)
