import json
from fractions import Fraction
from math import inf

import numpy as np
import pytest

import graphs
from checks.commands import regions as regions_command


def write(path, weights, biases, output):
    layers = [{"weights": weights, "biases": biases}]
    path.write_text(json.dumps({"layers": layers, "output": output}))
    return path


@pytest.fixture
def octants(tmp_path):
    """relu(x) + relu(y), with a third neuron relu(z - 1/2) that the output ignores."""
    identity = np.eye(3, dtype=int).tolist()
    return write(tmp_path / "net.json", identity, [0, 0, "-1/2"], {"weights": [1, 1, 0], "bias": 0})


@pytest.fixture
def large(tmp_path):
    generator = np.random.default_rng(0)
    weights, biases = generator.normal(size=(200, 5)).tolist(), generator.normal(size=200).tolist()
    return write(tmp_path / "large.json", weights, biases, {"weights": [1] * 200, "bias": 0})


PLANE = ["--through=0,0,0", "--through=1,0,1", "--through=0,1,1"]


@pytest.mark.parametrize(
    ("flags", "activation", "linear", "bound"),
    [
        ([], 8, 4, 8),
        (["--on=-1:1"], 8, 4, 8),
        (["--on=0:1"], 2, 1, 8),
        (["--on=-1:1, 0:0, 0:inf"], 4, 2, 7),
        (["--on=0:0"], 1, 1, 1),
        (["--activation-only", "--jobs=1"], 8, None, 8),
        (PLANE, 7, 4, 7),
        ([*PLANE, "--on=0:1"], 2, 1, 7),
        (["--max-regions=8", "--output=0"], 8, 4, 8),
    ],
)
def test_counts(depthsep, octants, flags, activation, linear, bound):
    run = depthsep("regions", octants, "--json", *flags)
    found = [run.json[key] for key in ("activation_regions", "linear_regions", "bound", "exact")]
    assert (run.status, found) == (0, [activation, linear, bound, True])


def test_text(depthsep, octants):
    assert depthsep("regions", octants).out.startswith(
        "8 activation regions\n4 linear regions\nupper bound: 8, by "
    )


@pytest.mark.parametrize("limit", ["--max-regions=3000", "--timeout=0.2"])
def test_a_stopped_count_is_labelled(depthsep, large, limit):
    run = depthsep("regions", large, limit, "--json")
    assert (run.status, run.json["exact"]) == (3, False)
    assert 1 <= run.json["linear_regions"] <= run.json["activation_regions"] < run.json["bound"]
    text = depthsep("regions", large, limit).out
    assert text.startswith("at least")
    assert "lower bound" in text


def test_progress_goes_to_standard_error(depthsep, octants, monkeypatch):
    monkeypatch.setattr(regions_command, "_QUIET_SECONDS", 0)
    run = depthsep("regions", octants, "--json")
    assert "so far" in run.err
    assert run.json["exact"]


@pytest.mark.parametrize("flags", [["--on=-1:1,-1:1,0:0"], PLANE, [*PLANE, "--activation-only"]])
def test_the_picture_has_a_polygon_for_each_region(depthsep, octants, tmp_path, flags):
    run = depthsep("regions", octants, *flags, "--plot", tmp_path / "plane.svg", "--json")
    collection = (tmp_path / "plane.svg").read_text().split('id="PolyCollection_1"')[1]
    assert collection.split("</g>")[0].count("<path") == run.json["activation_regions"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--on=0:1,0:1"], "one for each input (3)"),
        (["--on=1:0"], "empty"),
        (["--on=0,1"], "LO:HI"),
        (PLANE[:2], "three points"),
        ([*PLANE[:2], "--through=2,0,2"], "one line"),
        ([*PLANE[:2], "--through=2,0"], "has 3 inputs"),
        (["--plot=cube.png"], "dimension 3"),
        ([*PLANE, "--plot=plane.txt"], ".png"),
        (["--output=1"], "output"),
    ],
)
def test_bad_input(depthsep, octants, flags, message):
    run = depthsep("regions", octants, *flags)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_region_from_python(octants):
    found = graphs.regions(graphs.load(octants), (-1, 1))
    assert [len(found), len({region.linear_region for region in found})] == [8, 4]
    (region,) = (region for region in found if len(region.active) == 3)
    assert region.affine_map == ((1, 1, 0, 0),)
    assert {(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, Fraction(-1, 2))} < set(region.polytope)
    assert min(region.point) > 0


def test_counts_from_python(octants):
    graph = graphs.load(octants)
    assert graphs.count_regions(graph) == graphs.RegionCount(8, 4, True)
    box = [(-inf, None), ("1/2", 1), np.array([0, 0.75])]
    assert graphs.count_regions(graph, box) == graphs.RegionCount(4, 2, True)
    plane = graphs.count_regions(graph, through=[(0, 0, 0), (1, 0, 1), (0, 1, 1)])
    assert plane.activation_regions == 7
    assert not graphs.count_regions(graph, max_regions=2).exact


@pytest.mark.parametrize("arguments", [{"box": (1, 0)}, {"box": (0, 1, 2)}, {"jobs": 0}])
def test_bad_arguments_from_python(octants, arguments):
    with pytest.raises(graphs.InputError):
        graphs.count_regions(graphs.load(octants), **arguments)


def test_free_parameters_are_refused():
    with pytest.raises(graphs.InputError, match="free parameters"):
        graphs.count_regions(graphs.feedforward([2]))
