import json
import re
from itertools import product

import pytest
from places import ROOT

import graphs
from checks.verifier import Invalid, verify
from graphs.architecture import Architecture
from graphs.convert import to_graph
from graphs.formats.nodelink import from_node_link
from theorems import maximum
from theorems.maxima import checkpoint
from theorems.maxima.driver import Settings
from theorems.maxima.problem import certificate
from theorems.maxima.regional import Regional
from theorems.maxima.regions import narrow_regions
from theorems.maxima.workers import InProcess
from theorems.provers.regions.spreading import spread
from theorems.provers.regions.witness import Witness, regions_of
from theorems.records.table import load_records

RECORDS = {each: record for each, record in load_records().items() if each.inputs == 2}


def problem(text, linear=False):
    architecture = Architecture.parse(f"{text},inputs=2")
    return Regional(architecture.network(), architecture, linear)


def test_max_closes_an_interval_that_the_tally_leaves_open(depthsep, tmp_path):
    arguments = ("feedforward:3,1,inputs=2", "--jobs", 1, "--timeout", 600, "--out", tmp_path)
    run = depthsep("max", *arguments, "--json")
    assert (run.status, run.json["lower"], run.json["upper"]) == (0, 13, 13)
    assert len(depthsep("verify", tmp_path, "--json").json["valid"]) == 2


def test_search_says_which_regions_it_counts(depthsep):
    found = depthsep("search", "feedforward:3,inputs=2", "--pieces", 7, "--count", "linear")
    assert (found.status, found.out.splitlines()[0]) == (
        0,
        "found: a network with 7 linear regions",
    )
    none = depthsep("search", "linked:2,2,inputs=2", "--pieces", 14)
    assert (none.status, "more than 13 activation regions" in none.out) == (1, True)


def test_the_network_of_a_maximum_has_the_count():
    best = maximum("feedforward:3,inputs=3", count="linear", jobs=1, timeout=600, verify=verify)
    assert best.lower == best.upper == graphs.count_regions(best.network).linear_regions == 8


@pytest.mark.parametrize("flags", [("--given", "biases == 0"), ("--on", "0:1"), ("--count", "all")])
def test_what_cannot_be_honoured_is_refused(depthsep, flags):
    assert depthsep("max", "feedforward:2,inputs=2", *flags).status == 2


def test_a_checkpoint_keeps_both_ends_and_is_not_believed(tmp_path):
    path, asked = tmp_path / "state", problem("feedforward:3,1")

    def run(seconds):
        settings = Settings(seconds, 1, checkpoint=path, verify=verify, refusals=(Invalid,))
        found = narrow_regions(asked, None, settings, InProcess())
        return found.lower, found.upper

    assert run(600) == run(1e-9) == (13, 13)
    state = json.loads(path.read_text())["state"]
    state["bound"][0] = 12
    checkpoint.write_state(path, state.pop("subject"), state)
    assert run(1e-9)[1] == 14
    assert (tmp_path / "state.set-aside-1").exists()


def test_every_architecture_of_up_to_six_neurons_is_closed():
    for layers, kind in product(range(1, 7), ("feedforward", "linked")):
        for widths in product(range(1, 8 - layers), repeat=layers):
            if sum(widths) <= 6 and (kind == "feedforward" or max(widths) > 1):
                record = RECORDS[Architecture(kind, widths, inputs=2)]
                assert record.lower == record.upper, record.architecture


@pytest.mark.parametrize("text", ["feedforward:3,2", "feedforward:2,2,2", "linked:2,2,1"])
def test_bounds_from_signs_are_verified(text):
    assert verify(certificate(RECORDS[problem(text).architecture].at_most))


def test_the_table_in_the_manual_is_current():
    page = (ROOT / "docs" / "several-inputs.md").read_text()
    header, *rows = re.findall(r"^\| (widths|`feedforward`|`linked`)(.*)$", page, re.MULTILINE)
    widths = header[1].strip("| ").split(" | ")
    assert len(rows) == 2
    for kind, cells in rows:
        for width, cell in zip(widths, cells.strip("| ").split(" | "), strict=True):
            record = RECORDS.get(problem(f"{kind.strip('`')}:{width}").architecture)
            ends = dict.fromkeys([record.lower, record.upper]) if record else "-"
            assert cell == "..".join(map(str, ends))


def test_a_spread_witness_has_all_its_regions_in_the_square():
    asked = problem("feedforward:2,1")
    stored = from_node_link(RECORDS[asked.architecture].attains["proof"]["network"])
    shown = spread(Witness(stored, 7), asked.network).network
    square = graphs.count_regions(to_graph(shown), (-1, 1))
    assert square.activation_regions == len(regions_of(shown)) == 7


def test_a_record_is_drawn(depthsep, tmp_path):
    assert depthsep("records", "linked:2,inputs=2", "--plot", tmp_path / "pair.svg").status == 0
    assert "<svg" in (tmp_path / "pair.svg").read_text()
    assert depthsep("records", "linked:2", "--plot", tmp_path / "line.svg").status == 2


def test_a_count_too_large_to_list_comes_from_a_construction():
    settings = Settings(600, 1, verify=verify)
    found = narrow_regions(problem("feedforward:8,layers=9"), 10**12, settings, InProcess())
    assert (found.lower, found.witness) == (25**8 * 37, None)
    assert verify(certificate(found.attained)).statement["pieces"] == found.lower
