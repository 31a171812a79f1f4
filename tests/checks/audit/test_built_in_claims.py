"""Verdicts of the built-in claims, and that a false neighbour of a proved one is not proved."""

import pytest
from certificates import accepts, certificate_of, finding_of

# Each change makes the statement false, for the reason beside it.
FALSE_NEIGHBOURS = [
    ("section-1.gain", {"pieces": "(5 / 4) ** k * prod(w_i + 1)"}),  # linked:2 has 4 > 15/4
    ("section-4.sawtooth-gain.wider", {"where": "w >= 2"}),
    ("section-4.narrow-gain", {"holds": "7 * 3**(2*m - 2) + 2 > 2 * 7**m"}),
    ("section-4.plain-pair", {"holds": "both <= 3 * w + 1"}),
    ("section-4.linked-pair", {"holds": "new <= 3 * w + 2"}),
    ("remark-1.doubling.at-most", {"holds": "f_breaks + 1 < 2 * (g_breaks + 1)"}),
    ("theorem-10.one-layer", {"where": "w >= 2"}),
    ("remark-1.no-sharper", {"holds": "(w + 1) * p < 2 * w * q"}),
    ("remark-1.re-examined", {"when": "1 <= j <= k and 1 <= v <= w ** (k / j)"}),
    ("proposition-6.line", {"when": "v >= 1 and v <= w * (w + 1) / 2 + 1"}),
    ("theorem-10.strict", {"outside": "feedforward:2*w"}),
    ("appendix-e.strict", {"outside": "linked:w,layers=2*k"}),
    ("theorem-12.rounded", {"when": "v >= 1 and v <= k ** 2"}),
    ("theorem-1", {"when": "v >= 1 and v < 2 ** (2 * k) + 2"}),  # width 5 gives the 5 pieces
    ("theorem-1", {"sawtooth": "2 ** (2 * k ** 2) + 1"}),
    ("theorem-2", {"when": "1 <= j <= k and 1 <= v <= w ** (k / j)"}),  # j = k and v = w
    ("theorem-2.sawtooth", {"pieces": "prod(w_i + 1)"}),
    ("theorem-4", {"pieces": "prod(w_i + 1) - 1"}),
    ("theorem-4", {"pieces": "prod(w_i)"}),
    ("theorem-4", {"architecture": "linked:w_i,layers=k"}),
    ("remark-1", {"pieces": "2 ** (k - 2) * (w + 1) * prod(w_i)"}),
    ("remark-1.strict", {"where": "w >= 1"}),
    ("theorem-6", {"pieces": "prod(3 * w_i / 2)"}),
    ("theorem-6", {"architecture": "linked:w_i,layers=k,chain=3"}),
    ("theorem-7", {"pieces": "prod(binomial_sum(w_i, n - 1))"}),
    ("theorem-8", {"pieces": "prod(binomial_sum(w_i, n))"}),
    ("lemma-14", {"pieces": "binomial_sum(m - 1, n)"}),
    ("proposition-1", {"pieces": "(3 * w1 / 2 + 1) * (3 * w2 / 2 + 1) + 1"}),
    ("proposition-1", {"where": "w1 >= 4 and w2 >= 4 and w1 % 2 == 0 and w2 % 2 == 0"}),  # 43
    ("proposition-2", {"pieces": "prod(3 * w_i / 2 + 1)"}),
    ("proposition-3.feedforward", {"pieces": "6 ** (k / 2) if k % 2 == 0 else 3 * 7 ** (k // 2)"}),
    ("proposition-3.feedforward", {"pieces": "7 ** (k / 2)"}),  # k = 1 has 3
    ("proposition-3.linked", {"pieces": "7 * 4 ** (k - 2) + 2"}),
    ("proposition-3.linked", {"where": "k >= 1"}),
    ("lemma-9.strict", {"outside": "feedforward:4"}),
    ("theorem-12.corrected", {"when": "v >= 1 and v <= k ** 2"}),
    ("theorem-12.corrected", {"where": "k >= 2"}),
    ("theorem-13", {"when": "v >= 1 and v <= 6 ** k + 1"}),  # k = 1: 7 neurons give 7 pieces
    ("remark-3", {"pieces": "prod(n_i * w_i / 2 + 1)"}),
    ("proposition-4", {"where": "w1 >= 2 and w2 >= 2"}),
    ("proposition-4", {"where": "w1 >= 3 and w2 >= 1"}),
    ("proposition-5.corrected", {"where": "k >= 2 and w >= 2"}),
    ("proposition-5.corrected", {"pieces": "(w + 1) * 4 ** (k - 1) + 1"}),
    ("theorem-15", {"pieces": "prod((n_i + 1) * w_i / 2)"}),
    ("corollary-15.1", {"pieces": "prod(w_i * w_i / 2 + 1)"}),
    ("theorem-16", {"pieces": "(w + 1) * w / 2 + 2"}),
    ("theorem-16", {"architecture": "linked:w,chain=2"}),
    ("theorem-17", {"pieces": "12 ** k"}),
    ("theorem-18", {"pieces": "7 ** k"}),
    ("remark-4", {"pieces": "(w * (w + 1) / 2) ** k"}),
    ("proposition-6", {"when": "v >= 1 and v <= 2 * k ** 2 + k + 1"}),
    ("proposition-6.pieces", {"pieces": "3 * k ** 2"}),
    ("one-wide", {"pieces": "2"}),
    ("one-wide", {"architecture": "residual:1,layers=k"}),
    ("theorem-19.corrected", {"pieces": "2 ** k - 1"}),
    ("theorem-19.corrected", {"pieces": "k ** 3 + 1"}),  # true up to k = 9
    ("theorem-19.tight", {"pieces": "2 ** k + 1"}),
]


@pytest.mark.parametrize(("name", "change"), FALSE_NEIGHBOURS)
def test_a_false_neighbour_is_not_proved(name, change):
    assert finding_of(f"links.{name}").statement == "proved"
    forged = certificate_of(f"links.{name}")
    forged["statement"] |= change
    assert not accepts(forged)


@pytest.mark.parametrize(
    ("name", "values", "count"),
    [
        ("theorem-19", {"k": 4}, 16),
        ("proposition-3.linked.one-layer", {"k": 1}, 4),
        ("theorem-17.depth", {"k": 2}, 11),
        ("theorem-18.depth", {"k": 2}, 7),
    ],
)
def test_the_smallest_counterexample_is_given(name, values, count):
    proof = finding_of(f"links.{name}").certificate["proof"]
    assert (proof["values"], proof["lemma"]["statement"]["pieces"]) == (values, count)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("proposition-1", "h1_2 and h1_4 bend at the same $x = 0$"),
        ("proposition-3.linked", "11 pieces, where 23 are promised: h3_2 adds no breakpoint"),
        ("proposition-4", "8 pieces, where 12 are promised"),
        ("proposition-5.corrected", "10 pieces, where 16 are promised"),
        ("theorem-18", "8 pieces, where 25 are promised"),
    ],
)
def test_a_failed_replay_says_where(name, reason):
    finding = finding_of(f"links.{name}")
    assert finding.construction == "repaired"
    assert reason in finding.summary


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("proposition-1", [("bias of h1_3", "$2$", "$4$"), ("bias of h1_4", "$2$", "$3$")]),
        ("proposition-4", [("weight of x in h1_1", "$3$", "$2$")]),
    ],
)
def test_a_repair_shows_the_constants_that_changed(name, changes):
    assert finding_of(f"links.{name}").exhibits[0].rows == changes


def test_theorem_5_1_is_replayed_for_every_number_of_wedges():
    (replay,) = finding_of("lecture.theorem-5.1").replay_certificates
    assert replay["statement"] == finding_of("lecture.wedge").checked


def test_proposition_3_shows_its_cases():
    (table,) = [
        e for e in finding_of("links.proposition-3.feedforward").exhibits if "rows" in e._fields
    ]
    assert max(int(row[4].split("=")[1].strip(" $")) for row in table.rows) == 7


def test_a_verdict_names_what_it_rests_on():
    assert "links.theorem-4" in finding_of("links.theorem-13").rests_on
    assert "hyperplanes" in finding_of("links.theorem-8").facts


@pytest.mark.parametrize(
    ("name", "pieces"),
    [
        ("plain-2-layers", 6),
        ("plain-2-layers.reached", 8),
        ("plain-3-layers", 18),
        ("plain-3-layers.reached", 20),
        ("plain-4-layers", 44),
        ("plain-4-layers.reached", 46),
        ("plain-upper", "45 ** (k / 4)"),
        ("plain-lower", "7 ** (k / 2)"),
        ("linked-4-layers", 99),
        ("linked-4-layers.reached", 101),
        ("linked-upper", "3 ** k"),
        ("linked-lower", "3 ** k + 2"),
        ("linked-width-4", "7 ** k"),
    ],
)
def test_a_false_neighbour_of_a_new_result_is_not_proved(name, pieces):
    assert finding_of(f"growth.{name}").statement == "proved"
    forged = certificate_of(f"growth.{name}")
    forged["statement"]["pieces"] = pieces
    assert not accepts(forged)
