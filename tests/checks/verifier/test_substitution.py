"""The rule substitution: its fact, false neighbours of what it shows, and forgeries."""

import copy
from fractions import Fraction
from functools import cache

import pytest
from certificates import accepts, theorem_in
from hypothesis import given
from hypothesis import strategies as st

from checks.audit.verdicts import judge
from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.rationals import rational
from theorems import Includes
from theorems.language.families import Family
from theorems.language.values import holds, value
from theorems.provers.inclusions.substitutions import changing_activation, pair_cases
from theorems.sources.links import function_spaces as paper

PLAIN = "feedforward:w,layers=k"
STREAM = Includes("stream", "residual:w,layers=k", "feedforward:w+2,layers=k")
DEEPER = Includes("deeper", PLAIN, "feedforward:w,layers=k+1")
OUTPUT = Includes("output", "feedforward:w", "feedforward:w,2,2")
UNLINKED = Includes("unlinked", "linked:w,layers=k", "feedforward:w,layers=2*k")
FROM_ABS = Includes("abs", f"{PLAIN},activation=abs", "feedforward:2*w,layers=k")
TO_MAXOUT = Includes("maxout", PLAIN, f"{PLAIN},activation=maxout,rank=3")
KEPT = Includes("kept", "residual:w,layers=k", "densenet:w,layers=k")


def rows(count, length):
    row = st.lists(st.integers(-4, 4), min_size=length, max_size=length)
    return st.lists(row, min_size=count, max_size=count)


def function_of(architecture, *layers):
    """Rows are weights and then a bias, in the order of the architecture's parameters."""
    template, numbers = Architecture.parse(architecture).network(), {}
    reading = (node for node in template.nodes if node.bias in template.free_parameters())
    for node, row in zip(reading, [row for layer in layers for row in layer], strict=True):
        numbers |= dict(zip([*node.weights[: len(row) - 1], node.bias], row, strict=True))
    return output_function(assign(template, {p: rational(n) for p, n in numbers.items()}))


def numbers(formulas, values):
    return [[Fraction(str(value(each, values))) for each in row] for row in formulas]


def after(outer, inner):
    """The rows that read what the inner rows read."""
    inner = [*inner, [0] * (len(inner[0]) - 1) + [1]]
    columns = list(zip(*inner, strict=True))
    return [
        [sum(a * b for a, b in zip(row, each, strict=True)) for each in columns] for row in outer
    ]


@given(rows(3, 2), rows(2, 4), rows(1, 3))
def test_fact_substitution(first, second, output):
    """With the mixes taken into the second layer, the relinked network has the same function."""
    values = {f"{name}{j + 1}": first[j][at] for j in range(3) for at, name in enumerate("ab")}
    case = next(case for case in pair_cases(3) if holds(case.when, values))
    layers = numbers(case.layers[0], values), after(second, numbers(case.mixes, values)), output
    assert function_of("linked:3,2,chain=2/1", *layers) == function_of(
        "feedforward:3,2", first, second, output
    )


@pytest.mark.parametrize("new", ["relu", "leaky,slope=-3", "maxout"])
@pytest.mark.parametrize("old", ["relu", "abs", "leaky,slope=2", "hardtanh", "maxout"])
def test_new_neurons_compute_the_old_one(old, new):
    families = [Family.parse(f"feedforward:1,activation={each}") for each in (old, new)]
    (case,) = changing_activation(*families)
    first, output = [[2, -1], [-3, 4]][: 1 + (old == "maxout")], [[5, 1]]
    layers = after(numbers(case.layers[0], {}), first), after(output, numbers(case.mixes, {}))
    wide = f"feedforward:{len(case.mixes[0]) - 1},activation={new}"
    assert function_of(wide, *layers) == function_of(str(families[0]), first, output)


@cache
def _proved(name):
    claims = [STREAM, DEEPER, OUTPUT, UNLINKED, FROM_ABS, TO_MAXOUT, KEPT, *paper.CLAIMS]
    finding = judge(next(claim for claim in claims if claim.id == name), {})
    assert (finding.statement, finding.certificate["proof"]["rule"]) == ("proved", "substitution")
    return theorem_in(finding.certificate)


def theorem_of(claim):
    return copy.deepcopy(_proved(claim.id))


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        (STREAM, {"into": "feedforward:w+1,layers=k"}),
        (STREAM, {"into": "feedforward:w+2,layers=k-1", "where": "w >= 1 and k >= 2"}),
        (STREAM, {"into": "feedforward:w+2,layers=k,activation=abs"}),
        (STREAM, {"architecture": "densenet:w,layers=k"}),
        (STREAM, {"architecture": "residual:w,layers=k,activation=hardtanh"}),
        (
            STREAM,
            {"architecture": "residual:w,inputs=2", "into": "feedforward:w+2,inputs=2"},
        ),
        (DEEPER, {"into": "feedforward:w,1,...,layers=k+1"}),
        (DEEPER, {"architecture": "feedforward:w,layers=k+2"}),
        (DEEPER, {"architecture": "residual:1", "into": "feedforward:2,2"}),
        (
            DEEPER,
            {
                "architecture": "feedforward:1,activation=leaky",
                "into": "feedforward:1,1,activation=leaky",
            },
        ),
        (OUTPUT, {"into": "feedforward:w,1,2"}),
        (OUTPUT, {"into": "linked:w,2,2"}),
        (UNLINKED, {"into": PLAIN}),
        (UNLINKED, {"architecture": "linked:w,layers=k,chain=3"}),
        (UNLINKED, {"architecture": "linked:w,layers=k,activation=abs"}),
        (UNLINKED, {"architecture": "dense:w,layers=k"}),
        (FROM_ABS, {"into": "feedforward:2*w-1,layers=k"}),
        (FROM_ABS, {"into": "feedforward:2*w,layers=k,activation=hardtanh"}),
        (FROM_ABS, {"architecture": f"{PLAIN},activation=hardtanh"}),
        (FROM_ABS, {"architecture": "residual:w,layers=k,activation=abs"}),
        (TO_MAXOUT, {"into": f"{PLAIN},activation=maxout,rank=1"}),
        (TO_MAXOUT, {"architecture": f"{PLAIN},activation=maxout,rank=4"}),
        (KEPT, {"architecture": "densenet:w,layers=k", "into": "residual:w,layers=k"}),
        (KEPT, {"into": PLAIN}),
        (paper.LEMMA_9, {"when": "a1 * a2 != 0"}),
        (paper.LEMMA_9, {"when": "a1 * a2 > 0 and x > 0"}),
        (paper.LEMMA_9, {"architecture": "feedforward:4", "into": "linked:4"}),
        (paper.LEMMA_9, {"architecture": "linked:2", "into": "feedforward:2"}),
        (paper.LEMMA_9, {"architecture": "feedforward:2,inputs=2", "into": "linked:2,inputs=2"}),
        (
            paper.LEMMA_9,
            {"architecture": "feedforward:2,activation=abs", "into": "linked:2,activation=abs"},
        ),
        (paper.THEOREM_10_ONE_PAIR, {"where": "w >= 2"}),
        (paper.THEOREM_10_ONE_PAIR, {"pairs": 2}),
        (paper.THEOREM_10_ONE_PAIR, {"into": "linked:w,v_i,...,layers=k"}),
        (paper.THEOREM_10_ONE_PAIR, {"into": "linked:w,1,...,layers=k,chain=2/1"}),
        (paper.THEOREM_10_MOST_PAIRS, {"pairs": "w // 2"}),
        (paper.APPENDIX_E, {"repeat": 1}),
        (paper.APPENDIX_E, {"architecture": "linked:w_i,layers=2*k+1,inputs=n"}),
        (paper.APPENDIX_E, {"into": "feedforward:1,layers=k,inputs=n"}),
    ],
)
def test_the_proof_shows_no_neighbour(claim, change):
    theorem = theorem_of(claim)
    theorem["statement"] |= change
    assert not accepts(theorem)


@pytest.mark.parametrize(
    ("claim", "path", "forged"),
    [
        (STREAM, ["carry"], {"layers": [[[1, 0]]], "mixes": [[1, 0]], "when": "s >= 0"}),
        (STREAM, ["carry"], None),
        (OUTPUT, ["carry"], {"layers": [[[1, 0]]], "mixes": [[1, 0]]}),
        (DEEPER, ["carry", "when"], "s == 0"),
        (DEEPER, ["carry", "mixes"], [[0, "s"]]),
        (FROM_ABS, ["cases", 0, "when"], "g1 >= 0"),
        (FROM_ABS, ["cases", 0, "mixes"], [[1, -1, 0]]),
        (TO_MAXOUT, ["cases", 0, "layers", 0], [[1, 0]]),
        (paper.LEMMA_9, ["cases"], []),
        (paper.LEMMA_9, ["cases", 0, "when"], "True"),
        (paper.LEMMA_9, ["cases", 1, "when"], "False"),
        (paper.LEMMA_9, ["cases", 0, "mixes", 1], [0, 0, "relu(a2*x + b2)"]),
        (paper.LEMMA_9, ["cases", 0, "layers", 0, 1, 1], "b2"),
        (paper.APPENDIX_E, ["cases", 1, "layers", 1, 1, 0], 1),
        (paper.APPENDIX_E, ["cases", 0, "mixes", 0], [0, "relu(g1)"]),
    ],
)
def test_a_forged_proof_is_refused(claim, path, forged):
    theorem = theorem_of(claim)
    holder = theorem["proof"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = forged
    assert not accepts(theorem)
