"""Claims on errors, each beside a false neighbour, and the exact distance against quadrature."""

import numpy as np
import pytest
from certificates import accepts
from forging import changed
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import networks

from checks.audit.verdicts import judge
from graphs import InputError
from graphs.convert import to_graph
from graphs.functions.evaluate import output_function
from theorems import Approximates, CannotApproximate, Separates, distance, square_network

TENT, FIBONACCI = "1 - abs(2*x - 1)", "min(x + 1/2, 2 - 2*x)"
SHALLOW, DEEP = "feedforward:w", "feedforward:w,layers=k"


def near(architecture, target, error, **more):
    return Approximates("near", architecture, target, error=error, timeout=600, **more)


def far(architecture, target, error, **more):
    return CannotApproximate("far", architecture, target, error=error, timeout=600, **more)


def apart(when, error, norm):
    return Separates("apart", "feedforward:2,layers=k", SHALLOW, when=when, error=error, norm=norm)


# Each error is the best that its argument gives.
SHARP = [
    near(SHALLOW, "x**2", "1/(8*w**2)"),
    near(SHALLOW, "x**2", "1/(16*w**2)", norm="l1"),
    near(SHALLOW, "x**3", "3/w**2", on=(-1, 1)),
    near("feedforward:3,layers=m", "x**2", "4**(-m - 1)/2"),
    far(DEEP, "x**2", "1/(8*(w + 1)**(2*k))"),
    far(SHALLOW, "3*x - x**2", "1/(2*(w + 1)**2)", on=(0, 2), norm="l1"),
    far("feedforward:w_i,layers=k", "x**2", "1/(sqrt(180)*prod(w_i + 1)**2)", norm="l2"),
    far(SHALLOW, FIBONACCI, "1/4", iterate="t", where="w + 1 < (8/5)**t"),
    far("feedforward:2", TENT, "1/8", iterate=3, norm="l1"),
    apart("w + 1 < 2**k", "1/2", "sup"),
]


@pytest.mark.parametrize("claim", SHARP, ids=lambda claim: f"{claim.id} {claim.error}")
def test_a_sharp_error_is_proved_and_its_proof_shows_no_more(claim):
    finding = judge(claim, {})
    assert finding.statement == "proved"
    factor = "99/100" if claim.id == "near" else "101/100"
    stronger = f"({finding.certificate['statement']['error']}) * {factor}"
    assert not accepts(changed(finding.certificate, {"statement.error": stronger}))


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (near("feedforward:2,layers=t", FIBONACCI, 0, iterate="t", norm="l1"), "proved"),
        (near(SHALLOW, "abs(x - 1/3)", 0, where="w >= 2"), "proved"),
        (near("feedforward:1", "x**2", "1/10"), "proved"),
        (apart("4*(w + 1) <= 2**k", "1/8", "l1"), "proved"),
        (near(SHALLOW, "x**2", "1/2**w"), "refuted"),
        (near(SHALLOW, TENT, "1/4", iterate="w"), "refuted"),
        (far(SHALLOW, "x**2", "1/(8*w**2)"), "refuted"),
        (far("feedforward:w,layers=t", TENT, "1/100", iterate="t", norm="l1"), "refuted"),
        (apart("w <= 3*k", "1/8", "l1"), "refuted"),
        (near("feedforward:w - 1", "x**2", "1", where="w >= 1"), "ill-posed"),
    ],
)
def test_the_verdict(claim, verdict):
    assert judge(claim, {}).statement == verdict


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "x**2 + y"}, "the letter y"),
        ({"target": "abs(x**2 - 1/2)"}, "is neither"),
        ({"target": "x**100"}, "limit"),
        ({"on": (0, None)}, "bounded interval"),
        ({"norm": "l3"}, "none of sup"),
        ({"error": None}, "needs an error"),
        ({"error": "1/n"}, "the letter n"),
        ({"iterate": "w"}, "can be iterated"),
        ({"architecture": "feedforward:w,inputs=2"}, "one input"),
    ],
)
def test_what_cannot_be_honoured_is_refused(arguments, message):
    usual = {"architecture": SHALLOW, "target": "x**2", "error": "1/w"}
    with pytest.raises(InputError, match=message):
        Approximates("bad", **usual | arguments)


def test_the_distance_of_the_interpolant_has_its_closed_form():
    assert [distance(square_network(m), "x**2") * 4 ** (m + 1) for m in (1, 2, 3)] == [1, 1, 1]


@settings(max_examples=12)
@given(networks(inputs=1, outputs=1), st.sampled_from(["x**3 - x", "abs(x - 1/3)"]))
def test_the_distance_agrees_with_a_fine_grid(net, target):
    xs, function = np.linspace(-1, 2, 3001), output_function(net)
    wanted = xs**3 - xs if "**" in target else abs(xs - 1 / 3)
    gaps = abs(wanted - [float(function(x)) for x in xs])
    on_grid = {
        "sup": gaps.max(),
        "l1": np.trapezoid(gaps, xs),
        "l2": np.trapezoid(gaps**2, xs) ** 0.5,
    }
    for norm, size in on_grid.items():
        exact = distance(to_graph(net), target, on=(-1, 2), norm=norm)
        assert float(exact) == pytest.approx(size, rel=5e-3)
