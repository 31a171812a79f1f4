"""A seeded sample of benchmarks/forge.py, and that its oracle can tell false from true."""

import importlib
from collections import Counter
from random import Random

import pytest
from forging import stored
from places import ROOT

# A forgery of these can keep the solver busy for seconds.
SLOW = ("equal-cells", "recurrence.wedge", "means", "separation", "link-pairs.wide")


@pytest.fixture
def forge(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("forge")


def test_a_forgery_is_refused_or_says_nothing_false(forge):
    sources = {
        name: data for name, data in forge.load_stored().items() if not name.startswith(SLOW)
    }
    oracle, results = forge.oracle_for(sources), Counter()
    for forgery in Random(0).sample(forge.forgeries(sources), 250):
        if any(size in str(forgery) for size in ("900", "1000", ":12", ",12", "**9")):
            continue  # large, and so only slow
        data = forgery.applied(sources)
        if (result := forge.verdict(data)) == "accepted":
            result = forge.truth(data, sources[forgery.source], oracle)
        assert result in ("refused", "same statement", "true", "open"), str(forgery)
        results[result] += 1
    assert results["refused"] > 150 and results["true"] > 0


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("arithmetic.whole", {"where": "True"}),
        ("case-tree.plain", {"pieces": 6}),
        ("layer-forms.plain", {"pieces": "prod(w_i)"}),
        ("chain", {"architecture": "linked:w"}),
        ("recount.builds", {"pieces": 5}),
        ("recount.denied", {"pieces": 1}),
        ("counterexample.attains", {"pieces": 2}),
        ("meaningless.arithmetic", {"holds": "k > 1"}),
        ("recurrence.sum", {"holds": "u == x"}),
        ("integral.ray", {"holds": "I == x"}),
        ("tally.relu", {"holds": "f_breaks <= 2 * g_breaks"}),
    ],
)
def test_the_oracle_tells_a_statement_from_a_false_neighbour(forge, name, change):
    oracle, honest, forged = forge.Oracle([]), stored(name), stored(name, **change)
    assert oracle.judge(honest["statement"], honest["proof"]) != "false"
    assert oracle.judge(forged["statement"], forged["proof"]) == "false"
