"""Each operator, in each form that the specification allows, against onnxruntime."""

from itertools import product

import numpy as np
import pytest
from gmpy2 import mpq
from onnx import TensorProto, helper, numpy_helper
from onnx_models import Model, assert_agrees_with_runtime, floats, ints

from graphs.formats.onnx_io import read_onnx
from graphs.formats.onnx_io.reader import OPERATORS
from graphs.functions.evaluate import evaluate

f32 = np.float32
END = 2**63 - 1


def _flatten_by_shape(m):
    batch = m.Unsqueeze(m.Gather(m.Shape("x"), np.int64(0)), ints(0))
    return m.MatMul(m.Reshape("x", m.Concat(batch, ints(-1), axis=0)), floats(6, 2))


def _first_half(m):
    side = m.Gather(m.Shape("x", start=-1), ints(0))
    return m.Slice("x", ints(0), m.Div(m.Neg(side), ints(2)), ints(1))


def _expand_with_minus_one(m):
    return m.Expand("x", m.Where(m.Equal(ints(-1, 3), ints(-1)), ints(1, 1), ints(-1, 3)))


def _batch_norm(m, channels, **attributes):
    scale, shift, mean, variance = floats(4, channels)
    return m.BatchNormalization("x", scale, shift, mean, abs(variance), **attributes)


def _scaler(m):
    return m.Scaler("x", offset=[1.0, 2.0, 3.0], scale=[0.5, 2.0, -1.0], domain="ai.onnx.ml")


def _sum_of_constants(m):
    one = m.ConstantOfShape(m.Shape("x"), value=numpy_helper.from_array(f32([1.5])))
    stored = m.Constant(value=numpy_helper.from_array(floats(3)))
    return m.Sum("x", one, stored, m.Constant(value_float=2.0), m.ConstantOfShape(ints(3)))


# name: (input shape, opset, the graph)
CASES = {
    "gemm-no-bias": ([2, 3], 13, lambda m: m.Gemm("x", floats(3, 4))),
    "gemm-weight-first": ([3, 2], 9, lambda m: m.Gemm(floats(4, 3), "x", floats(4, 1))),
    "gemm-input-as-bias": ([2, 2], 13, lambda m: m.Gemm("x", floats(2, 2), "x", beta=-2.0)),
    "matmul-vector-right": ([3], 13, lambda m: m.MatMul(floats(4, 3), "x")),
    "matmul-vector-left": ([3], 13, lambda m: m.MatMul("x", floats(2, 3, 4))),
    "matmul-two-vectors": ([3], 13, lambda m: m.Relu(m.MatMul("x", floats(3)))),
    "matmul-batched": ([2, 1, 2, 3], 13, lambda m: m.MatMul("x", floats(3, 3, 2))),
    "add-broadcast": ([2, 1], 13, lambda m: m.Add(floats(3), "x")),
    "sub-both-ways": ([3], 13, lambda m: m.Sub(m.Sub(floats(3), m.Relu("x")), "x")),
    "mul-div": (["N", 3], 13, lambda m: m.Div(m.Mul(floats(3), "x"), f32(3))),
    "scalar-input": ([], 13, lambda m: m.Relu(m.Add("x", f32(0.25)))),
    "constants": ([2, 3], 13, _sum_of_constants),
    "reshape-0-and-1": ([2, 3, 2], 13, lambda m: m.Transpose(m.Reshape("x", ints(0, -1)))),
    "reshape-by-shape": (["N", 2, 3], 13, _flatten_by_shape),
    "integer-division": ([1, 5], 18, _first_half),
    "flatten-0": ([2, 3], 13, lambda m: m.MatMul(m.Flatten("x", axis=0), floats(6, 1))),
    "flatten-back": ([2, 3, 2], 13, lambda m: m.Transpose(m.Flatten("x", axis=-1))),
    "transpose": ([2, 3, 2], 13, lambda m: m.Transpose("x", perm=[1, 2, 0])),
    "squeeze-all": ([1, 3, 1], 13, lambda m: m.MatMul(m.Squeeze("x"), floats(3, 2))),
    "squeeze-old": ([1, 3, 1], 11, lambda m: m.MatMul(m.Squeeze("x", axes=[-1]), floats(3, 2))),
    "squeeze-new": ([1, 3, 1], 13, lambda m: m.Add(m.Squeeze("x", ints(0)), floats(2))),
    "unsqueeze-old": ([3], 9, lambda m: m.Add(m.Unsqueeze("x", axes=[2, 0]), floats(2))),
    "concat": ([2, 2], 13, lambda m: m.Relu(m.Concat("x", floats(2, 1), m.Neg("x"), axis=-1))),
    "slice-old": ([3, 4], 9, lambda m: m.Slice("x", starts=[1], ends=[-1], axes=[1])),
    "slice-no-axes": ([3, 4], 13, lambda m: m.Slice("x", ints(1, -3), ints(END, 3))),
    "slice-back": ([5], 13, lambda m: m.Slice("x", ints(9), ints(-END), ints(0), ints(-2))),
    "slice-clamped": ([5], 13, lambda m: m.Slice("x", ints(-9), ints(-END), ints(0), ints(-1))),
    "gather": ([2, 3], 13, lambda m: m.Gather("x", np.array([[-1, 0], [1, 1]]), axis=1)),
    "gather-scalar": ([3], 13, lambda m: m.Relu(m.Gather("x", np.int64(1)))),
    "split-uneven": ([5], 18, lambda m: m.Split("x", results=2, num_outputs=2)[1]),
    "split-old": ([2, 3], 11, lambda m: m.Split("x", results=2, axis=1, split=[1, 2])[1]),
    "expand": ([2, 1], 13, lambda m: m.Expand("x", ints(2, 1, 3))),
    "expand-as-pytorch-does": ([2, 1], 13, _expand_with_minus_one),
    "where": ([2, 3], 13, lambda m: m.Where(np.array([True, False, True]), "x", floats(2, 1))),
    "pad-old": ([2, 2], 9, lambda m: m.Pad("x", pads=[0, 1, 2, 0], value=0.5)),
    "pad-crop": ([2, 4], 18, lambda m: m.Pad("x", ints(-1, 2), f32(3), ints(-1))),
    "cast": ([3], 13, lambda m: m.Cast(m.Identity("x"), to=TensorProto.DOUBLE)),
    "cast-constant": ([3], 13, lambda m: m.Mul("x", m.Cast(m.Cast(3 * floats(3), to=7), to=1))),
    "dropout": ([3], 13, lambda m: m.Dropout("x", f32(0.5))),
    "leaky-default": ([4], 13, lambda m: m.LeakyRelu("x")),
    "leaky-twice": ([4], 13, lambda m: m.LeakyRelu(m.LeakyRelu("x", alpha=-2.0), alpha=1.5)),
    "prelu": ([1, 3, 2], 13, lambda m: m.PRelu("x", floats(3, 1))),
    "abs": ([4], 13, lambda m: m.Abs("x")),
    "clip-old": ([9], 9, lambda m: m.Clip("x", min=-0.5, max=0.25)),
    "clip-old-one-side": ([9], 9, lambda m: m.Clip("x", max=0.25)),
    "clip-above": ([9], 13, lambda m: m.Clip("x", "", f32(0.5))),
    "clip-infinite": ([9], 13, lambda m: m.Clip("x", f32(0.5), f32(np.inf))),
    "clip-crossed": ([9], 13, lambda m: m.Clip("x", f32(0.5), f32(-0.5))),
    "max": ([2, 3], 13, lambda m: m.Max(floats(3), "x", m.Neg("x"))),
    "min": ([2, 3], 13, lambda m: m.Min(floats(2, 1), m.MatMul("x", floats(3, 3)), "x")),
    "batch-norm": (["N", 3], 9, lambda m: _batch_norm(m, 3)),
    "batch-norm-image": ([2, 3, 2, 3], 15, lambda m: _batch_norm(m, 3, epsilon=0.5)),
    "scaler": ([None, 3], 13, _scaler),
}
for a, b in product((0, 1), repeat=2):
    CASES[f"gemm-trans-{a}{b}"] = (
        [3, 2] if a else [2, 3],
        13,
        lambda m, a=a, b=b: m.Gemm(
            "x", floats(*(3, 4)[:: 1 - 2 * b]), floats(4), transA=a, transB=b, alpha=0.3, beta=-2.0
        ),
    )
CONVOLUTIONS = {
    "plain": ([1, 2, 4, 3], (3, 2, 2, 2), {}),
    "as-dense": ([1, 1, 1, 5], (4, 1, 1, 5), {"auto_pad": "VALID"}),
    "strided": ([2, 1, 5, 6], (2, 1, 3, 2), {"strides": [2, 3], "pads": [1, 0, 2, 1]}),
    "dilated": ([1, 4, 7], (6, 2, 3), {"dilations": [2], "group": 2}),
    "same-upper": ([1, 1, 5, 4], (1, 1, 2, 3), {"auto_pad": "SAME_UPPER", "strides": [1, 2]}),
    "same-lower": ([1, 1, 5, 4], (1, 1, 2, 3), {"auto_pad": "SAME_LOWER", "strides": [1, 2]}),
    "volume": ([1, 2, 2, 3, 3], (2, 1, 1, 2, 3), {"group": 2}),
}
for name, (shape, kernel, settings) in CONVOLUTIONS.items():
    CASES[f"conv-{name}"] = (
        shape,
        13,
        lambda m, k=kernel, s=settings: m.Conv("x", floats(*k), floats(k[0]), **s),
    )


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_onnxruntime(name, tmp_path):
    shape, opset, build = CASES[name]
    model = Model(shape, opset)
    path = model.save(tmp_path, build(model))
    assert_agrees_with_runtime(read_onnx(path), path)


def test_every_operator_has_a_case():
    tried = set()
    for shape, opset, build in CASES.values():
        model = Model(shape, opset)
        build(model)
        tried.update(node.op_type for node in model.nodes)
    assert tried == {name.rpartition(".")[2] for name in OPERATORS}


@pytest.mark.parametrize(
    ("opset", "build", "expected"),
    [
        (6, lambda m: m.Add("x", f32([10, 20]), broadcast=1, axis=1), [9, 12, 17, 24]),
        (6, lambda m: m.PRelu("x", f32([10, 20])), [-10, 2, -60, 4]),
        (4, lambda m: m.Transpose(m.Reshape("x", shape=[2, -1])), [-1, -3, 2, 4]),
        (1, lambda m: m.Cast(m.Concat("x", "x"), to="FLOAT"), [-1, 2, -3, 4] * 2),
    ],
)
def test_opsets_that_onnxruntime_no_longer_runs(opset, build, expected, tmp_path):
    model = Model([1, 2, 2], opset)
    assert evaluate(read_onnx(model.save(tmp_path, build(model))), [-1, 2, -3, 4]) == expected


def test_several_inputs_and_outputs_and_initializers_listed_as_inputs(tmp_path):
    m = Model(["batch", 2])
    m.inputs.append(helper.make_tensor_value_info("c0", TensorProto.FLOAT, [2, 3]))
    m.inputs.append(helper.make_tensor_value_info("z", TensorProto.FLOAT, ["batch", 3]))
    hidden = m.Relu(m.Add(m.MatMul("x", floats(2, 3)), "z"))
    path = m.save(tmp_path, m.MatMul(hidden, floats(3, 1)), hidden)
    network = read_onnx(path)
    assert [len(network.indices(kind)) for kind in ("input", "relu", "output")] == [5, 3, 4]
    assert_agrees_with_runtime(network, path)


def test_affine_layers_are_composed_without_rounding(tmp_path):
    m = Model([1])
    value = m.Div(m.Mul(m.Mul("x", f32(0.1)), f32(0.7)), f32(3))
    (weight,) = read_onnx(m.save(tmp_path, value)).nodes[-1].weights
    assert weight == mpq(13421773, 2**27) * mpq(11744051, 2**24) / 3


def test_a_costly_composition_is_kept_as_linear_nodes(tmp_path):
    m = Model([1, 110])
    inner = m.MatMul("x", floats(110, 100) / 10)
    path = m.save(tmp_path, m.Relu(m.MatMul(inner, floats(100, 105) / 10)), inner)
    network = read_onnx(path)
    assert len(network.indices("linear")) == 100
    assert_agrees_with_runtime(network, path)


def test_a_relu_like_operator_takes_one_neuron_a_kink(tmp_path):
    m = Model([1])
    outputs = m.Abs("x"), m.LeakyRelu("x"), m.Clip("x", f32(0), f32(6)), m.Min("x", f32(1))
    m.Relu("x")  # reaches no output
    assert len(read_onnx(m.save(tmp_path, *outputs)).indices("relu")) == 5


@pytest.mark.parametrize(("variance", "rounded"), [(1.75, True), (2.0, False)])
def test_batch_norm_says_when_it_rounds(variance, rounded, tmp_path, caplog):
    m = Model([1, 1])
    value = m.BatchNormalization("x", *f32([[1], [0], [0], [variance]]), epsilon=0.25)
    (weight,) = read_onnx(m.save(tmp_path, value)).nodes[-1].weights
    assert ("rounded to 53 bits" in caplog.text) == rounded
    if rounded:
        assert 0 < abs(2 * weight**2 - 1) < mpq(1, 2**51)
    else:
        assert weight == mpq(2, 3)
