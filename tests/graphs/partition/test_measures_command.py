"""The measurements, as a user asks for them."""

import json
import runpy
from fractions import Fraction
from unittest.mock import patch

import pytest
from places import ROOT

import graphs
from checks.commands import regions as regions_command
from graphs.partition import joining, ranges
from graphs.partition.budget import StoppedError

SQUARE = "--on=-1:1"


@pytest.fixture
def net(tmp_path):
    """The scores relu(x) + relu(y) and 1/2."""
    layers = [{"weights": [[1, 0], [0, 1]], "biases": [0, 0]}]
    output = {"weights": [[1, 1], [0, 0]], "biases": [0, "1/2"]}
    (tmp_path / "net.json").write_text(json.dumps({"layers": layers, "output": output}))
    return tmp_path / "net.json"


def test_the_text_gives_each_measure(depthsep, net):
    run = depthsep("regions", net, SQUARE, "--range", "--lipschitz", "--classes")
    assert run.status == 0
    assert run.out.splitlines()[3:] == [
        "range of output 0: from 0 to 2",
        "range of output 1: from 1/2 to 1/2",
        "Lipschitz constant in the 2-norm: sqrt(2), about 1.414213562",
        "classes that occur: 0, 1",
        "flat pieces of the decision boundary: 3",
    ]


def test_the_json_on_the_whole_space(depthsep, net):
    flags = ["--range", "--lipschitz", "--norm=inf", "--output=0", "--json"]
    found = depthsep("regions", net, *flags).json
    (ends,) = found["range"]
    assert (ends["low"], ends["high"], ends["high_at"]) == ("0", "inf", None)
    assert found["lipschitz"]["low"] == found["lipschitz"]["high"] == "2"


def test_a_file_of_regions_keeps_to_its_version(depthsep, net, tmp_path):
    assert depthsep("regions", net, SQUARE, "--classes", "--out", tmp_path / "a.json").status == 0
    written = json.loads((tmp_path / "a.json").read_text())
    assert written == json.loads((ROOT / "tests/stored/regions-v1.json").read_text())
    assert [Fraction(region["volume"]) for region in written["regions"]] == [1] * 4
    graphs.save_regions(graphs.load(net), tmp_path / "b.json", (-1, 1))
    del written["boundary"]
    assert json.loads((tmp_path / "b.json").read_text()) == written


def test_a_picture_of_classes_has_their_names_and_the_spanning_points(net):
    plane = [(-1, -1), (1, -1), (-1, 1)]
    figure = graphs.draw_regions(graphs.load(net), (0, 1), through=plane, classes=["sum", "half"])
    (axes,), (legend,) = figure.axes, figure.legends
    assert [text.get_text() for text in (*axes.texts, *legend.texts)] == [*"PQR", "sum", "half"]
    fills, _, boundary = axes.collections
    assert len(set(map(tuple, fills.get_facecolor()))) == 2
    for s, t in (end for segment in boundary.get_segments() for end in segment):
        assert max(2 * s - 1, 0) + max(2 * t - 1, 0) == pytest.approx(0.5)


def test_pieces_of_all_outputs_at_once(depthsep, net):
    found = depthsep("pieces", net, "--from=-1,-3", "--to=1,1", "--json").json
    assert found == {"pieces": 3, "breakpoints": ["1/2", "3/4"], "output_pieces": [3, 1]}
    functions = graphs.as_functions(graphs.load(net), start=(-1, -3), end=(1, 1))
    assert [function.pieces for function in functions] == [3, 1]


def test_a_count_stays_exact_if_joining_is_stopped(depthsep, net):
    with patch.object(joining, "linear_labels", side_effect=StoppedError):
        run, found = depthsep("regions", net), depthsep("regions", net, "--json").json
    assert run.status == 3
    assert run.out.startswith("4 activation regions\nat least 4 linear regions\n")
    assert (found["activation_exact"], found["exact"]) == (True, False)


def test_the_counts_stay_exact_if_a_measure_is_stopped(depthsep, net, tmp_path):
    with patch.object(ranges, "output_ranges", side_effect=StoppedError):
        run = depthsep("regions", net, "--range", "--out", tmp_path / "a.json", "--json")
    assert (run.status, run.json["exact"], run.json["unfinished"]) == (3, True, ["range", "out"])
    assert not (tmp_path / "a.json").exists()


def test_progress_names_each_phase(depthsep, net, monkeypatch):
    monkeypatch.setattr(regions_command, "_QUIET_SECONDS", 0)
    shown = depthsep("regions", net, "--range").err.splitlines()
    assert [line.split()[0] for line in shown] == ["counting:", "joining", "finding"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--norm=1"], "--lipschitz"),
        (["--lipschitz", "--norm=3"], "1, 2 or inf"),
        (["--out=regions.csv"], ".json"),
        (["--out=net.json"], "the network itself"),
        (["--timeout=nan"], "timeout"),
    ],
)
def test_bad_options(depthsep, net, monkeypatch, flags, message):
    monkeypatch.chdir(net.parent)
    run = depthsep("regions", net, *flags)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_the_example_draws_its_plane(monkeypatch, capfd, tmp_path):
    pytest.importorskip("torch")
    example = str(ROOT / "examples" / "decision_plane.py")
    monkeypatch.setattr("sys.argv", [example, "--steps=2", "--plot", str(tmp_path / "plane.png")])
    main = runpy.run_path(example)["main"]
    with patch.dict(main.__globals__, WINDOW=(0, "1/10")):
        main()
    assert "linear regions" in capfd.readouterr().out
    assert (tmp_path / "plane.png").read_bytes().startswith(b"\x89PNG")
