"""Forged certificates. Each starts from one of the audit, and each is refused."""

import pytest
from certificates import accepts, built_in, theorem_in
from forging import audited, changed

from checks.audit.verdicts import ContradictionError, judge
from checks.verifier.rules.pieces.forms import Forms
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
    ("theorem-6", lambda d: d["statement"].update(on=[0, 1])),
    ("theorem-6", lambda d: d["statement"].update(pieces="0) + (prod(2 * w_i + 1)")),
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
    data = audited(f"links.{name}")
    forge(data)
    assert not accepts(data)


SQUARE, BOUND = "lecture.square-error", "lecture.square-lower-bound"
ALL_SIZES, AREA = f"{BOUND}.all-sizes", "lecture.square-integral.nonnegative"
ANALYSIS = [
    (SQUARE, {"proof.invariant": "False"}),
    (SQUARE, {"proof.invariant": "True"}),
    (SQUARE, {"proof.steps": [["1 == 2", "False"]]}),
    (SQUARE, {"statement.where": "0 <= x <= 1 and t > 5"}),
    (SQUARE, {"statement.where": "0 <= x <= 1 and i == 0"}),
    (SQUARE, {"statement.step": {"t": "t"}}),
    (SQUARE, {"statement.holds": "t_next <= 0 or t_next >= 1"}),
    (SQUARE, {"proof.neurons.3": "relu(h)"}),
    (SQUARE, {"proof.neurons.3": "h + 0*x"}),
    (SQUARE, {"proof.mixes.t": "2*n1 - 4*n2 + 2*relu(n1 - 1)"}),
    (SQUARE, {"proof.mixes.h": "n4"}),
    (AREA, {"proof.cuts": ["x/2"]}),
    (AREA, {"proof.cuts": ["-1"]}),
    (AREA, {"proof.cuts": [], "proof.polynomials": []}),
    (AREA, {"proof.polynomials": [["2*(x - b)"]]}),
    (AREA, {"proof.below": True}),
    (AREA, {"statement.where": "I < 0"}),
    ("lecture.theorem-5.1.tooth", {"proof.below": False}),
    ("lecture.square-integral", {"proof.values": {"x": 1}}),
    ("lecture.square-integral", {"proof.values": {"x - x": 1}}),
    ("lecture.square-integral", {"statement.of.where": "x >= 0"}),
    ("links.lemma-3", {"proof.pointwise": []}),
    ("links.lemma-3", {"proof.pointwise.0": {"new": -1}}),
    ("links.lemma-3", {"proof.pointwise.0": {"g_flat": -1}}),
    ("links.lemma-3", {"statement.counts.zeros": "g == 0"}),
    ("links.lemma-3", {"statement.counts.zeros": "w > 0"}),
    ("links.lemma-3", {"statement.holds": "g <= 0 or g >= 1"}),
    ("links.lemma-3", {"statement.holds": "f_left % 1 == 0"}),
    ("links.lemma-3", {"statement.where": "g > 0"}),
    ("links.lemma-3", {"statement.functions.1": ["g", "relu", "g"]}),
    ("links.lemma-3", {"statement.functions.1": ["f", "relu", "f"]}),
    ("links.lemma-3", {"statement.functions.1": ["f", "g*g"]}),
    ("links.lemma-3.at-least", {"statement.of.holds": "new <= w + 1"}),
    ("links.lemma-3.at-least", {"statement.of.where": "False"}),
    (ALL_SIZES, {"proof.cells": "p/2"}),
    (ALL_SIZES, {"proof.cells": "2*p + 0*j"}),
    (ALL_SIZES, {"proof.each": "1 / (179 * (2*p)**5)"}),
    (ALL_SIZES, {"statement.function": "x"}),
    (ALL_SIZES, {"statement.function": "x**2 + 0 * (1/0)"}),
    (ALL_SIZES, {"statement.power": 1}),
    (ALL_SIZES, {"statement.where": "L >= 1 and N >= 1 and p == 1"}),
    (ALL_SIZES, {"proof.line.statement.where": "a <= b and c == 0"}),
    (ALL_SIZES, {"proof.line.statement.reals": ["a", "b"]}),
    (ALL_SIZES, {"proof.budget": theorem_in(audited("lecture.lemma-5.1"))}),
    ("lecture.theorem-5.1", {"statement.function": "x"}),
    (BOUND, {"proof.values": {"L": 2, "N": 1}}),
    (BOUND, {"statement.of.neurons": "N - 1"}),
    (BOUND, {"statement.of.where": "N >= L"}),
    (BOUND, {"proof.network.nodes.1.bias": "-1/2"}),
]


@pytest.mark.parametrize(("name", "changes"), ANALYSIS)
def test_a_forgery_in_analysis_is_refused(name, changes):
    assert not accepts(changed(audited(name), changes))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("lemma-11.line", {"pieces": "3**n + 1"}),
        ("lemma-11.line", {"pieces": "n + 1"}),
        ("lemma-11.line", {"domain": "plane"}),
        ("lemma-11.interval", {"architecture": "feedforward:1,layers=n"}),
        ("lemma-11.interval", {"architecture": "feedforward:1,2,...,layers=n"}),
        ("lemma-11.interval", {"architecture": "feedforward:2,layers=n,inputs=2"}),
        ("lemma-11.interval", {"architecture": "feedforward:2"}),
        ("lemma-11.interval", {"architecture": "linked:2,layers=n"}),
        ("lemma-9", {"when": "a1 * a2 != 0"}),
        ("lemma-9", {"when": "True"}),
        ("lemma-9", {"when": "a1 * a2 > 0 and x > 0"}),
        ("lemma-9", {"into": "linked:1"}),
        ("lemma-9", {"architecture": "feedforward:4", "into": "linked:4"}),
        ("lemma-9", {"architecture": "linked:2", "into": "feedforward:2"}),
        ("lemma-9", {"architecture": "feedforward:2,inputs=2", "into": "linked:2,inputs=2"}),
        ("theorem-10.one-pair", {"where": "w >= 2"}),
        ("theorem-10.one-pair", {"pairs": 2}),
        ("theorem-10.one-pair", {"into": "linked:w,v_i,...,layers=k"}),
        ("theorem-10.one-pair", {"into": "linked:w,v_i,...,layers=k,chain=3/1"}),
        ("theorem-10.one-pair", {"into": "linked:w,1,...,layers=k,chain=2/1"}),
        ("theorem-10.most-pairs", {"pairs": "w // 2"}),
        ("appendix-e", {"repeat": 1}),
        ("appendix-e", {"when": [1]}),
        ("appendix-e", {"architecture": "linked:w_i,layers=k,chain=3,inputs=n"}),
        ("appendix-e", {"architecture": "linked:w_i,layers=2*k+1,inputs=n"}),
        ("appendix-e", {"architecture": "dense:w_i,layers=k,inputs=n"}),
        ("appendix-e", {"into": "feedforward:1,layers=k,inputs=n"}),
    ],
)
def test_a_neighbour_of_an_inclusion_is_refused(name, change):
    data = audited(f"links.{name}")
    data["statement"] |= change
    assert not accepts(data)


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("lemma-11.line", "invariant", "False"),
        ("lemma-11.line", "invariant", "True"),
        ("lemma-11.line", "output", [0, 0, "F"]),
        ("lemma-11.line", "output.0", 0),
        ("lemma-11.line", "first.0", [0, "relu(x - p)"]),
        ("lemma-11.line", "next.0.2", "q - p"),
        ("lemma-11.line", "next.1.0", "t"),
        ("lemma-11.line", "memory.m.next", "m"),
        ("lemma-11.line", "memory.m0.first", "F"),
        ("lemma-11.line", "memory.F", {"first": 0, "next": 0}),
        ("lemma-9", "cases", []),
        ("lemma-9", "cases.0.when", "True"),
        ("lemma-9", "cases.0.mixes.1", [0, 0, "relu(a2*x + b2)"]),
        ("lemma-9", "cases.0.mixes", [[1, 0, 0]]),
        ("lemma-9", "cases.0.layer.1.1", "b2"),
        ("appendix-e", "cases.1.layers.1.1.0", 1),
        ("appendix-e", "cases.0.mixes.0", [0, "relu(g1)"]),
    ],
)
def test_a_forged_gadget_is_refused(name, path, value):
    assert not accepts(changed(audited(f"links.{name}"), {f"proof.{path}": value}))


def test_a_proof_of_another_statement_is_refused():
    names = ["theorem-4", "theorem-16", "theorem-19", "proposition-4", "theorem-13", "one-wide"]
    for name in names:
        for other in names:
            data = audited(f"links.{name}")
            data["proof"] = audited(f"links.{other}")["proof"]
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
    other = theorem_in(audited("links.theorem-19.corrected"))
    assert accepts(other)
    assert judge(offering(other), {}).statement == "undecided"


def test_evidence_both_ways_is_a_fault(monkeypatch):
    against = theorem_in(audited("links.theorem-19"))
    bogus = {"statement": against["statement"]["of"], "proof": {"rule": "layer-forms"}}
    monkeypatch.setattr(Forms, "obligations", lambda *_: iter(()))
    with pytest.raises(ContradictionError):
        judge(offering(against, bogus), {})
