import contextlib

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx_models import Model, assert_agrees_with_runtime, floats

from graphs.errors import InputError
from graphs.formats.nnet import read_nnet
from graphs.functions.evaluate import evaluate

# y = 3 relu(x1/10 - x2 + 1/2) - 2 relu(2 x1 - 1) + 1/4
SMALL = """\
// a comment
2,2,1,2,
2,2,1,
0,
-5,-5,
5,5,
1,2,100,
2,4,10,
1e-1,-1,
2.0,0,
0.5,
-1,
3,-2,
0.25,
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "net.nnet").write_bytes(text.encode())
        return read_nnet(tmp_path / "net.nnet", **options)

    return read


def test_decimals_are_exact_and_scaling_is_optional(read):
    assert evaluate(read(SMALL), [1, 0]) == [mpq(1, 20)]
    assert evaluate(read(SMALL, scaling=True), [3, 2]) == [mpq(1, 20) * 10 + 100]


def test_scaling_that_is_not_applied_is_noted(read, caplog):
    read(SMALL, scaling=True)
    read(SMALL.replace("1,2,100,\n2,4,10,", "0,0,0,\n1,1,1,"))
    read(SMALL.replace("1,2,100,\n2,4,10,", "0\n0"))
    assert not caplog.text
    read(SMALL)
    assert "means and ranges are not applied" in caplog.text


def test_agrees_with_onnxruntime_on_the_same_weights(read, tmp_path):
    m, value = Model([1, 3]), "x"
    rows = [[3, 3, 2, 5], [3, 5, 4, 2], [0], [-9] * 3, [9] * 3, [0] * 4, [1] * 4]
    for width, fan_in in (5, 3), (4, 5), (2, 4):
        weights, biases = floats(width, fan_in), floats(width)
        value = m.Gemm(value if value == "x" else m.Relu(value), weights, biases, transB=1)
        rows += [*weights, *biases[:, None]]
    network = read("\n".join(",".join(map(str, row)) for row in rows))
    assert_agrees_with_runtime(network, m.save(tmp_path, value))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\n\n,,\n"),
        (",\n", "\n"),
        (",\n", ",,,\n"),
        ("// a", "\ufeff// é"),
        (",", " , "),
        (",", "\t"),
        (",", ";"),
        ("e-", "E-"),
        ("0.25,\n", "0.25,"),
        ("2,2,1,2,\n", "2\n"),
        ("2,2,1,\n", "2,2,1,1,\n"),
        ("\n0,\n", "\nThis line extraneous\n"),
        ("-5,-5,\n5,5,", "-inf,-Infinity,\ninf,5,"),
        ("-5,-5,\n5,5,\n1,2,100,\n2,4,10,", "0\n0\n0\n0"),
        ("5,5,\n1,2,100,\n2,4,10,", "5,5,9,3,\n1,2,7,0,0,\n2,4,9,6,1,"),
    ],
)
def test_ordinary_variations_change_nothing(read, old, new):
    assert read(SMALL.replace(old, new)) == read(SMALL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2.0,0,", "2.0,", "line 10: expected 2 value.* weights of layer 1, found 1"),
        ("0.5,", "0,5,", "line 11: expected 1 value"),
        ("0.5,", "nan,", "line 11: 'nan'"),
        ("0.5,", "1e999999999,", "line 11: .*limit"),
        ("0.25,\n", "0.25,\n7,\n", "line 15: there is more data"),
        ("2,2,1,\n", "2,2,3,\n", "line 3: .*end with 1"),
        ("2,2,1,\n", "2,1.5,1,\n", "line 3: .*whole numbers"),
        ("2,2,1,\n", "2,1000000000,1,\n", "line 3: .*200,000"),
        ("2,2,1,2,\n2,2,1,", "2,9999,1,2,\n9999,9999,1,", "line 3: too many edges"),
        ("2,4,10", "0,4,10", "line 8: .*range 0"),
        ("1,2,100,\n2,4,10,", "0\n0", "line 8: .*no means and ranges"),
        ("1,2,100,", "1,", "line 8: .*for each of the 2 input"),
        ("1,2,100,", "1,2,7,100,", "line 8: .*unclear which"),
    ],
)
def test_mistakes_are_named_with_their_line(read, old, new, message):
    with pytest.raises(InputError, match=f"net.nnet, {message}"):
        read(SMALL.replace(old, new), scaling=True)


def test_a_file_cut_short_is_refused_even_inside_its_last_number(read):
    for length in range(len(SMALL) - 1):
        with pytest.raises(InputError):
            read(SMALL[:length])


@settings(max_examples=300)
@given(
    st.integers(0, len(SMALL)),
    st.integers(0, 4),
    st.binary(max_size=4) | st.text("0123456789,.-e/;\n ", max_size=6).map(str.encode),
)
def test_damage_raises_nothing_but_input_errors(tmp_path_factory, start, length, new):
    path = tmp_path_factory.getbasetemp() / "damaged.nnet"
    path.write_bytes(SMALL[:start].encode() + new + SMALL[start + length :].encode())
    with contextlib.suppress(InputError):
        assert len(evaluate(read_nnet(path, scaling=True), [0, 0])) == 1
