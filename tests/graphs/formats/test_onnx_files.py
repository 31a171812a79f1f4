"""Classifiers, refusals, external data, damaged files, and writing."""

import contextlib
import random

import numpy as np
import onnx
import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, numpy_helper
from onnx_models import Model, assert_agrees_with_runtime, floats, ints

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.errors import InputError
from graphs.formats.onnx_io import read_onnx, write_onnx
from graphs.functions.evaluate import evaluate

f32 = np.float32


def mlp(m):
    return m.Gemm(m.Relu(m.Gemm("x", floats(2, 3), floats(3))), floats(3, 1))


@pytest.mark.parametrize("last", ["Sigmoid", "Softmax", "LogSoftmax"])
def test_logits_of_a_scikit_learn_classifier(last, tmp_path):
    m = Model([None, 2])
    scores = mlp(m)
    expected = read_onnx(m.save(tmp_path, scores))
    positive = getattr(m, last)(scores)
    both = m.Concat(m.Sub(f32(1), positive), positive, axis=1)
    label = m.ArrayFeatureExtractor(ints(0, 1), m.ArgMax(both, axis=1), domain="ai.onnx.ml")
    path = m.save(tmp_path, m.Reshape(label, ints(-1)), m.ZipMap(both, domain="ai.onnx.ml"))
    with pytest.raises(InputError, match=f"ends in {last}.*--logits"):
        read_onnx(path)
    assert read_onnx(path, logits=True) == expected


def _squared_again_and_again(m):
    value = m.store(f32(0.1))
    for _ in range(80):
        value = m.Mul(value, value)
    return m.Mul("x", value)


def _doubled_again_and_again(m):
    value = m.store(floats(1, 2))
    for _ in range(80):
        value = m.Concat(value, value, axis=0)
    return value


def _declared_huge(m):
    m.initializers.append(TensorProto(name="w", data_type=1, dims=[10**6, 10**6]))
    return m.MatMul("x", "w")


def _defined_twice(m):
    m.initializers.append(numpy_helper.from_array(floats(2), "v0_0"))
    return m.Relu("x")


REFUSED = {
    "Tanh node": lambda m: m.Tanh("x"),
    "Sigmoid node.*not supported": lambda m: m.MatMul(m.Sigmoid("x"), floats(2, 2)),
    "Softmax node": lambda m: m.Concat(m.Softmax("x"), "x", axis=1),
    "custom.Relu node": lambda m: m.Relu("x", domain="custom"),
    "Mul node.*not linear": lambda m: m.Mul("x", "x"),
    "Div node.*not linear": lambda m: m.Div(f32(1), "x"),
    "MatMul node.*not linear": lambda m: m.MatMul("x", m.Transpose("x")),
    "Where node.*not seen to agree": lambda m: m.Where(m.Equal("x", f32(0)), f32(1), "x"),
    "divides by zero": lambda m: m.Div("x", f32(0)),
    "cast to int64": lambda m: m.Cast("x", to=TensorProto.INT64),
    "Add node.*NaN": lambda m: m.Add("x", f32(np.nan)),
    "Clip node.*NaN": lambda m: m.Clip("x", f32(np.nan)),
    "infinite": lambda m: m.MatMul("x", f32([np.inf, 1])),
    "Floor node.*must not depend on the input": lambda m: m.Floor("x"),
    "Where node.*only continuous": lambda m: m.Where(m.Greater("x", f32(1)), "x", f32(0)),
    "ThresholdedRelu node.*only continuous": lambda m: m.ThresholdedRelu("x"),
    "Shrink node.*only continuous": lambda m: m.Shrink("x"),
    "Add node.*only continuous": lambda m: m.Add("x", m.Cast(m.Less("x", f32(0)), to=1)),
    "Relu node.*used as a number": lambda m: m.Relu(m.Cast(m.Less("x", f32(0)), to=1)),
    "Relu node.*branches of ThresholdedRelu": lambda m: m.Relu(m.ThresholdedRelu("x")),
    "cast to an integer type": lambda m: m.Cast(m.Sign("x"), to=TensorProto.UINT8),
    "used as a number": lambda m: m.Less("x", f32(0)),
    "TopK node.*indices": lambda m: m.TopK("x", ints(1), results=2)[1],
    "attribute 'alpha' is not supported": lambda m: m.Relu("x", alpha=0.5),
    "operand 2 is not supported": lambda m: m.Relu("x", f32(1)),
    "antialias": lambda m: m.Resize("x", "", f32([1, 0.5]), mode="linear", antialias=1),
    "outside the range of uint8": lambda m: m.Mul("x", m.Cast(m.Cast(f32(-1), to=2), to=1)),
    "kernel_shape": lambda m: m.Conv(m.Unsqueeze("x", ints(0)), floats(1, 1, 2), kernel_shape=[1]),
    "MaxPool node.*does not fit": lambda m: m.MaxPool(m.Unsqueeze("x", ints(0)), kernel_shape=[3]),
    "Resize node.*too many": lambda m: m.Resize("x", "", f32([1, 1e9])),
    "Tile node.*too many": lambda m: m.Tile("x", ints(10**6, 10**6)),
    "Range node.*too many": lambda m: m.Range(*ints(0, 10**12, 1)),
    "cannot be multiplied": lambda m: m.MatMul("x", floats(3, 2)),
    "operand 2 is missing": lambda m: m.Add("x"),
    "training mode": lambda m: m.Dropout("x", f32(0.5), True),
    "not positive": lambda m: m.BatchNormalization("x", *-np.ones((4, 2), f32)),
    "a cycle": lambda m: m.Relu(m.Relu("v1_0")),
    "defined twice": _defined_twice,
    "too many digits": _squared_again_and_again,
    "Concat node.*too many": _doubled_again_and_again,
    "initializer 'w': too many entries": _declared_huge,
    "Expand node.*too many": lambda m: m.Expand("x", ints(10**6, 10**6, 2)),
    "Neg node.*too many values": lambda m: m.Neg(m.Expand("x", ints(10**5, 2, 2))),
    "'axes' must be a list of constant integers": lambda m: m.Squeeze("x", axes=1.5),
    "Pad node.*too many": lambda m: m.Pad("x", ints(0, 0, 10**6, 10**6)),
    "ConstantOfShape node.*too many": lambda m: m.ConstantOfShape(ints(10**12)),
    "Add node.*too many": lambda m: m.Add(floats(9999, 1), floats(9999)),
    "MatMul node.*too many": lambda m: m.MatMul(floats(9999, 1), floats(1, 9999)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause(message, tmp_path):
    m = Model([1, 2])
    with pytest.raises(InputError, match=f"model.onnx: .*{message}"):
        read_onnx(m.save(tmp_path, REFUSED[message](m)), logits=True)


@pytest.mark.parametrize(
    ("shape", "opset", "message"),
    [
        (["N", "M"], 13, "only its batch size may be dynamic"),
        (None, 13, "fixed shape"),
        ([10**9, 10**9], 13, "too many neurons"),
        ([1], 999, "opset 999 is newer"),
    ],
)
def test_unusable_headers(shape, opset, message, tmp_path):
    m = Model(shape, opset)
    with pytest.raises(InputError, match=message):
        read_onnx(m.save(tmp_path, m.Relu("x")))


def test_external_data_is_read_from_the_models_folder_only(tmp_path):
    m = Model([1, 2])
    output = mlp(m)
    folder = tmp_path / "model"
    folder.mkdir()
    expected = read_onnx(path := m.save(folder, output))
    onnx.save(m.proto(output), path, save_as_external_data=True, location="w", size_threshold=0)
    assert read_onnx(path) == expected

    (folder / "w").rename(tmp_path / "w")
    (folder / "link").symlink_to(tmp_path / "w")
    (folder / "short").write_bytes(b"1234")
    model = onnx.load(path, load_external_data=False)
    outside = dict.fromkeys(["../w", "link", str(tmp_path / "w")], "outside the model's folder")
    for location, message in {**outside, "w": "is missing", "short": "initializer 'c0'"}.items():
        model.graph.initializer[0].external_data[0].value = location
        path.write_bytes(model.SerializeToString())
        with pytest.raises(InputError, match=message):
            read_onnx(path)


def test_a_file_cut_short_is_refused_wherever_it_is_cut(tmp_path):
    m = Model([1, 2])
    output = mlp(m)
    model = m.proto(output)
    del model.opset_import[1]
    content = model.SerializeToString()
    for length in range(len(content)):
        (tmp_path / "cut.onnx").write_bytes(content[:length])
        with pytest.raises(InputError, match="cut short"):
            read_onnx(tmp_path / "cut.onnx")


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1, max_size=3))
def test_damage_raises_nothing_but_input_errors(tmp_path_factory, changes):
    m = Model([1, 1, 3])
    value = m.Conv("x", floats(2, 1, 2), pads=[1, 0], strides=[2], auto_pad="NOTSET")
    value = m.Clip(m.Reshape(m.Transpose(value, perm=[0, 2, 1]), ints(0, -1)), f32(0))
    content = bytearray(m.proto(m.Gemm(value, floats(1, 4), transB=1)).SerializeToString())
    for place, byte in changes:
        content[place % len(content)] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.onnx"
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert read_onnx(path).indices("output")


def concrete(architecture, denominator):
    network, draw = Architecture.parse(architecture).network(), random.Random(1).randrange
    free = network.free_parameters()
    return assign(
        network, {p: mpq(draw(-2 * denominator, 2 * denominator), denominator) for p in free}
    )


@pytest.mark.parametrize(
    "architecture",
    ["feedforward:3,2", "linked:5,4,chain=3,inputs=2", "dense:3,2", "residual:2,2,inputs=2"],
)
@pytest.mark.parametrize(("denominator", "element"), [(64, 1), (1000, 1), (2**40, 11), (3**30, 11)])
def test_writing_keeps_the_function_exactly(architecture, denominator, element, tmp_path, caplog):
    network = concrete(architecture, denominator)
    (path := tmp_path / "out.onnx").write_bytes(write_onnx(network))
    onnx.checker.check_model(path, full_check=True)
    assert onnx.load(path).graph.input[0].type.tensor_type.elem_type == element
    assert_agrees_with_runtime(network, path)
    back = read_onnx(path)
    for k in range(-9, 9):
        point = [mpq(k, 3), mpq(1 - k, 7)][: len(network.indices("input"))]
        assert evaluate(back, point) == evaluate(network, point)
    assert not caplog.text


def test_writing_never_rounds_in_silence(caplog):
    write_onnx(concrete("feedforward:1", 3**50))
    assert "4 weight(s) were rounded to float64" in caplog.text
    network = Architecture.parse("feedforward:1").network()
    with pytest.raises(InputError, match="free parameters"):
        write_onnx(network)
    for extreme in (mpq(10**400), mpq(1, 10**400)):
        with pytest.raises(InputError, match="outside the range"):
            write_onnx(assign(network, dict.fromkeys(network.free_parameters(), extreme)))
