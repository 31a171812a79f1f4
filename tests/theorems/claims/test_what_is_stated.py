"""What a claim states is honoured or refused, and a claim that is left open says why."""

import time

import pytest

from checks.audit.verdicts import judge
from graphs import InputError, feedforward, parameters, substitute
from theorems import AtMost, Attains, Includes, Separates, Universal


@pytest.mark.parametrize(
    ("make", "letter"),
    [
        (lambda: AtMost("c", "feedforward:2,2", 5, "w1_1_1 == 0 and w1_2_1 == 0"), "w1_1_1"),
        (lambda: AtMost("c", "feedforward:2,layers=k", "3**k", "K >= 3"), "K"),
        (lambda: Attains("c", "feedforward:w", "w", constructed_for="v > 2"), "v"),
        (lambda: Universal("c", "feedforward:2,layers=n", "n", "m > 1"), "m"),
        (lambda: Includes("c", "feedforward:w", "linked:w", "v > 2"), "v"),
        (lambda: Includes("c", "feedforward:2", "linked:2", when="c1 > 0"), "c1"),
        (lambda: Separates("c", "feedforward:2,layers=k", "feedforward:v", "K > 2"), "K"),
        (lambda: Separates("c", "feedforward:2,layers=k", "feedforward:v", when="w < k"), "w"),
    ],
)
def test_a_letter_that_the_claim_does_not_use_is_refused_by_name(make, letter):
    with pytest.raises(InputError, match=f"claim c: the condition names {letter}"):
        make()


@pytest.mark.parametrize("field", [{"origin": "mine"}, {"weight": "heavy"}, {"title": 19}])
def test_editorial_fields_are_checked(field):
    with pytest.raises(InputError, match=next(iter(field))):
        AtMost("c", "feedforward:w", "w + 1", **field)


def test_editorial_fields_reach_the_finding():
    found = judge(AtMost("c", "feedforward:w", "w", title="Lemma 1", weight="slip", fix="+ 1"), {})
    assert (found.title, found.origin, found.weight, found.fix) == (
        "Lemma 1",
        "source",
        "slip",
        "+ 1",
    )


def test_a_construction_with_two_inputs_is_not_called_wrong():
    def axes():
        graph = feedforward([2], inputs=2)
        ones = {"w1_1_1", "w1_2_2", "w2_1_1", "w2_1_2"}
        return substitute(graph, {p: 1 if p.name in ones else 0 for p in parameters(graph)})

    found = judge(Attains("c", "feedforward:2,inputs=2", 4, construction=axes, timeout=1), {})
    assert found.construction in ("not-given", "as-printed")


def test_a_search_ends_by_the_audit_s_deadline_with_the_sizes_checked():
    claim = AtMost("c", "feedforward:2,layers=k", "45**(k/4) * 7/6 - 1/1000", timeout=10_000)
    found = judge(claim, {}, deadline=time.monotonic() + 2)
    assert found.statement == "instances-only"
    assert found.certificate["statement"]["values"][0] == {"k": 1}
    assert found.tried.startswith("Tried: ") and found.tried.endswith("More time could help.")


def test_a_verdict_rests_on_the_lemmas_that_its_proof_cites_and_no_others():
    two, other = AtMost("two", "feedforward:2,2", 7), AtMost("other", "feedforward:5", 6)
    lemmas = {claim.id: judge(claim, {}).certificate for claim in (two, other)}
    claim = AtMost("c", "feedforward:w,2,2", "7 * (w + 1)", rests_on=(two, other))
    assert judge(claim, lemmas).rests_on == ["two"]
