"""The verdicts on the lecture and on the paper's elementary claims, and on false neighbours."""

import re
from dataclasses import replace

import pytest
from lecture_claims import CLAIMS, finding, lemmas_for

from checks.audit.verdicts import judge
from theorems.language.analysis import Budget
from theorems.sources.lecture.pieces import L

REFUTED = {
    "lecture.square-integral",
    "lecture.square-lower-bound",
    "lecture.square-lower-bound.counting-output",
    "links.notation-3",
    "links.lemma-3.at-least",
    "links.lemma-5.at-least",
    "links.appendix-e.gating",
    "links.table-1.gains",
}

# A claim, a field of its statement, and a change to that field which makes it false.
NEIGHBOURS = [
    ("lecture.wedge", "holds", "2**i * x", "2**(i - 1) * x"),
    ("lecture.wedge", "width", 3, 2),
    ("lecture.wedge.formula", "holds", "2 - 2 * x", "3 - 2 * x"),
    ("lecture.wedge.shallow", "pieces", "w + 1", "w"),
    ("lecture.lemma-5.2", "holds", "zero_breaks + 1 == 1", "zero_breaks + 1 == 2"),
    ("lecture.lemma-5.2", "holds", "+ (g_breaks + 1)", "+ (g_breaks - 1)"),
    ("lecture.lemma-5.2", "holds", "* (g_breaks + 1)", "* (g_breaks + 1) - 1"),
    ("lecture.lemma-5.2", "where", "c != 0", "c >= 0"),
    ("lecture.lemma-5.1", "pieces", "2**L", "2**(L - 1)"),
    ("lecture.lemma-5.1", "where", "N >= L >= 1", "N >= 1 and L >= 1"),
    ("lecture.lemma-5.1.node", "pieces", "2**i", "2**(i - 1)"),
    ("lecture.lemma-5.1.widths", "pieces", "w_i + 1", "w_i"),
    ("lecture.lemma-5.1.budget", "pieces", "1 + N/L", "1/2 + N/L"),
    ("lecture.theorem-5.1", "error", "1/32", "1/3"),
    ("lecture.theorem-5.1", "iterate", "L**2 + 2", "L - 1"),
    ("lecture.theorem-5.1", "architecture", Budget(L, 2**L), Budget(L, 2 ** (L**2 + 3))),
    ("lecture.theorem-5.1.sharper", "error", "1/8", "1/4"),
    ("lecture.theorem-5.1.pieces", "pieces", "2**(L**2)", "2**(L**2 - 2)"),
    ("lecture.theorem-5.1.tooth", "holds", "/4", "*26/100"),
    ("lecture.product", "holds", ") / 2", ") / 4"),
    ("lecture.product.network", "holds", "<= 2 /", "<= 199/100 /"),
    ("lecture.product.network", "holds", "-1 /", "-99/100 /"),
    ("lecture.product.network", "width", 10, 1),
    ("lecture.square-integral.nonnegative", "of", "2 * relu", "3 * relu"),
    ("lecture.square-integral.nonnegative", "where", "x >= 0", "x >= -1/100"),
    ("lecture.square-interpolant", "holds", "2*j + 1", "2*j + 2"),
    ("lecture.square-interpolant", "where", "x <= 1", "x <= 2"),
    ("lecture.square-interpolant.step", "holds", "-1 / 4 ** i", "-1 / (4 * i)"),
    ("lecture.square-error", "holds", "4**(-i - 1)", "4**(-i - 1) * 99/100"),
    ("lecture.square-error.reached", "holds", "j + 1/2", "j + 1/4"),
    ("lecture.line-fit", "holds", "I >= (b - a)**5/180", "I >= (b - a)**5/179"),
    ("lecture.line-fit", "holds", "I == (b - a)**5/180", "I == (b - a)**5/181"),
    ("lecture.square-lower-bound.enough-nodes", "error", "5760", "11"),
    ("lecture.square-lower-bound.enough-nodes", "where", "N >= L >= 1", "3*N >= L >= 1"),
    ("lecture.square-lower-bound.all-sizes", "error", "5760", "11"),
    ("links.notation-3.continuous", "holds", "(n + 1) * ((b", "(n + 2) * ((b"),
    ("links.lemma-3", "holds", "new <= w + 1", "new <= w"),
    ("links.lemma-3", "holds", "zeros == w + 1", "zeros == w"),
    ("links.lemma-3.isolated", "holds", "zeros >= w + 1", "zeros >= w"),
    ("links.lemma-5", "holds", "new <= 2*w + 2", "new <= 2*w + 1"),
    ("links.lemma-5", "holds", "zeros == 2*w + 2", "zeros == 2*w + 1"),
    ("links.lemma-5.isolated", "holds", "zeros >= 2*w + 2", "zeros >= 2*w + 1"),
    ("links.lemma-5.summed", "holds", "+ 2", "+ 1"),
    ("links.appendix-e.gating.subtracted", "holds", "> 0", "> 1"),
    ("links.appendix-e.gating.added", "holds", "> 0", "> 1"),
    ("links.table-1.parameters", "holds", "1858", "1859"),
    ("links.table-1.gains.least", "holds", "109 / 100", "110 / 100"),
    ("links.table-1.gains.greatest", "holds", "133 / 50", "134 / 50"),
    ("links.table-1.gains.shallow", "holds", "8083 / 100", "8003 / 100"),
]


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    found = finding(name)
    assert found.statement == ("refuted" if name in REFUTED else "proved")
    assert found.text != name and found.words


def test_each_proved_claim_has_a_false_neighbour():
    assert {name for name, *_ in NEIGHBOURS} == CLAIMS.keys() - REFUTED


@pytest.mark.parametrize(("name", "field", "old", "new"), NEIGHBOURS)
def test_a_false_neighbour_is_not_proved(name, field, old, new):
    claim = CLAIMS[name]
    given = getattr(claim, field)
    changed = (
        new
        if given == old
        else re.sub(" *".join(map(re.escape, old.replace(" ", ""))), new, str(given))
    )
    assert str(changed) != str(given)
    assert judge(replace(claim, **{field: changed}), lemmas_for(claim)).statement != "proved"


def test_constructions():
    assert finding("lecture.wedge").construction == "as-printed"
    misprinted = finding("lecture.square-interpolant")
    assert misprinted.construction == "repaired"
    assert misprinted.replay_certificates[0]["proof"]["values"] == {"i": "2", "x": "1/2"}


def test_the_lower_bound_fails_first_at_one_node_in_three_layers():
    assert finding("lecture.square-lower-bound").certificate["proof"]["values"] == {"L": 3, "N": 1}


def test_a_proof_names_what_it_cites():
    assert finding("lecture.theorem-5.1").rests_on == ["lecture.theorem-5.1.pieces"]
