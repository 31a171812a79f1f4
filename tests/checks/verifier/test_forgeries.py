"""Forged certificates. Each starts from a real one, and each is refused."""

import pytest
from certificates import accepts, built_in, certificate_of, theorem_in

from checks.audit.verdicts import ContradictionError, judge
from theorems.claim import Claim, Evidence
from theorems.language.proofs import Recorded


def witness_of(data):
    return data["proof"]["lemma"]["proof"]["network"]


def tree_of(data):
    return data["proof"]["repeated"][1]


def skip_to_output(data):
    witness_of(data)["edges"].append({"source": "h1_1", "target": "y", "weight": "1"})


def stretch_the_stream(data):
    edges = witness_of(data)["edges"]
    next(e for e in edges if (e["source"], e["target"]) == ("s1", "s2"))["weight"] = "2"


FORGERIES = [
    ("proposition-3.feedforward", lambda d: tree_of(d)["proof"].update(tree={})),
    ("proposition-3.feedforward", lambda d: tree_of(d)["proof"].update(tree={"cases": {}})),
    ("proposition-3.feedforward", lambda d: tree_of(d)["statement"].update(pieces=6)),
    ("proposition-3.feedforward", lambda d: d["proof"]["repeated"].pop(0)),
    ("proposition-3.feedforward", lambda d: d["proof"]["repeated"].reverse()),
    (
        "proposition-3.feedforward",
        lambda d: d["statement"].update(architecture="linked:2,layers=k"),
    ),
    ("theorem-19", skip_to_output),
    ("theorem-19", stretch_the_stream),
    ("theorem-19", lambda d: d["proof"].update(values={"k": 3})),
    ("theorem-19", lambda d: d["proof"]["lemma"]["statement"].update(pieces=17)),
    ("theorem-19", lambda d: d["statement"]["of"].update(pieces="2 ** k")),
    ("theorem-19", lambda d: d["statement"]["of"].update(where="k <= 3")),
    ("theorem-19", lambda d: d["statement"]["of"].update(architecture="feedforward:1,layers=k")),
    ("theorem-6", lambda d: d["proof"].update(neuron="1", group="j")),
    ("theorem-6", lambda d: d["proof"].update(group="j * (j + 1) / 2 - j // 2")),
    ("theorem-6", lambda d: d["statement"].update(on=[0, 1])),
    ("theorem-6", lambda d: d["statement"].update(pieces="0) + (prod(2 * w_i + 1)")),
    ("theorem-7", lambda d: d.pop("assumes")),
    ("theorem-12", lambda d: d["proof"].update(values={"k": 4})),
    ("theorem-12", lambda d: d["proof"].update(values={"k": 1})),
    ("theorem-13", lambda d: d["statement"].update(domain="line")),
    ("theorem-13", lambda d: d["proof"]["members"][1]["at"].update(k="k ** 2 + 1")),
    ("theorem-13", lambda d: d["proof"]["members"].pop()),
    ("theorem-13", lambda d: d["proof"]["bound"]["at"].update(w_i="1")),
    ("theorem-16", lambda d: d["proof"].update(invariant="True")),
    ("theorem-16", lambda d: d["proof"].update(invariant="False")),
    ("theorem-16", lambda d: d["proof"].update(slope="e")),
    ("proposition-3.linked", lambda d: d["proof"].update(growth=4)),
    ("proposition-4", lambda d: d["proof"]["lemmas"].reverse()),
    ("proposition-4", lambda d: d["proof"]["lemmas"][0]["proof"].update(shift=-2)),
    ("proposition-4", lambda d: d["proof"]["lemmas"][0]["statement"].update(where="w >= 2")),
    ("theorem-4", lambda d: d.update(version=2)),
]


@pytest.mark.parametrize(("name", "forge"), FORGERIES)
def test_a_forgery_is_refused(name, forge):
    data = certificate_of(f"links.{name}")
    forge(data)
    assert not accepts(data)


def test_a_proof_of_another_statement_is_refused():
    names = ["theorem-4", "theorem-16", "theorem-19", "proposition-4", "theorem-13", "one-wide"]
    for name in names:
        for other in names:
            data = certificate_of(f"links.{name}")
            data["proof"] = certificate_of(f"links.{other}")["proof"]
            if name != other and {name, other} != {"theorem-4", "one-wide"}:
                assert not accepts(data), (name, other)


def test_a_proof_cannot_cite_itself():
    data = {"statement": {"kind": "at-most", "architecture": "feedforward:2", "pieces": 1}}
    data["proof"] = {"rule": "product", "lemmas": [data]}
    assert not accepts(data)


def offering(*theorems):
    class Offer(Claim):
        def statement(self):
            return built_in("links.theorem-19").statement()

        def evidence(self, inquiry):
            yield [Evidence(Recorded(t["statement"]), Recorded(t["proof"])) for t in theorems]

    return Offer("offer")


def test_a_valid_certificate_of_another_statement_gives_no_verdict():
    other = theorem_in(certificate_of("links.theorem-19.corrected"))
    assert accepts(other)
    assert judge(offering(other), {}).statement == "undecided"


def test_evidence_both_ways_is_a_fault(monkeypatch):
    against = theorem_in(certificate_of("links.theorem-19"))
    bogus = {"statement": against["statement"]["of"], "proof": {"rule": "layer-forms"}}
    from checks.verifier.rules import RULES

    monkeypatch.setitem(RULES, "layer-forms", RULES["layer-forms"]._replace(check=lambda *_: None))
    with pytest.raises(ContradictionError):
        judge(offering(against, bogus), {})
