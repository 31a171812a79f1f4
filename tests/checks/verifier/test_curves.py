"""The rule that counts lines and curves, against known maxima and forged lemmas."""

import pytest

from checks.verifier import Invalid, certificate, verify
from theorems.language.families import Family
from theorems.language.terms import TRUE
from theorems.provers.counting.curves import by_curves
from theorems.provers.counting.ranges import Range
from theorems.records.store import stored


def proved(text):
    return by_curves(Range(Family.parse(text), TRUE)).theorem.json()


def check(architecture, pieces, **proof):
    statement = {"kind": "at-most", "architecture": architecture, "pieces": pieces}
    verify(certificate({"statement": statement, "proof": {"rule": "curves", **proof}}))


def lemma(architecture, pieces, **proof):
    statement = {"kind": "at-most", "architecture": architecture, "pieces": pieces}
    return {"statement": statement, "proof": proof or {"rule": "forms"}}


@pytest.mark.parametrize(("layers", "pieces"), [(2, 7), (3, 19), (4, 47), (5, 123), (6, 311)])
def test_width_2(layers, pieces):
    theorem = proved(f"feedforward:{','.join('2' * layers)}")
    assert verify(certificate(theorem)).statement["pieces"] == pieces


@pytest.mark.parametrize("text", ["feedforward:2,layers=k", "feedforward:3,2,...,layers=k"])
def test_all_depths_and_no_slower_growth(text):
    theorem = proved(text)
    assert "1281 / 500" in verify(certificate(theorem)).statement["pieces"]
    for part, key in (theorem["statement"], "pieces"), (theorem["proof"], "invariant"):
        part[key] = part[key].replace("1281 / 500", "2561 / 1000")
        with pytest.raises(Invalid):
            verify(certificate(theorem))


def test_no_recorded_network_is_ruled_out():
    lemmas = proved("feedforward:2,2")["proof"]["lemmas"]
    for architecture, witness in stored("attains").items():
        if architecture.inputs == 1 and sum(architecture.widths) not in (6, 7, 8):
            given = lemmas if architecture.kind == "feedforward" else []
            with pytest.raises(Invalid):
                check(str(architecture), witness["statement"]["pieces"] - 1, lemmas=given)


@pytest.mark.parametrize(
    "forged",
    [
        lemma("feedforward:2", 3),
        lemma("feedforward:2,3", 9),  # true, but not by this proof
        lemma("feedforward:2,1,3", 24),
        lemma("feedforward:1,3", 8),  # about another layer
        lemma("feedforward:2,3,activation=leaky", 12),
        lemma("linked:2,3,chain=1", 12),
    ],
)
def test_a_lemma_that_does_not_limit_the_crossings_is_of_no_use(forged):
    with pytest.raises(Invalid):
        check("feedforward:2,2,2,2,2", 123, lemmas=[forged])


@pytest.mark.parametrize(
    "text",
    ["residual:2,2", "densenet:2,2", "feedforward:2,2,activation=abs", "feedforward:2,2,inputs=2"],
)
def test_other_families_are_refused(text):
    with pytest.raises(Invalid, match="does not accept"):
        check(text, 1000)
