"""Side conditions, from what a user types to verified answers."""

import re
import shlex
from fractions import Fraction
from itertools import pairwise, product

import pytest
import sympy
import z3
from places import ROOT

import depthsep as ds
from checks.audit.verdicts import judge
from theorems.provers.conditions.reading import read_given

PAGE = (ROOT / "docs" / "conditions.md").read_text(encoding="utf-8")
TERNARY = "weights in (-1, 0, 1) and biases in (-1, 0, 1)"
A, B = sympy.symbols("w1_1_1 b1_1")


def hinges(w, sign=1):
    """The sum of sign * relu(x - j) for j from 1 to w."""
    graph = ds.feedforward([w])
    values = {"b2_1": 0}
    for j in range(1, w + 1):
        values |= {f"w1_{j}_1": 1, f"b1_{j}": -j, f"w2_1_{j}": sign}
    return ds.substitute(graph, values)


def test_the_manual_s_python_runs():
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})


def test_the_manual_s_commands_print_what_it_shows(depthsep):
    (console,) = re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)
    for example in console.split("$ depthsep ")[1:]:
        command, shown = example.split("\n", 1)
        assert depthsep(*shlex.split(command), "--jobs", "1").out == shown


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("\ufeff Weights ≥ 0.5\r\n", "weights >= 1 / 2"),
        ("f(0) = 1 AND b1_1^2 < 4", "f(0) == 1 and b1_1 ** 2 < 4"),
        ("(a > 0) & ~(b > 0), (a < 1) | (b < 1)", "a > 0 and not b > 0 and (a < 1 or b < 1)"),
        ("weights not in {0}", "not weights in (0,)"),
        (["biases == 0", None, "biases == 0 and kinks > 0"], "biases == 0 and kinks > 0"),
        (sympy.Eq(A, -B), "w1_1_1 == -1 * b1_1"),
        (sympy.Symbol("a", even=True) < 3, "a < 3 and integer(a / 2)"),
        (sympy.Contains(A, sympy.Interval.Ropen(0, 1)), "0 <= w1_1_1 and w1_1_1 < 1"),
    ],
)
def test_spellings(typed, text):
    assert read_given(typed).text == text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("weights", "is no condition"),
        ("weights >= 0 & biases == 0", "is no term"),
        ("weights >=", "write a comparison"),
        ("wieghts >= 0", "there are weights"),
        ("w3_1_1 > 0", "no parameter of the architecture"),
        ("weights in [0, 1]", "write a finite set"),
        ("f(b1_1) == 0", "must be a number"),
        ("1 / weights > 0", "a divisor must be a number"),
        ("__import__('os').getcwd() == 0", "is no term"),
        ("weights < 9**9**9", "bits in a power"),
        (A == B, "sympy.Eq"),
        (sympy.sin(A) > 0, "cannot hold"),
        (sympy.Symbol("b1_1", prime=True) > 5, "declared prime"),
    ],
    ids=str,
)
def test_what_cannot_be_honoured_is_refused(given, message):
    with pytest.raises(ds.InputError, match=message):
        ds.search("feedforward:2", 2, given=given)
    with pytest.raises(ds.InputError, match=message):
        ds.AtMost("claim", "feedforward:w", "w + 1", given=given)


@pytest.mark.parametrize(
    "arguments",
    [
        ["max", "feedforward:2", "--on=1:1"],
        ["max", "feedforward:2,inputs=2", "--given", "weights >= 0"],
        ["refute", "feedforward:w,inputs=2", "--at-most", "w", "--on=0:1"],
    ],
    ids=" ".join,
)
def test_commands_refuse_what_has_no_meaning(depthsep, arguments):
    assert depthsep(*arguments).status == 2


@pytest.mark.parametrize(
    ("architecture", "given", "most"),
    [
        ("feedforward:4", TERNARY, 4),
        ("feedforward:3,3", "biases == 0", 2),
        ("feedforward:2", "w1_1_1 == w1_2_1 and b1_1 == b1_2", 2),
        ("feedforward:3", "slopes in (0, 1) and kinks > 0", 2),
        ("feedforward:2,2", "f(0) == 0 and f(1) == 2 and abs(slopes) <= 1", 0),
        ("feedforward:2,activation=hardtanh", "biases == 0 and weights in (-1, 1)", 3),
    ],
)
def test_maxima(architecture, given, most):
    best = ds.maximum(architecture, given=given, timeout=300, jobs=1)
    assert best[:2] == (most, most) and (best.network is None) == (most == 0)
    assert {each["statement"]["given"] for each in best.certificates if each} == {given}


@pytest.mark.parametrize(
    ("given", "holds"),
    [
        ("slopes > 0", lambda f, slopes: min(slopes) > 0),
        ("f(0) == 1 and f(1) == -1", lambda f, slopes: (f(0), f(1)) == (1, -1)),
        ("f(2) == 3 and kinks < 0", lambda f, s: f(2) == 3 and s == sorted(s, reverse=True)),
    ],
)
def test_against_every_small_network(given, holds):
    """Two neurons with numbers from -1, 0, 1 bend at whole numbers only, so samples show all."""
    most = 0
    for a, b, c, d, u, v, e in product((-1, 0, 1), repeat=7):
        heights = {x: u * max(a * x + b, 0) + v * max(c * x + d, 0) + e for x in range(-1, 4)}
        slopes = [right - left for left, right in pairwise(heights.values())]
        if holds(heights.get, slopes):
            most = max(most, 1 + sum(left != right for left, right in pairwise(slopes)))
    best = ds.maximum("feedforward:2", given=[TERNARY, given], on=(-1, 3), timeout=300, jobs=1)
    assert best[:2] == (most, most)


def test_a_stopped_search_goes_on_and_clears_up(depthsep, tmp_path):
    arguments = ["max", "feedforward:3", "--given", "weights == 1 and biases in (0, 1)"]
    arguments += ["--out", str(tmp_path), "--jobs", "1", "--json"]
    assert depthsep(*arguments, "--timeout", "1e-9").status == 3
    assert list(tmp_path.glob("*.checkpoint"))
    answer = depthsep(*arguments, "--timeout", "300").json
    assert (answer["lower"], answer["upper"]) == (3, 3)
    assert not list(tmp_path.glob("*.checkpoint"))
    assert depthsep("verify", str(tmp_path)).status == 0


def signed():
    free = ds.feedforward([1, 1])
    weights = [p for p in ds.parameters(free) if p.name[0] == "w"]
    return ds.substitute(free, {p: sympy.Symbol(p.name, positive=True) for p in weights})


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (ds.AtMost("declared", signed(), 2), "proved"),
        (ds.Attains("declared-false", signed(), 3), "refuted"),
        (ds.Attains("undeclared", ds.feedforward([1, 1]), 3), "proved"),
        (ds.AtMost("graph-on", ds.feedforward([2]), 3, on=(0, 1)), "proved"),
        (ds.AtMost("carried", "feedforward:w", "w + 1", given="kinks >= 0", on="0:"), "proved"),
        (ds.Attains("moved", "feedforward:w", "w + 1", on=(0, 1)), "proved"),
        (ds.AtMost("few", "feedforward:w", 2, "1 <= w <= 3", given="biases == 0"), "proved"),
        (ds.Attains("unbiased", "feedforward:w", "w + 1", given="biases == 0"), "refuted"),
        (ds.AtMost("late", "feedforward:w", 3, given=A > 0), "refuted"),
        (ds.Represents("convex", hinges(2), "feedforward:2", given="weights >= 1"), "proved"),
        (ds.Represents("concave", hinges(2, -1), "feedforward:2", given="weights >= 0"), "refuted"),
        (ds.Represents("narrow", hinges(2), "feedforward:1", given="weights >= 0"), "refuted"),
    ],
    ids=lambda each: getattr(each, "id", each),
)
def test_claims(claim, verdict):
    assert judge(claim, {}).statement == verdict


@pytest.mark.parametrize(("sign", "replayed"), [(1, "as-printed"), (-1, "repaired")])
def test_a_construction_must_meet_the_condition(sign, replayed):
    claim = ds.Attains("c", "feedforward:2", 3, given="weights > 0", construction=hinges(2, sign))
    assert judge(claim, {}).construction == replayed


def test_encode_gives_exact_networks_or_says_why_not():
    net, solver = ds.encode("feedforward:2"), z3.Solver()
    solver.add(net.at_least(3, on=(0, 1)), net.given("weights >= 1 and f(1/2) == 1/3"))
    assert solver.check() == z3.sat
    function = ds.as_function(net.network(solver.model()), on=(0, 1))
    assert (function.pieces, function("1/2")) == (3, Fraction(1, 3))
    solver = z3.Solver()
    solver.add(net.biases[0] * net.biases[0] == 2)
    assert solver.check() == z3.sat
    with pytest.raises(ds.InputError, match="irrational"):
        net.network(solver.model())


def test_shared_weights_keep_the_bound_of_the_free_architecture():
    free = ds.feedforward([2, 2])
    shared = ds.substitute(free, {"w2_2_2": sympy.Symbol("w1_1_1", real=True)})
    bound = ds.search(shared, 8, timeout=300, jobs=1).certificate
    assert bound["statement"]["pieces"] == 7 and ds.verify(bound)
