"""Boxes from .vnnlib files, and points from .npy files and tensors."""

import gzip
import json

import numpy as np
import pytest
import sympy
from gmpy2 import mpq

import graphs
from graphs.errors import InputError
from graphs.formats.places import read_box, read_point

DECLARED = """\
; two inputs (and one output)
(declare-const X_1 Real)
(declare-const X_0 Real)
(declare-const Y_0 Real)
"""
BOUNDS = """\
(assert (<= X_0 0.5)) (assert (>= X_0 -1e-1))
(assert (<= X_1 2))
(assert (>= X_1 1))
"""
BOX = [(mpq(-1, 10), mpq(1, 2)), (1, 2)]


@pytest.fixture
def box(tmp_path):
    def box(text, choice=""):
        (tmp_path / "p.vnnlib").write_bytes(text.encode())
        return read_box(f"{tmp_path}/p.vnnlib{choice}", 2)

    return box


@pytest.fixture
def net(tmp_path):
    """relu(x1) + relu(x2 - 3/2)"""
    layer = {"weights": [[1, 0], [0, 1]], "biases": [0, -1.5]}
    (path := tmp_path / "net.json").write_text(
        json.dumps({"layers": [layer], "output": {"weights": [1, 1]}})
    )
    return path


@pytest.mark.parametrize(
    "text",
    [
        DECLARED + BOUNDS + "(assert (or (and (<= Y_0 1)) (and (>= Y_0 X_1)) (not (= Y_0 2))))",
        "\ufeff" + (DECLARED + BOUNDS).replace("\n", "\r\n"),
        DECLARED + BOUNDS + "(assert (<= X_1 7))(check-sat)",
        DECLARED + "(assert (and (< (- 0.1) X_0 (/ 1 2)) (>= (* -2 X_1) -4) (<= 0 (- X_1 1))))",
        DECLARED + BOUNDS + "(assert (or (and (<= X_0 1) (<= Y_0 0)) (and (<= X_0 2) (> Y_0 3))))",
        "(vnnlib-version <2.0>)\n(declare-network f\n (declare-input X float32 [1, 2])\n"
        " (declare-output Y float32 [1]))\n(assert (<= Y[0] 0))\n"
        + BOUNDS.replace("X_0", "X[0, 0]").replace("X_1", "X[0,1]"),
    ],
)
def test_forms_of_one_box(box, text):
    assert box(text) == BOX


def test_an_absent_bound_is_infinite(box):
    assert box(DECLARED + "(assert (= X_0 3)) (assert (<= X_1 0))") == [(3, 3), (None, 0)]


def test_one_of_several_boxes_must_be_chosen(box):
    text = DECLARED + BOUNDS + "(assert (or (and (<= X_1 1.25)) (and (>= X_1 1.75))))"
    assert box(text, "#1") == [BOX[0], (mpq(7, 4), 2)]
    for choice in "", "#2":
        with pytest.raises(InputError, match=r"2 box.*#0 to #1"):
            box(text, choice)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("(assert (<= X_0 X_1))", "line 8: .*do not form a box"),
        ("(assert (not (<= X_0 0)))", "line 8: .*not a bound"),
        ("(assert (<= (* X_0 X_0) 1))", "not linear"),
        ("(assert (<= X_2 0))", "'X_2' is neither a number nor a declared"),
        ("(assert (>= X_0 9))", "the box is empty"),
        ("(assert (>= X_0 0)", "line 8: .*cut short"),
        ("(declare-const X_2 Real)", "3 input.*the network has 2"),
        ("(declare-const X_3 Real)", "without a gap"),
        ("(define-fun a () Real 1)", "not a declaration or an assertion"),
        ("(" * 99, "too many brackets"),
    ],
)
def test_what_is_no_box_is_refused(box, more, message):
    with pytest.raises(InputError, match=f"p.vnnlib: .*{message}"):
        box(DECLARED + BOUNDS + more)


def test_a_point_is_read_exactly_and_in_row_major_order(tmp_path):
    np.save(path := tmp_path / "p.npy", np.asfortranarray([[0.1, 2], [3, 4]], ">f4"))
    assert read_point(path) == [mpq(13421773, 2**27), 2, 3, 4]


@pytest.mark.parametrize(
    ("array", "message"),
    [([{}], "pickled"), ([1j], "complex"), (["1"], "not real"), ([np.nan], "not a finite")],
)
def test_arrays_that_are_no_points(array, message, tmp_path):
    np.save(tmp_path / "p.npy", np.array(array))
    with pytest.raises(InputError, match=f"p.npy: .*{message}"):
        read_point(tmp_path / "p.npy")


def test_the_commands_take_files(depthsep, net, tmp_path):
    (spec := tmp_path / "p.vnnlib.gz").write_bytes(gzip.compress((DECLARED + BOUNDS).encode()))
    assert depthsep("regions", net, "--on", spec, "--json").json["activation_regions"] == 4
    p, q, r = (tmp_path / f"{name}.npy" for name in "pqr")
    for path, point in (p, [[-1, 0]]), (q, [[1, 2]]), (r, [[1, 0]]):
        np.save(path, point)
    along = depthsep("pieces", net, "--from", p, "--to", q, "--json")
    assert along.json["breakpoints"] == ["1/2", "3/4"]
    plane = ["regions", net, "--through", p, "--through", q, "--through", r, "--json"]
    assert depthsep(*plane).json["activation_regions"] == 4
    assert "not the s and t" in depthsep(*plane, "--on", spec).err


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_python_takes_tensors_and_files(library, net, tmp_path):
    tensor, graph = pytest.importorskip(library).asarray, graphs.load(net)
    points = tensor([[[-1.0, 0]], [[1, 2]], [[1, 0]]])
    assert graphs.outputs_at(graph, points[1]) == [sympy.Rational(3, 2)]
    assert graphs.count_pieces(graph, start=points[0], end=points[1]) == 3
    assert graphs.count_regions(graph, tensor([0.0, 0.25]), through=points).linear_regions == 1
    assert graphs.count_regions(graph, tensor([[-1.0, 1], [0, 1]])).linear_regions == 2
    (tmp_path / "p.vnnlib").write_text(DECLARED + BOUNDS)
    assert graphs.count_regions(graph, tmp_path / "p.vnnlib").linear_regions == 4
