"""A seeded sample of benchmarks/forge.py, and that its oracle can tell false from true."""

from collections import Counter
from contextlib import closing
from itertools import islice

import pytest
from forging import stored
from forging.holes import fraction_of_a_piece, ratio_charged_for_no_layer
from forging.oracle import judge
from forging.run import forged


def test_a_forged_proof_is_refused_or_says_nothing_false():
    with closing(forged(seed=1)) as outcomes:
        sample = list(islice(outcomes, 400))
    assert [each for each in sample if each.result in ("false", "fault")] == []
    results = Counter(each.result for each in sample)
    assert results["refused"] > 200 and results["held"] > 40


@pytest.mark.parametrize("hole", [ratio_charged_for_no_layer, fraction_of_a_piece])
def test_a_hole_that_is_put_back_is_found(hole):
    with hole(), closing(forged(seed=0)) as outcomes:
        assert any(each.result == "false" for each in islice(outcomes, 1000))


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
        ("version-2/stretches.above", {"error": "1/(100*w**2)"}),
        ("version-2/stretches.below", {"error": "1/7"}),
        ("version-2/oscillation", {"where": "k >= 1"}),
        ("version-2/separation.error", {"error": "2/3"}),
    ],
)
def test_the_oracle_tells_a_statement_from_a_false_neighbour(name, change):
    assert judge(stored(name)) != "false"
    assert judge(stored(name, **change)) == "false"
