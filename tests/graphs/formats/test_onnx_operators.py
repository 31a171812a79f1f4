"""Each operator, in each form that the specification allows, against onnxruntime."""

from itertools import product

import numpy as np
import pytest
from gmpy2 import mpq
from onnx import TensorProto, defs, helper, numpy_helper
from onnx_models import Model, assert_agrees_with_runtime, floats, ints

from graphs.formats.onnx_io import read_onnx
from graphs.formats.onnx_io.running import OPERATORS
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


def _nested_choices(m):
    clipped = m.Where(m.Less("x", f32(-0.5)), f32(-0.5), "x")
    return m.Where(
        m.GreaterOrEqual("x", f32(0.25)), m.Max(f32(0.25), m.Sub("x", f32(0.5))), clipped
    )


def _masked(m):
    return m.Mul("x", m.CastLike(m.Not(m.LessOrEqual("x", f32(0))), "x"))


def _computed_weights(m):
    roots = m.Reciprocal(m.Sqrt(m.Exp(m.Pow(floats(3), f32(2)))))
    steps = m.Sum(m.Floor(floats(3)), m.Ceil(floats(3)), m.Round(floats(3)), m.Sign(floats(3)))
    return m.Add(m.Mul("x", roots), steps)


def _computed_indices(m):
    places = m.Range(np.int64(0), m.Size("x"), np.int64(1))
    is_even = m.Equal(m.Mod(places, ints(2)), ints(0))
    is_early = m.Less(places, m.ReduceProd(ints(1, 3)))
    return m.Where(m.Or(m.And(is_even, is_early), m.Greater(places, ints(3))), "x", m.Neg("x"))


def _tent(m):
    is_inside = m.And(m.Greater("x", f32(0)), m.Not(m.Or(m.Greater("x", f32(2)), np.array(False))))
    return m.Where(is_inside, m.Sub(f32(1), m.Abs(m.Sub("x", f32(1)))), f32(0))


def _slope_from_a_mask(m):
    mask = m.CastLike(m.Xor(m.Less("x", f32(0)), m.Equal("x", f32(0))), "x")
    return m.Mul("x", m.Add(m.Mul(mask, f32(0.25)), m.Sub(f32(1), mask)))


def _choice_as_tf2onnx_writes_it(m):
    other = m.MatMul("x", floats(5, 5))
    condition = m.Greater("x", other)
    mask, rest = m.Cast(condition, to=1), m.Cast(m.Not(condition), to=1)
    return m.Add(m.Mul(mask, "x"), m.Mul(other, rest))


def _jump_in_an_unused_branch(m):
    inner = m.Sub("x", m.Mul(m.Sign("x"), f32(0.5)))
    return m.Where(m.Greater(m.Abs("x"), f32(0.5)), inner, f32(0))


def _recurrent(m, count, **direction):
    weights = floats(count, 3, 2), floats(count, 3, 3), floats(count, 6), "", floats(count, 1, 3)
    activations = ["Relu"] * count
    both = m.RNN("x", *weights, results=2, activations=activations, hidden_size=3, **direction)
    return m.Add(*both)


def _integer_weights(m):
    stored = np.int8([[-128, 5], [127, 0], [3, 9]])
    by_row = m.DequantizeLinear(stored, f32([0.5, 0.01, 2]), np.int8([1, -7, 0]), axis=0)
    return m.MatMul("x", m.Add(by_row, m.DequantizeLinear(stored, f32(0.1))))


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
    "clip-by-inputs": ([4], 13, lambda m: m.Clip("x", m.Gather("x", np.int64(0)), f32(0.5))),
    "mean": ([3], 13, lambda m: m.Mean("x", m.Relu("x"), floats(3))),
    "hard-sigmoid": ([9], 13, lambda m: m.HardSigmoid(m.HardSigmoid("x", alpha=-2.0, beta=0.1))),
    "thresholded-at-0": ([5], 13, lambda m: m.ThresholdedRelu("x", alpha=0.0)),
    "soft-shrink": ([9], 13, lambda m: m.Shrink("x", lambd=0.5, bias=0.5)),
    "where-leaky": ([5], 13, lambda m: m.Where(m.Greater("x", f32(0)), m.Relu("x"), m.Neg("x"))),
    "where-larger": ([3], 13, lambda m: m.Where(m.Less("x", floats(2, 3)), floats(2, 3), "x")),
    "where-nested": ([20], 16, _nested_choices),
    "mask": ([5], 16, _masked),
    "choice-as-a-sum": ([5], 13, _choice_as_tf2onnx_writes_it),
    "jump-in-an-unused-branch": ([9], 16, _jump_in_an_unused_branch),
    "scatter-elements": ([2], 13, lambda m: m.ScatterElements(floats(4), ints(3, -3), "x")),
    "scatter-add": ([3], 16, lambda m: m.ScatterElements("x", ints(1, 1, 0), "x", reduction="add")),
    "first-power": ([3], 13, lambda m: m.Pow("x", f32([[1], [1]]))),
    "tent": ([9], 16, _tent),
    "slope-from-a-mask": ([9], 16, _slope_from_a_mask),
    "sign": ([9], 13, lambda m: m.Mul(m.Sign("x"), m.Relu(m.Sub(m.Abs("x"), f32(0.5))))),
    "recurrent": ([4, 1, 2], 14, lambda m: _recurrent(m, 1)),
    "recurrent-reverse": ([4, 1, 2], 14, lambda m: _recurrent(m, 1, direction="reverse")),
    "recurrent-both": ([4, 1, 2], 9, lambda m: _recurrent(m, 2, direction="bidirectional")),
    "integer-weights": ([3], 13, _integer_weights),
    "weight-norm": ([3], 13, lambda m: m.Div("x", m.ReduceL2(floats(2, 3), axes=[0]))),
    "triangles": ([3, 4], 14, lambda m: m.Trilu(m.Trilu("x", np.int64(1), upper=0))),
    "computed-weights": ([3], 13, _computed_weights),
    "computed-indices": ([5], 13, _computed_indices),
    "maxout": ([1, 6], 13, lambda m: m.ReduceMax(m.Reshape("x", ints(2, 3)), axes=[1], keepdims=0)),
    "min-of-all": ([2, 3], 18, lambda m: m.ReduceMin("x")),
    "sum-of-none": ([2, 3], 13, lambda m: m.ReduceSum("x", noop_with_empty_axes=1)),
    "sum-kept": ([2, 3], 13, lambda m: m.Add("x", m.ReduceSum("x", ints(-1)))),
    "mean-of-two-axes": ([2, 3, 2], 18, lambda m: m.ReduceMean("x", ints(2, 0), keepdims=0)),
    "l1": ([2, 3], 11, lambda m: m.ReduceL1("x", axes=[0])),
    "cumsum": ([2, 3], 14, lambda m: m.CumSum("x", np.int64(1), reverse=1, exclusive=1)),
    "top": ([2, 5], 13, lambda m: m.TopK("x", ints(3), results=2)[0]),
    "bottom": ([4, 2], 13, lambda m: m.TopK("x", ints(4), results=2, axis=0, largest=0)[0]),
    "einsum": ([2, 2, 3], 13, lambda m: m.Einsum("x", floats(4, 3), equation="...i,oi->...o")),
    "global-average": ([1, 2, 3, 2], 13, lambda m: m.GlobalAveragePool("x")),
    "global-max": ([1, 2, 3, 2, 2], 13, lambda m: m.GlobalMaxPool("x")),
    "max-pool": ([1, 2, 4, 4], 8, lambda m: m.MaxPool("x", kernel_shape=[2, 2], strides=[2, 2])),
    "average-pool": ([1, 1, 5], 7, lambda m: m.AveragePool("x", kernel_shape=[3], pads=[1, 1])),
    "transposed": ([1, 2, 3], 9, lambda m: m.ConvTranspose("x", floats(2, 3, 2), floats(3))),
    "upsample-7": ([1, 1, 2, 2], 7, lambda m: m.Upsample("x", scales=[1.0, 1.0, 2.0, 1.5])),
    "upsample-9": ([1, 1, 2, 2], 9, lambda m: m.Upsample("x", f32([1, 1, 2, 3]), mode="linear")),
    "resize-10": ([1, 1, 5, 2], 10, lambda m: m.Resize("x", f32([1, 1, 0.6, 2.5]))),
    "resize-11": ([1, 1, 2, 2], 11, lambda m: m.Resize("x", f32([]), f32([]), ints(1, 1, 3, 5))),
    "resize-axes": ([1, 1, 2, 2], 18, lambda m: m.Resize("x", "", f32([2]), axes=[3])),
    "tile": ([2, 2], 13, lambda m: m.Tile("x", ints(2, 3))),
    "depth-to-space": ([1, 8, 1, 2], 13, lambda m: m.DepthToSpace("x", blocksize=2)),
    "pixel-shuffle": ([1, 8, 1, 2], 13, lambda m: m.DepthToSpace("x", blocksize=2, mode="CRD")),
    "space-to-depth": ([1, 2, 2, 4], 13, lambda m: m.SpaceToDepth("x", blocksize=2)),
    "gather-elements": ([2, 3], 13, lambda m: m.GatherElements("x", np.array([[2, -2]]), axis=1)),
    "gather-nd": ([2, 3, 2], 13, lambda m: m.GatherND("x", np.array([[2], [0]]), batch_dims=1)),
    "scatter": ([2, 3], 13, lambda m: m.ScatterND("x", np.array([[1, 2], [0, 0]]), floats(2))),
}
for mode in "edge", "reflect", "wrap":
    CASES[f"pad-{mode}"] = ([2, 3], 19, lambda m, k=mode: m.Pad("x", ints(1, 2, 0, 1), mode=k))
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


@pytest.mark.skipif(defs.onnx_opset_version() < 29, reason="this onnx has no such Gemm")
def test_from_opset_29_gemm_keeps_the_leading_axes(tmp_path):
    m = Model([1, 2, 2], 29)
    path = m.save(tmp_path, m.Gemm("x", f32([[1], [10]]), f32([100]), transA=1))
    assert evaluate(read_onnx(path), [1, 2, 3, 4]) == [131, 142]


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
