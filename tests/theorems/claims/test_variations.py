"""Claims near the textbook's, with other constants, kinds and conditions, and false neighbours."""

from dataclasses import replace

import pytest
from certificates import accepts, theorem_in

from checks.audit.verdicts import judge
from graphs.formats.nodelink import from_node_link
from graphs.functions.evaluate import output_function
from theorems import AtMost, Attains, Includes, Separates, Universal

PLAIN = "feedforward:w,layers=k"
AMPLE_SECONDS = 900  # so that no verdict depends on the load

TRUE = [
    Attains("small widths by cases", PLAIN, "w**(k - 1) * (w + 1)"),
    Attains("leaky", f"{PLAIN},activation=leaky", "(w + 1)**k", "w >= 2"),
    Attains("abs of odd width", f"{PLAIN},activation=abs", "(w + 1)**k", "w % 2 == 1"),
    Attains("hardtanh", "feedforward:w,activation=hardtanh", "2*w + 1"),
    Attains("maxout", f"{PLAIN},activation=maxout,rank=r", "(w + 1)**k", "r >= 2"),
    Attains("odd widths by padding", "linked:w_i,layers=k", "prod(3 * (w_i // 2))", "w_i >= 2"),
    Attains("a block at the head", "feedforward:2,2,w", "6 * (w + 1)", "w >= 2"),
    Attains("a logarithm", "feedforward:2,layers=ceil(log2(p))", "p", "p >= 2"),
    AtMost("a sum", "linked:w,chain=all", "1 + sum(j, j, 1, w)"),
    AtMost("a block at the end", "feedforward:w,2,2", "7 * (w + 1)"),
    AtMost("bounded widths", "feedforward:w_i,layers=k", "4**k", "w_i <= 3"),
    AtMost("a product that does not vary", PLAIN, "prod(w + 1)"),
    Separates("by logarithms", "feedforward:2,layers=k", "feedforward:m,layers=l", None,
              "l * log2(m + 1) < k"),
    Separates("no letters within", "feedforward:2,2", "feedforward:m", when="m <= 5"),
    Separates("two families", ["feedforward:w,w", "feedforward:3,layers=w**2"], "feedforward:m",
              "w >= 2", "m < w**2 - 1", domain="interval"),
    Universal("any width", "feedforward:w,layers=L", "(w - 1)*L + 1"),
    Universal("widths that vary", "feedforward:w_i,layers=L", "2*L", "w_i >= 3", line=True),
    Universal("densenet", "densenet:w,layers=k", "w*k + 1", line=True),
    Universal("by way of ReLUs", "feedforward:4,layers=k,activation=leaky", "k", line=True),
    Includes("a linked layer", "linked:2*w", "feedforward:3*w + 1"),
    Includes("hardtanh by ReLUs", f"{PLAIN},activation=hardtanh", "feedforward:2*w,layers=k"),
    Includes("a searched ceiling", "feedforward:2,2", "feedforward:7"),
]  # fmt: skip

# With the values at which it fails first, where the provers promise the first.
FALSE = [
    (Attains("one more", "feedforward:w", "w + 2"), {"w": 1}),
    (Attains("far out", "feedforward:w", "w**2 / 1000"), {"w": 1001}),
    (Attains("leaky", "feedforward:1,layers=k,activation=leaky", "2**k"), {"k": 2}),
    (AtMost("too wide to search", "feedforward:50,50", 2600), {}),
    (AtMost("hardtanh", f"{PLAIN},activation=hardtanh", "(w + 1)**k"), {"k": 1, "w": 1}),
    (Separates("a wide rival", "feedforward:w,w", "feedforward:2*w + 1"), {"w": 1}),
    (Universal("one piece on the line", "feedforward:p", "p", line=True), {}),
    (Universal("abs on the line", "feedforward:p,activation=abs", 2, line=True), {}),
    (Universal("deep", "feedforward:1,layers=k", "n", "n >= 1 and k >= 2**n"), {"k": 16, "n": 4}),
    (Includes("narrower", "feedforward:w + 1,layers=k", PLAIN), {}),
    (Includes("a stream", "residual:w,layers=k", PLAIN), {}),
    (Includes("into abs", "feedforward:w", "feedforward:2*w,activation=abs"), {}),
]


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.id)
def test_a_true_claim_is_proved_in_the_current_format(claim):
    finding = judge(replace(claim, timeout=AMPLE_SECONDS), {})
    assert finding.statement == "proved", finding.summary
    assert finding.certificate["version"] == 2


@pytest.mark.parametrize(("claim", "values"), FALSE, ids=lambda each: getattr(each, "id", ""))
def test_a_false_claim_is_refuted(claim, values):
    finding = judge(replace(claim, timeout=AMPLE_SECONDS), {})
    assert finding.statement == "refuted", finding.summary
    assert values.items() <= finding.certificate["proof"]["values"].items()


def test_a_false_inclusion_shows_its_network():
    finding = judge(Includes("flat", PLAIN, "feedforward:w*k + 2"), {})
    values = finding.certificate["proof"]["values"]
    pieces = output_function(from_node_link(finding.witness)).pieces
    assert pieces > values["w"] * values["k"] + 3


@pytest.mark.parametrize(
    "change",
    [
        {"when": "m <= 1"},
        {"where": "w >= 2"},
        {"within": ["feedforward:2*w + 1"]},
        {"within": ["residual:2*w"]},
        {"outside": "feedforward:m,activation=abs"},
    ],
)
def test_an_inclusion_refutes_no_other_separation(change):
    claim = Separates("it", "feedforward:2*w", "feedforward:m", when="m <= 2*w")
    theorem = theorem_in(judge(claim, {}).certificate)
    assert theorem["statement"]["kind"] == "not"
    theorem["statement"]["of"] |= change
    assert not accepts(theorem)


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        (
            Attains("it", "linked:w,layers=k,chain=all", "w**k", timeout=0.01),
            ["stacking a block", "a chain may be a letter", "More time could help"],
        ),
        (
            AtMost("it", "residual:2,layers=k", "5 * 2**k", timeout=0.01),
            ["give at most $3^{k}$, which says less than the claim at $k = 4$", "first open"],
        ),
        (
            Includes("it", "dense:w,inputs=2", "residual:w,layers=w,inputs=2"),
            ["padding", "sought for one input", "More time would not help"],
        ),
    ],
)
def test_an_unsettled_claim_says_why(claim, says):
    finding = judge(claim, {})
    assert finding.statement in ("undecided", "instances-only")
    assert [words for words in says if words not in finding.tried] == [], finding.tried


@pytest.mark.parametrize(
    "claim",
    [Universal("it", "feedforward:p - 1", "p"), Includes("it", "feedforward:w", "feedforward:w/2")],
)
def test_a_size_that_is_no_size_is_ill_posed(claim):
    assert judge(claim, {}).statement == "ill-posed"
