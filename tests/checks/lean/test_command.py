"""The command without Lean: the project, the statements, and what is refused."""

import json

import pytest
from places import STORED

from checks.lean.results import digest, read_results
from graphs.errors import InputError

PLAIN = STORED / "certificates" / "layer-forms.plain.json"


@pytest.fixture(autouse=True)
def no_lean(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def written(tmp_path, name, **changes):
    data = json.loads(PLAIN.read_text())
    data["statement"] |= changes
    (tmp_path / name).write_text(json.dumps(data))
    return tmp_path / name


def test_the_project_is_written_and_nothing_counts_as_checked(depthsep, tmp_path):
    run = depthsep("lean", PLAIN, "--out", tmp_path / "out", "--json")
    assert run.status == 3
    assert [run.json[key] for key in ("checked", "unsupported", "failed")] == [[], [str(PLAIN)], []]
    assert "conda-forge" in run.err
    assert (tmp_path / "out" / "Depthsep" / "Definitions.lean").is_file()
    assert "#print axioms" in (tmp_path / "out" / "Claims" / "Part1.lean").read_text()


def test_the_statement_reads_like_the_theorem_whatever_the_file_is_called(depthsep, tmp_path):
    odd = written(tmp_path, "9 -- é.json")
    statements = depthsep("lean", PLAIN, odd, "--out", tmp_path / "out", "--json").json[
        "statements"
    ]
    assert {" ".join(text.split()[2:]) for text in statements.values()} == {
        "(K : Type) [OrderedField K] : ∀ (k : Nat) (w_ : Nat → Nat), 1 ≤ k → (∀ i < k, 1 ≤ w_ i) → "
        "AtMost ⟨.feedforward, .relu, layers k (fun i => ⟨w_ i, 1⟩)⟩ "
        "(prod k (fun i => (w_ i + 1 : K)) : K)"
    }


@pytest.mark.parametrize(
    ("name", "lacking"), [("probes.line", "rule probes"), ("forms.graph", "feature graph")]
)
def test_what_is_missing_is_named(depthsep, tmp_path, name, lacking):
    path = STORED / "certificates" / f"{name}.json"
    run = depthsep("lean", path, "--out", tmp_path, "--json")
    assert lacking in run.json["reasons"][str(path)]
    assert not run.json["statements"]


def test_workers_write_what_one_process_does(depthsep, tmp_path):
    paths = [written(tmp_path, f"{n}.json", pieces=f"prod(w_i + {n})") for n in range(1, 9)]
    paths.append(STORED / "certificates" / "probes.line.json")
    one, two = (
        depthsep("lean", *paths, "--out", tmp_path / "out", "--json", "--jobs", jobs).json
        for jobs in "12"
    )
    assert one == two
    assert len(one["statements"]) == 8


def test_a_side_condition_is_never_dropped(depthsep, tmp_path):
    path = written(tmp_path, "given.json", given="weights >= 0")
    run = depthsep("lean", path, "--out", tmp_path / "out", "--json")
    assert "feature given" in run.json["reasons"][str(path)]


def test_what_is_no_certificate_fails(depthsep, tmp_path):
    (tmp_path / "other.json").write_text("[1]")
    assert depthsep("lean", tmp_path / "other.json", "--out", tmp_path / "out").status == 1


def test_bad_input_is_refused_before_anything_is_written(depthsep, tmp_path):
    (tmp_path / "cut.json").write_text('{"format"')
    for arguments in (
        ["cut.json"],
        ["absent.json"],
        [PLAIN, "--jobs", "0"],
        [PLAIN, "--timeout", "0"],
    ):
        run = depthsep("lean", tmp_path / arguments[0], *arguments[1:], "--out", tmp_path / "out")
        assert (run.status, (tmp_path / "out").exists()) == (2, False)


def test_another_project_is_left_alone(depthsep, tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "mine"')
    assert depthsep("lean", PLAIN, "--out", tmp_path).status == 2
    assert (tmp_path / "lakefile.toml").read_text() == 'name = "mine"'


def test_a_second_run_does_not_take_its_own_results_for_a_certificate(depthsep, tmp_path):
    path = written(tmp_path, "one.json")
    for _ in range(2):
        run = depthsep("lean", tmp_path, "--out", tmp_path / "out", "--json")
        assert (run.json["unsupported"], run.json["failed"]) == ([str(path)], [])
    assert read_results(tmp_path / "out").keys() == {digest(json.loads(PLAIN.read_text()))}


def test_stored_results_open():
    result = read_results(STORED / "lean-results.json")[digest(json.loads(PLAIN.read_text()))]
    assert result.outcome == "checked"
    assert "AtMost" in result.statement


@pytest.mark.parametrize(
    "change", [{"version": 2}, {"format": "other"}, {"certificates": [{"outcome": "checked"}]}]
)
def test_other_results_are_refused(tmp_path, change):
    data = json.loads((STORED / "lean-results.json").read_text()) | change
    (tmp_path / "results.json").write_text(json.dumps(data))
    with pytest.raises(InputError):
        read_results(tmp_path)
