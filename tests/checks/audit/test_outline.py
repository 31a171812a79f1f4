"""What the terminal and the JSON say of an audit."""

import json
from pathlib import Path

import pytest
from report_findings import finding

from checks.audit import outline, terminal
from checks.lean.results import Result, digest, write_results

CLAIMS = """
from theorems import AtMost
SOURCES = {sources}
CLAIMS = [
    AtMost("smith.a", "feedforward:w", "w", title="Lemma 2", weight="major", fix="Write $w + 1$."),
    AtMost("smith.a.mended", "feedforward:w", "w + 1", origin="correction"),
    AtMost("smith.b", "feedforward:w", "2*w"),
]
"""


def claims_file(folder, sources='{"smith": "Wide networks"}'):
    (folder / "claims.py").write_text(CLAIMS.format(sources=sources))
    return folder / "claims.py"


def test_a_user_s_claims_get_the_editorial_keys(depthsep, tmp_path):
    first, second, _ = depthsep("audit", claims_file(tmp_path), "--json", "--jobs", 1).json[
        "claims"
    ]
    keys = ("title", "origin", "weight", "fix", "tried", "source")
    assert [*map(first.get, keys)] == [
        "Lemma 2",
        "source",
        "major",
        "Write w + 1.",
        None,
        "Wide networks",
    ]
    assert [*map(second.get, keys)] == [
        "smith.a.mended",
        "correction",
        None,
        None,
        None,
        "Wide networks",
    ]


def test_a_partial_audit_says_so(depthsep, tmp_path):
    out = depthsep("audit", claims_file(tmp_path), "--only", "smith.a", "--jobs", 1).out
    assert "Wide networks\nOnly some of its claims were checked" in out
    assert "Findings that matter\n  Lemma 2: False as stated. Write w + 1." in out


@pytest.mark.parametrize(
    ("sources", "cause"),
    [('"Wide"', "must be a dict"), ('{"smyth": "W"}', "no id starts"), ('{"smith": 3}', "title")],
)
def test_bad_sources_are_refused(depthsep, tmp_path, sources, cause):
    run = depthsep("audit", claims_file(tmp_path, sources), "--jobs", 1)
    assert run.status == 2 and cause in run.err


def test_a_long_audit_prints_its_findings_and_not_its_rows():
    findings = [finding(f"a.t{n}", title=f"Theorem {n}") for n in range(50)]
    findings += [finding("a.t1.other", "refuted", origin="reading"), finding("a.x", "refuted")]
    brief = terminal.text(findings, everything=False)
    assert len(brief.splitlines()) < 15
    assert "a.x: False as stated. Because." in brief and "a.t1" not in brief
    assert "a.t1.other" in terminal.text(findings, everything=True)


def test_ids_group_claims_by_text_and_by_result():
    ids = ["a.lemma-1", "b.lemma-1", "a.lemma-1.2", "a.lemma-1.c", "own", "own.c", "lemma-5.1"]
    grouped = {
        review.work.title: [[each.id for each in result.findings] for result in review.results]
        for review in outline.reviews([*map(finding, ids)])
    }
    assert grouped == {
        "a": [["a.lemma-1", "a.lemma-1.c"], ["a.lemma-1.2"]],
        "b": [["b.lemma-1"]],
        "Your claims": [["own", "own.c"], ["lemma-5.1"]],
    }


def test_only_what_lean_has_checked_is_marked(depthsep, tmp_path):
    audit = ("audit", claims_file(tmp_path), "--json", "--jobs", 1, "--out", tmp_path / "out")
    paths = [claim["certificates"][0] for claim in depthsep(*audit).json["claims"]]
    results = [
        Result(path, digest(json.loads(Path(path).read_text())), outcome, "", f"theorem {outcome}")
        for path, outcome in zip(paths, ("checked", "failed"), strict=False)
    ]
    write_results(tmp_path, results)
    marked = depthsep(*audit, "--lean", tmp_path).json["claims"]
    assert [claim["lean"] for claim in marked] == ["theorem checked", None, None]
    page = (tmp_path / "out" / "index.html").read_text()
    assert "theorem checked" in page and "theorem failed" not in page
    assert depthsep(*audit, "--lean", tmp_path / "missing").status == 2
    assert (tmp_path / "out" / "index.html").read_text() == page
