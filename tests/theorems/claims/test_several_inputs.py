import runpy

import pytest
from places import ROOT

import graphs
from checks.audit.verdicts import judge
from graphs import InputError
from theorems import AtMost, Attains, Separates

EXAMPLES = {c.id: c for c in runpy.run_path(str(ROOT / "examples/several_inputs.py"))["CLAIMS"]}
COUNTS = [name for name, c in EXAMPLES.items() if isinstance(c, AtMost | Attains | Separates)]
PLENTY = {"timeout": 600}


@pytest.mark.parametrize("name", COUNTS)
def test_the_counts_of_the_example_are_settled(name):
    wanted = "refuted" if name == "lines.three-make-six" else "proved"
    assert judge(EXAMPLES[name], {}).statement == wanted


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        (AtMost("c", "feedforward:w,inputs=2", "2 * w", **PLENTY), {"w": 3}),
        (Attains("c", "feedforward:w,inputs=2", "2**w", **PLENTY), {"w": 3}),
        (Attains("c", "linked:2*m,inputs=2", "binomial_sum(3*m, 2)", **PLENTY), {"m": 1}),
        (AtMost("c", "feedforward:2,inputs=n", 3, count="linear", **PLENTY), {"n": 2}),
        (AtMost("c", "feedforward:2,inputs=n", 2, count="linear", **PLENTY), {"n": 1}),
        (Attains("c", "feedforward:3,1,inputs=2", 14, **PLENTY), {}),
    ],
)
def test_false_counts_are_refuted_at_the_smallest_size(claim, values):
    finding = judge(claim, {})
    assert (finding.statement, finding.certificate["proof"]["values"]) == ("refuted", values)


@pytest.mark.parametrize(("regions", "verdict"), [(13, "proved"), (12, "refuted")])
def test_a_drawn_graph_is_searched(regions, verdict):
    claim = AtMost("c", graphs.feedforward([3, 1], inputs=2), regions, **PLENTY)
    assert judge(claim, {}).statement == verdict


def lines(w, unread=0):
    """Tangents to a parabola, which are in general position. The output skips the first few."""
    graph, values = graphs.feedforward([w], inputs=2), {"b2_1": 0}
    for j in range(1, w + 1):
        values |= {f"w1_{j}_1": 2 * j, f"w1_{j}_2": -1, f"b1_{j}": -(j**2)}
        values[f"w2_1_{j}"] = int(j > unread)
    return graphs.substitute(graph, values)


@pytest.mark.parametrize(
    ("count", "unread", "verdict"),
    [("linear", 0, "as-printed"), ("activation", 1, "as-printed"), ("linear", 1, "repaired")],
)
def test_a_construction_is_replayed_with_the_count_that_is_asked(count, unread, verdict):
    claim = Attains(
        "c",
        "feedforward:w,inputs=2",
        "binomial_sum(w, 2)",
        count=count,
        construction=lambda w: lines(w, unread),
    )
    finding = judge(claim, {})
    assert (finding.statement, finding.construction) == ("proved", verdict)


@pytest.mark.parametrize(
    ("architecture", "count", "cause"),
    [
        ("feedforward:w,inputs=2", "convex", "activation or linear"),
        ("feedforward:w", "activation", "with one input"),
        ("feedforward:w,inputs=2,activation=maxout,rank=3", None, "only linear regions"),
    ],
)
def test_a_count_that_cannot_be_made_is_refused(architecture, count, cause):
    with pytest.raises(InputError, match=cause):
        AtMost("c", architecture, 5, count=count)


@pytest.mark.parametrize(
    ("regions", "where"),
    [
        ("(w // n + 1)**(n * (k - 1)) * binomial_sum(w, n)", "w >= 3 * n"),
        ("floor(w / n)**(n * (k - 1)) * sum(binomial(w, j), j, 0, n)", "w >= n"),
    ],
)
def test_folds_are_proved_as_papers_write_them(regions, where):
    claim = Attains("c", "feedforward:w,layers=k,inputs=n", regions, where, **PLENTY)
    assert judge(claim, {}).statement == "proved"
