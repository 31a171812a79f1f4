import json
import subprocess
import sys
from fractions import Fraction
from itertools import count

import pytest
from places import STORED

LINKED = STORED / "layered-v1.json"


@pytest.fixture
def shallow(tmp_path):
    """Write a network with one hidden layer."""
    names = count()

    def write(weights, biases, output):
        path = tmp_path / f"{next(names)}.json"
        layer = {"weights": weights, "biases": biases}
        path.write_text(json.dumps({"layers": [layer], "output": {"weights": output}}))
        return path

    return write


def test_pieces(depthsep):
    assert depthsep("pieces", LINKED, "--json").json == {
        "pieces": 4,
        "breakpoints": ["-1", "0", "1"],
    }
    assert depthsep("pieces", LINKED, "--on=-1:1", "--json").json["breakpoints"] == ["0"]
    assert depthsep("pieces", LINKED, "--on=0:").out.startswith("2 pieces on [0, inf)")


def test_pieces_along_a_segment(depthsep, shallow):
    net = shallow([[1, 0], [0, 1]], [0, -1], [[1, 1], [0, 1]])
    for output, expected in ((0, ["1/4", "1/2"]), (1, ["1/2"])):
        run = depthsep("pieces", net, "--from=-1,0", "--to=3,2", "--output", output, "--json")
        assert run.json["breakpoints"] == expected


def test_formulas(depthsep, shallow):
    net = shallow([[2]], [-1], [1])
    assert depthsep("pieces", net, "--sympy").out == "Piecewise((0, x <= 1/2), (2*x - 1, True))\n"
    latex = depthsep("pieces", net, "--latex", "--on=0:1", "--json").json["latex"]
    assert r"x \geq 0 \wedge x \leq \frac{1}{2}" in latex


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plot(depthsep, tmp_path, suffix, start):
    assert (
        depthsep("pieces", LINKED, "--plot", tmp_path / f"f.{suffix}", "--json").json["pieces"] == 4
    )
    assert (tmp_path / f"f.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--on=1:0"], "--on: the interval '1:0' is empty"),
        (["--on=0,1"], "write LO:HI"),
        (["--from=0"], "both of its ends"),
        (["--from=0,0", "--to=1,1"], "one coordinate for each input"),
        (["--from=1", "--to=1"], "the same point"),
        (["--from=0", "--to=1", "--on=0:1"], "not both"),
        (["--output=1"], "there is no output 1"),
        (["--plot=f.doc"], "must end in .png"),
    ],
)
def test_bad_options(depthsep, options, message):
    run = depthsep("pieces", LINKED, *options, "--json")
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_counting_imports_nothing_heavy():
    script = (
        "import atexit, sys; from checks.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    command = [sys.executable, "-c", script, "pieces", LINKED]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "gmpy2" in words
    assert not {"networkx", "sympy", "numpy", "matplotlib", "z3"} & set(words)


def test_equal_finds_a_narrow_bump(depthsep, shallow):
    tiny = Fraction(1, 10**30)
    bump = shallow([[1]] * 3, [str(-7 - k * tiny) for k in range(3)], [1, -2, 1])
    zero = shallow([[1]], [0], [0])
    run = depthsep("equal", bump, zero, "--json")
    assert (run.status, run.json["equal"], run.json["input"]) == (1, False, [str(7 + tiny)])
    assert depthsep("equal", bump, zero, "--on=:7").status == 0


def test_equal_sees_a_far_ray_of_a_later_output(depthsep, shallow):
    first, second = (shallow([[1], [-1]], [0, -1000], [[1, 0], [1, k]]) for k in (0, 1))
    assert Fraction(depthsep("equal", first, second, "--json").json["input"][0]) < -1000
    assert depthsep("equal", first, second, "--output=0", "--json").json == {"equal": True}


def test_equal_with_several_inputs(depthsep, shallow):
    # max(p, q) = p + relu(q - p) = q + relu(p - q)
    first = shallow([[1, 0], [-1, 0], [-1, 1]], [0, 0, 0], [1, -1, 1])
    second = shallow([[0, 1], [0, -1], [1, -1]], [0, 0, 0], [1, -1, 1])
    third = shallow([[0, 1], [0, -1], [1, -1], [1, 1]], [0, 0, 0, -1000], [1, -1, 1, 1])
    assert depthsep("equal", first, second).status == 0
    assert sum(map(Fraction, depthsep("equal", first, third, "--json").json["input"])) > 1000
    assert depthsep("equal", first, third, "--on=0:500").status == 0
    late = depthsep("equal", first, second, "--timeout=1e-9", "--json")
    assert (late.status, late.json) == (3, {"equal": None})


def test_equal_refuses_other_shapes(depthsep, shallow):
    run = depthsep("equal", LINKED, shallow([[1, 1]], [0], [1]))
    assert run.status == 2
    assert "different numbers of inputs: 1 and 2" in run.err
