"""The rule that adds kinks over live stretches, against known maxima and forged lemmas."""

from contextlib import suppress

import pytest

from checks.verifier import Invalid, certificate, verify
from graphs.architecture import Architecture
from theorems.provers.counting.clamps import clamped
from theorems.records.store import stored
from theorems.records.table import load_records


def check(architecture, pieces, lemma, **more):
    statement = {"kind": "at-most", "architecture": architecture, "pieces": pieces, **more}
    verify(certificate({"statement": statement, "proof": {"rule": "clamps", "lemma": lemma}}))


def pairs():
    return clamped(Architecture("linked", (2, 2))).json()


def test_linked_pairs_at_all_depths():
    check("linked:2,layers=k", "11 * 3**(k - 2) + 1", pairs(), where="k >= 2")
    for pieces, where in ("11 * 3**(k - 2)", "k >= 2"), ("99 * 3**k", "k >= 1"):
        with pytest.raises(Invalid):
            check("linked:2,layers=k", pieces, pairs(), where=where)


def test_no_recorded_network_is_ruled_out():
    records, tight = load_records(), 0
    for named, witness in stored("attains").items():
        block = Architecture(named.kind, (1, 1, named.widths[-1]))
        if block in records and named.inputs == 1 and sum(named.widths) == 6:
            pieces, lemma = witness["statement"]["pieces"], records[block].at_most
            with pytest.raises(Invalid):
                check(str(named), pieces - 1, lemma)
            with suppress(Invalid):
                check(str(named), pieces, lemma)
                tight += 1
    assert tight > 3


@pytest.mark.parametrize(
    "architecture",
    [
        "linked:2,4",
        "linked:4,2",
        "linked:2",
        "linked:2,2,2,chain=1",
        "dense:2,2,2",
        "residual:2,2,2",
        "linked:2,2,2,activation=leaky",
        "linked:2,2,2,inputs=2",
    ],
)
def test_a_lemma_about_other_layers_is_refused(architecture):
    with pytest.raises(Invalid):
        check(architecture, 10**6, pairs())


@pytest.mark.parametrize("block", ["linked:1,2,2", "linked:2,2", "linked:1"])
def test_a_lemma_without_the_clamp_is_refused(block):
    statement = {"kind": "at-most", "architecture": block, "pieces": 99}
    with pytest.raises(Invalid, match="two single neurons"):
        check("linked:2,2,2", 10**6, {"statement": statement, "proof": {"rule": "forms"}})
