"""With Lean: true certificates are checked, false ones fail, and no proof escapes the axioms."""

import json

import pytest
from places import STORED

from checks.lean import expressions as e
from checks.lean.checking import check_in_lean
from checks.lean.declarations import Book
from checks.lean.project import write_library, write_parts
from checks.lean.running import build_library, has_lean, verdicts
from checks.verifier.kernel.checker import Checker

pytestmark = pytest.mark.skipif(not has_lean(), reason="Lean is not installed")

# A stored certificate, a key of its statement, and a value that makes the statement false.
FORGERIES = [
    ("layer-forms.plain", "pieces", "prod(w_i)"),
    ("layer-forms.plain", "architecture", "linked:w_i,layers=k"),
    ("layer-forms.plain", "architecture", "feedforward:w_i/2,layers=k"),
    ("witness.attains", "pieces", "1000"),
    ("chain", "pieces", "w*(w+1)/2 + 2"),
]


def stored(name):
    return json.loads((STORED / "certificates" / f"{name}.json").read_text())


def test_lean_decides_even_if_the_verifier_accepts_everything(tmp_path, monkeypatch):
    monkeypatch.setattr(Checker, "check", lambda *_: None)
    batch, wanted = {}, []
    for place, (name, key, false) in enumerate(FORGERIES):
        forged = stored(name)
        forged["statement"][key] = false
        batch |= {tmp_path / f"false-{place}": forged, tmp_path / f"true-{place}": stored(name)}
        wanted += ["failed", "checked"]
    results = check_in_lean(batch, tmp_path, seconds=600, jobs=1)
    assert [result.outcome for result in results] == wanted
    assert all(result.reason.startswith("Lean, at") for result in results[::2])


def test_no_proof_escapes_and_none_takes_the_others_down(tmp_path):
    book, says = Book(), e.number(1, e.NAT) < 2
    proofs = {
        "gap": "sorry",
        "gap_in_a_lemma": book.lemma("lemma", says, "sorry"),
        "compiled": "by native_decide",
        "unreadable": "(by decide",
        "crash": "by decide\n#eval (IO.Process.exit 1 : IO Unit)",
        "honest": "by decide",
    }
    write_library(tmp_path)
    build_library(tmp_path)
    (part,) = write_parts(
        tmp_path, book, [book.theorem(name, says, proofs[name]) for name in proofs]
    )
    found = verdicts(tmp_path, book, part, seconds=600)
    assert [found[name].outcome for name in proofs] == [*["failed"] * 4, "unsupported", "checked"]
    assert "sorryAx" in found["gap_in_a_lemma"].reason
