"""One network that is close to the target: found with floats, and measured exactly."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
import sympy
from numpy.typing import NDArray

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.convert import from_graph, to_graph
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network
from graphs.rationals import rational
from theorems.claim import Inquiry
from theorems.exhibits import Plot
from theorems.language.analysis import PowerRule
from theorems.language.proofs import BySolver, Proof
from theorems.language.statements import Norm
from theorems.language.terms import Number, Term, term
from theorems.language.values import from_sympy, latex, to_sympy, value
from theorems.provers.approximation.estimates import Estimate, Question, in_norm
from theorems.provers.approximation.targets import Stretch, X, fraction, size_of
from theorems.provers.representation.answer import represent
from theorems.provers.stacking import layer

MOST_PARAMETERS, MOST_PIECES, MOST_ITERATES = 40, 200, 3
STARTS, GRID, DIGITS = 6, 161, 10**6
POWERS = {"sup": (2, 8, 40), "l1": (2, 1.1), "l2": (2,)}  # of the errors whose sum is lowered

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class ByNetwork(Proof):
    """The ``proof`` shows what the statement means for this ``network``."""

    RULE = "distance"
    network: Network
    proof: Proof


def _outputs(shape: Network, parameters: Floats, xs: Floats) -> Floats:
    chosen = dict(zip(shape.free_parameters(), parameters, strict=True))
    values: list[Floats] = []
    for node in shape.nodes:
        bias, *weights = (
            chosen[each] if isinstance(each, Free) else float(each)
            for each in (node.bias, *node.weights)
        )
        terms = (weight * values[s] for weight, s in zip(weights, node.sources, strict=True))
        total = xs if node.kind == "input" else sum(terms, np.full_like(xs, bias))
        values.append(np.maximum(total, 0) if node.kind == "relu" else total)
    return values[-1]


def _fitted(question: Question, shape: Network, inquiry: Inquiry) -> Network:
    """The best of some descents from seeded starts, with its parameters rounded."""
    from scipy.optimize import least_squares

    target, random = question.target, np.random.default_rng(0)
    xs = np.linspace(float(target.on[0]), float(target.on[1]), GRID)
    ys = np.array([float(value(target.formula, {"x": Fraction(each)})) for each in xs])
    free, powers, found = shape.free_parameters(), POWERS[question.stated.norm], []

    def weighted(parameters: Floats, power: float, scale: float) -> Floats:
        errors = np.clip((_outputs(shape, parameters, xs) - ys) / scale, -1e4, 1e4)
        return np.asarray(np.sign(errors) * np.abs(errors) ** (power / 2))

    for _ in range(STARTS):
        start = {each: random.normal() for each in free}
        for node in shape.nodes:  # each first neuron bends inside the interval
            if node.sources == (0,) and isinstance(node.bias, Free) and node.weights[0] in start:
                start[node.bias] = -start[node.weights[0]] * random.choice(xs)
        best = np.array([*start.values()])
        for power in powers:
            scale = max(np.abs(weighted(best, 2, 1)).max(), 1e-9)
            best = least_squares(weighted, best, args=(power, scale), max_nfev=60).x
        found.append((np.linalg.norm(weighted(best, 2, 1), powers[-1]), best))
        if not inquiry.seconds_left():
            break
    best = min(found, key=lambda each: each[0])[1]
    rounded = (rational(Fraction(each).limit_denominator(DIGITS)) for each in best)
    return assign(shape, dict(zip(free, rounded, strict=True)))


def _coefficients(polynomial: sympy.Poly) -> list[Term]:
    return [from_sympy(each) for each in reversed(polynomial.all_coeffs())]


def _above_size(gaps: list[Stretch]) -> list[Stretch]:
    """Polynomials above |gap|: the gap or its negative, and a constant close round each zero."""
    ceiling = sympy.Poly(sympy.ceiling(size_of(gaps, "sup")), X)
    found = []
    for low, high, gap in gaps:
        zeros = (
            [] if gap.is_ground else gap.intervals(eps=Fraction(1, DIGITS**2), inf=low, sup=high)
        )
        ends = [low, *(min(max(end, low), high) for near, _ in zeros for end in near), high]
        for place, (a, b) in enumerate(pairwise(ends)):
            signed = -gap if gap.eval((a + b) / 2) < 0 else gap
            found += [Stretch(a, b, ceiling if place % 2 else signed)] * bool(a < b)
    return found


def _measured(network: Network, gaps: list[Stretch], norm: Norm) -> tuple[Term, Proof]:
    """A rational error, or the root of one, that the network is within, and the proof of that."""
    if norm == "sup":
        size = size_of(gaps, norm)
        error = size if size.is_Rational else sympy.ceiling(size * DIGITS**2) / DIGITS**2
        return from_sympy(error), ByNetwork(network, BySolver())
    above = _above_size(gaps) if norm == "l1" else [Stretch(a, b, gap**2) for a, b, gap in gaps]
    area = sum(each.integrate().eval(b) - each.integrate().eval(a) for a, b, each in above)
    polynomials, cuts = [_coefficients(each) for *_, each in above], [a for a, *_ in above[1:]]
    proof = PowerRule(polynomials, [*map(from_sympy, cuts)], above=True)
    return in_norm(from_sympy(area), norm), ByNetwork(network, proof)


def exactly(question: Question, network: Network) -> tuple[Term, Proof]:
    """The error 0 of a network that is the target, with its proof."""
    low, high = map(sympy.Rational, question.target.on)
    nothing = [Stretch(low, high, sympy.Poly(0, X))]
    return _measured(network, nothing, question.stated.norm)


def hinges(function: PiecewiseLinear) -> Network:
    """One plain layer that computes a function on an interval, with a neuron for each piece."""
    starts = [fraction(piece.start) for piece in function]
    kinks = (fraction(b - a) for a, b in pairwise([0, *function.slopes]))
    neurons = [(1, -start, kink) for start, kink in zip(starts, kinks, strict=True)]
    return layer("feedforward", neurons, fraction(function(starts[0])))


def exact_target(question: Question) -> PiecewiseLinear | None:
    """A piecewise-linear target, iterated a given few times."""
    times = term(1) if question.stated.iterate is None else question.stated.iterate
    if question.target.polynomial or not isinstance(times, Number) or times.value > MOST_ITERATES:
        return None
    return question.target.iterated(times.value, MOST_PIECES)


def close_networks(
    question: Question, architecture: Architecture, inquiry: Inquiry
) -> Iterator[Estimate]:
    """A network of the architecture that is the target, or else the closest that is found."""
    target, shape, norm = question.target, architecture.network(), question.stated.norm
    if (function := exact_target(question)) and (seconds := inquiry.seconds_left(2)):
        found = represent(
            to_graph(hinges(function)), str(architecture), on=target.on, timeout=seconds
        )
        if found.network is not None:
            measured = exactly(question, from_graph(found.network))
            yield Estimate(*measured, "The network in the certificate is the target.")
            return
    is_small = len(shape.free_parameters()) <= MOST_PARAMETERS
    if question.stated.iterate is None and is_small and inquiry.seconds_left():
        network = _fitted(question, shape, inquiry)
        function = output_function(network, on=target.on)
        error, proof = _measured(network, target.gaps(function), norm)
        size = latex(error) if len(str(error)) < 12 else f"{float(to_sympy(error)):.6g}\\dots"
        words = f"The network in the certificate is within ${size}$ of the target."
        yield Estimate(error, proof, words, (Plot("The network", {"network": function}),))
