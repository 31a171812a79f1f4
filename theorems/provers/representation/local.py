"""What a concrete network does near a point, and where two differ."""

from __future__ import annotations

from collections.abc import Sequence
from operator import mul
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from graphs.circuit import Circuit, mixed
from graphs.functions.equality import differing_input
from graphs.functions.evaluate import evaluate
from graphs.network import Network
from graphs.partition.budget import Budget
from graphs.partition.elimination import direction
from graphs.rationals import ZERO, rational
from theorems.provers.representation.proofs import Point

Form = tuple[mpq, ...]  # an affine map: its slopes, followed by its intercept


class Local(NamedTuple):
    """The affine map near a point, and the hyperplanes through it on which a ReLU switches."""

    form: Form
    walls: frozenset[Form]


def rise(form: Form, step: Sequence[mpq]) -> mpq:
    """By how much an affine map grows over a step."""
    return sum(map(mul, form[:-1], step), ZERO)


def height(form: Form, point: Sequence[mpq]) -> mpq:
    return rise(form, point) + form[-1]


def plus(one: Sequence[mpq], factor: mpq | int, other: Sequence[mpq]) -> tuple[mpq, ...]:
    """One vector plus a multiple of another."""
    return tuple(a + factor * b for a, b in zip(one, other, strict=True))


def local(network: Network, point: Point, towards: Sequence[mpq] = ()) -> Local:
    """The network at a point or, where a ReLU switches there, just beyond it in a direction."""
    inputs, forms, walls = network.indices("input"), list[Form](), set()
    for index, node in enumerate(network.nodes):
        form = (*(mpq(int(index == axis)) for axis in inputs), rational(node.bias))
        for source, weight in zip(node.sources, node.weights, strict=True):
            if weight and any(forms[source]):
                form = plus(form, rational(weight), forms[source])
        if node.kind == "relu" and any(form):
            if not (level := height(form, point)):
                walls.add(direction(form))
            if (level or rise(form, towards)) <= 0:
                form = (ZERO,) * len(form)
        forms.append(form)
    return Local(forms[network.indices("output")[0]], frozenset(walls))


def gap_between(first: Network, second: Network) -> Network:
    """The difference of two networks with one output, without the hinges that cancel."""
    circuit = Circuit(len(first.indices("input")))
    return circuit.network(mixed([(1, circuit.add(first)), (-1, circuit.add(second))]))


def telling_point(first: Network, second: Network, budget: Budget, chance: Random) -> Point | None:
    """A point where two networks differ and the first is affine, or None if they are equal."""
    gap, inputs = gap_between(first, second), len(first.indices("input"))
    if (found := differing_input(gap, Circuit(inputs).network({}), budget=budget)) is None:
        return None
    scale = mpq(1, 16)
    while True:
        budget.check()
        point = plus(found, scale, [mpq(chance.randint(-16, 16)) for _ in found])
        if any(evaluate(gap, point)) and not local(first, point).walls:
            return point
        scale /= 2


def scattered(inputs: int, count: int, chance: Random) -> list[Point]:
    """Random points, near the origin and far from it."""
    scales = (mpq(1, 100), mpq(1, 20), mpq(1), mpq(1, 5), mpq(100))
    return [
        tuple(scales[n % len(scales)] * chance.randint(-99, 99) for _ in range(inputs))
        for n in range(count)
    ]


def affine_maps(network: Network, points: Sequence[Point], budget: Budget) -> dict[Form, Point]:
    """The maps that a network has round the points, each with the first point that shows it."""
    maps: dict[Form, Point] = {}
    for point in points:
        budget.check()
        if not (there := local(network, point)).walls:
            maps.setdefault(there.form, point)
    return maps
