import json
import re
from itertools import product

import pytest
from places import ROOT

from checks.verifier import verify
from graphs.architecture import Architecture
from theorems.maxima.problem import certificate
from theorems.records.paper import paper_range
from theorems.records.store import FOLDER, stored
from theorems.records.table import load_records

RECORDS = load_records()
PAGE = ROOT / "docs" / "records.md"
QUICK_BYTES = 2500  # A case tree this small is verified in a fraction of a second.


def test_every_small_architecture_is_closed():
    for layers in range(1, 8):
        for widths in product(range(1, 9 - layers), repeat=layers):
            for kind in ("feedforward", "linked")[: 1 + (max(widths) > 1)] * (sum(widths) <= 7):
                record = RECORDS[Architecture(kind, widths)]
                assert record.lower == record.upper, record.architecture


def test_the_witnesses_and_the_quick_bounds_are_verified():
    for architecture, record in RECORDS.items():
        quick = len(json.dumps(record.at_most)) < QUICK_BYTES and sum(architecture.widths) <= 6
        for theorem in [record.attains, *[record.at_most] * quick]:
            assert verify(certificate(theorem)).statement["architecture"] == str(architecture)
        assert record.lower <= record.upper
    assert all(verify(certificate(block)) for block in stored("crossings").values())


def test_each_file_states_something_else():
    kinds = ("attains", "at-most", "crossings")
    assert sum(len(stored(kind)) for kind in kinds) == len(list(FOLDER.iterdir()))


def test_the_table_in_the_manual_is_current(depthsep):
    rows = re.findall(r"^\| `(\S+)` \|", PAGE.read_text(), re.MULTILINE)
    assert len(rows) > 20
    assert PAGE.read_text().endswith(depthsep("records", "--markdown", *rows).out)


def test_rows_are_written_as_certificates(depthsep, tmp_path):
    rows = ("linked:2,2", "feedforward:3,3", "feedforward:2,layers=3")
    run = depthsep("records", *rows, "--out", tmp_path, "--json")
    assert [(r["lower"], r["upper"]) for r in run.json["records"]] == [(12, 12), (16, 16), (19, 19)]
    checked = depthsep("verify", tmp_path, "--json").json
    assert (len(checked["valid"]), checked["invalid"]) == (6, [])


def test_a_row_without_a_record_is_named(depthsep):
    run = depthsep("records", "feedforward:99")
    assert run.status == 2
    assert "depthsep max feedforward:99" in run.err


@pytest.mark.parametrize(
    ("text", "lower", "upper"),
    [
        ("feedforward:2,2", None, 7),
        ("feedforward:2,layers=5", None, 147),
        ("feedforward:4,3,3", 80, 80),
        ("feedforward:1,1,1", None, 3),
        ("linked:2,2", 9, 16),
        ("linked:4,layers=3", 216, 343),
        ("linked:6,4", 70, 70),
        ("linked:3,3,chain=3", 25, 49),
        ("linked:3,2", None, None),
        ("dense:3", None, None),
    ],
)
def test_the_papers_ranges(text, lower, upper):
    assert [s and s.pieces for s in paper_range(Architecture.parse(text))] == [lower, upper]
