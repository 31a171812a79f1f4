"""Types, dynamic axes and dialects: each is honoured, or refused by name."""

import gzip

import numpy as np
import onnx
import pytest
from gmpy2 import mpq
from onnx import TensorProto, helper
from onnx_models import Model, assert_agrees_with_runtime, floats, ints

import graphs
from graphs.errors import InputError
from graphs.formats.files import read_network
from graphs.formats.onnx_io import read_onnx
from graphs.functions.evaluate import evaluate, output_function

f32 = np.float32


def test_a_size_is_computed_in_the_models_own_floats(tmp_path):
    """float32(0.7) is below 7/10, but its product with 10 rounds to 7."""
    m = Model([10])
    end = m.Cast(m.Mul(m.Cast(m.Shape("x"), to=TensorProto.FLOAT), f32(0.7)), to=TensorProto.INT64)
    network = read_onnx(path := m.save(tmp_path, m.Slice("x", ints(0), end)))
    assert len(network.indices("output")) == 7
    assert_agrees_with_runtime(network, path)


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        (lambda m: m.Div(m.Abs(np.int32(-7)), np.int32(2)), 3),
        (lambda m: m.Div(m.MatMul(np.int32([[-7]]), np.int32([[1]])), np.int32(2)), -3),
        (lambda m: m.Sub(np.uint8(3), np.uint8(5)), 254),
        (lambda m: m.Add(np.int8(100), np.int8(100)), -56),
        (lambda m: m.Cast(np.int32(300), to=TensorProto.UINT8), 44),
        (lambda m: m.Identity(np.uint64(2**63)), 2**63),
        (lambda m: m.Equal(m.Add(f32(1), f32(1e-9)), f32(1)), 1),
        (lambda m: m.Floor(m.Mul(f32(10), f32(0.7))), 7),
    ],
)
def test_constants_follow_the_arithmetic_of_their_type(factor, expected, tmp_path):
    m = Model([1])
    path = m.save(tmp_path, m.Mul("x", m.Cast(factor(m), to=TensorProto.FLOAT)))
    assert evaluate(read_onnx(path), [1]) == [expected]
    assert_agrees_with_runtime(read_onnx(path), path)


def test_bfloat16(tmp_path):
    m = Model([1], element=TensorProto.BFLOAT16)
    m.initializers.append(helper.make_tensor("w", TensorProto.BFLOAT16, [], [1.5]))
    network = read_onnx(m.save(tmp_path, m.Clip(m.Mul("x", m.Neg("w")), "w")))
    assert list(output_function(network).breakpoints) == [-1]


@pytest.mark.parametrize(
    ("element", "high", "pieces"),
    [
        (TensorProto.DOUBLE, np.float64(1e39), 3),
        (TensorProto.DOUBLE, np.finfo(np.float64).max, 2),
        (TensorProto.FLOAT, np.finfo(f32).max, 2),
    ],
)
def test_only_the_largest_float_of_its_type_is_no_bound(element, high, pieces, tmp_path):
    m = Model([1], element=element)
    assert (
        output_function(read_onnx(m.save(tmp_path, m.Clip("x", 0 * high, high)))).pieces == pieces
    )


@pytest.mark.parametrize(
    "node",
    [
        lambda m, **mode: m.BatchNormalization(
            "x", *f32([[2], [0], [0], [4]]), epsilon=0.0, **mode
        ),
        lambda m, **mode: m.Dropout("x", **mode),
    ],
)
def test_old_opsets_are_in_training_mode_by_default(node, tmp_path):
    m = Model([1, 1], 6)
    with pytest.raises(InputError, match="training mode"):
        read_onnx(m.save(tmp_path, node(m)))
    assert evaluate(read_onnx(m.save(tmp_path, node(m, is_test=1))), [3]) == [3]


def test_a_length_must_be_given(depthsep, tmp_path):
    m = Model([1, 1, "length"])
    path = m.save(tmp_path, m.Relu(m.Conv("x", f32([[[1, -1]]]), pads=[1, 0])))
    assert "axis 2 ('length')" in depthsep("regions", path).err
    assert depthsep("regions", path, "--input-shape", "1,1,3", "--json").json["linear_regions"] == 8
    assert len(graphs.outputs_at(graphs.load(path, input_shape=(1, 2)), [0, 0])) == 2
    with pytest.raises(InputError, match="does not fit the declared shape"):
        read_network(path, input_shape="1,2,3")


@pytest.mark.parametrize("shape", [["steps", 2], ["N"], [2, "N"]])
def test_an_axis_is_a_batch_only_if_the_model_keeps_its_entries_apart(shape, tmp_path):
    m = Model(shape)
    inputs = read_onnx(m.save(tmp_path, m.Relu("x"))).indices("input")
    assert len(inputs) == len(shape)
    with pytest.raises(InputError, match=r"is not a batch.*--input-shape"):
        read_onnx(m.save(tmp_path, m.Sub("x", m.ReduceMean("x"))))


def test_matlab_leaves_out_the_flatten_before_gemm(tmp_path):
    m = Model([1, 2, 1, 2], 6)
    plain, flattened = (
        read_onnx(m.save(tmp_path, m.Gemm(x, floats(3, 4), floats(3), broadcast=1, transB=1)))
        for x in ("x", m.Flatten("x"))
    )
    assert plain == flattened


def test_local_functions_are_expanded(tmp_path):
    m = Model([1])
    model = m.proto(m.Kink("x", domain="own"))
    body = [helper.make_node("Relu", ["a"], ["b"])]
    model.functions.append(
        helper.make_function("own", "Kink", ["a"], ["b"], body, model.opset_import)
    )
    model.opset_import.append(helper.make_opsetid("own", 1))
    onnx.save(model, tmp_path / "model.onnx")
    assert output_function(read_onnx(tmp_path / "model.onnx")).pieces == 2


@pytest.mark.parametrize(("operator", "regions"), [("MaxPool", (5, 3)), ("AveragePool", (4, 4))])
def test_regions_of_two_pooled_rectified_inputs(operator, regions, tmp_path):
    m = Model([1, 1, 2])
    path = m.save(tmp_path, getattr(m, operator)(m.Relu("x"), kernel_shape=[2]))
    found = graphs.count_regions(graphs.load(path))
    assert (found.activation_regions, found.linear_regions) == regions


def test_a_maximum_of_four_has_a_region_for_each_outcome_of_three_matches(tmp_path):
    m = Model([4])
    found = graphs.count_regions(graphs.load(m.save(tmp_path, m.ReduceMax("x"))))
    assert (found.activation_regions, found.linear_regions) == (8, 4)


@pytest.mark.parametrize("name", ["net.onnx.gz", "NET.JSON.GZ"])
def test_gzip_is_written_and_read(name, tmp_path):
    m = Model([1])
    graphs.save(
        graphs.load(m.save(tmp_path, m.Relu(m.Sub("x", f32(0.5))))), path := tmp_path / name
    )
    assert gzip.decompress(path.read_bytes())
    assert list(output_function(read_network(path)).breakpoints) == [mpq(1, 2)]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="gzip data is damaged or cut short"):
        read_network(path)


def test_the_size_limit_holds_for_unpacked_content(tmp_path, monkeypatch):
    monkeypatch.setattr("graphs.disk.MAX_FILE_BYTES", 999)
    (tmp_path / "net.json.gz").write_bytes(gzip.compress(b" " * 1000))
    with pytest.raises(InputError, match="once unpacked"):
        read_network(tmp_path / "net.json.gz")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("m.pth", "torch.onnx.export"), ("m.PT", "torch.onnx.export"), ("m.h5", "tf2onnx")],
)
def test_a_checkpoint_is_told_how_to_become_onnx(name, advice, depthsep, tmp_path):
    (tmp_path / name).write_bytes(b"\x80\x02}.")
    assert advice in depthsep("regions", tmp_path / name).err
