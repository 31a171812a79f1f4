"""Whether a function is a sum of hinges, which is what one hidden layer computes.

A generic line crosses each hyperplane once. So the bends along one such line give the only sum of
hinges that the function can be. If it is not that sum, their difference bends somewhere, and the
function bends there otherwise than where the line crosses the same hyperplane.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from graphs.circuit import CONSTANT, Circuit, Mix, mixed
from graphs.functions.evaluate import propagate
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Network
from graphs.partition.budget import Budget
from graphs.partition.elimination import direction
from graphs.rationals import ZERO
from theorems.provers.representation.local import (
    Form,
    Local,
    gap_between,
    height,
    local,
    plus,
    rise,
    telling_point,
)
from theorems.provers.representation.proofs import Point, UnevenBend


class HingeSum(NamedTuple):
    """The ``rest`` plus c relu(g) for each item g, c of ``hinges``. No two share a hyperplane."""

    hinges: dict[Form, mpq]
    rest: Form

    def network(self) -> Network:
        circuit = Circuit(len(self.rest) - 1)
        terms = [(factor, circuit.relu(form_mix(form))) for form, factor in self.hinges.items()]
        return circuit.network(mixed([(1, form_mix(self.rest)), *terms]))


def form_mix(form: Form) -> Mix:
    """An affine map as a mix of the inputs."""
    return mixed([(1, {**dict(enumerate(form[:-1])), CONSTANT: form[-1]})])


def hinge_sum(source: Network, budget: Budget) -> HingeSum | UnevenBend:
    """The function as a sum of hinges, or the proof that it is none."""
    circuit, chance = Circuit(len(source.indices("input"))), Random(0)
    output = circuit.add(source)

    def form(mix: Mix) -> Form:
        return tuple(mix.get(variable, ZERO) for variable in (*range(circuit.inputs), CONSTANT))

    if circuit.depth(output) <= 1:
        hinges = {form(circuit.sums[hinge]): output[hinge] for hinge in circuit.hinges(output)}
        return HingeSum(hinges, form(output))
    for attempt in count(2):
        start, step = (
            tuple(mpq(chance.randint(-(2**attempt), 2**attempt)) for _ in range(circuit.inputs))
            for _ in range(2)
        )
        if (candidate := _along(source, start, step, budget)) is None:
            continue
        network = candidate.network()
        if (apart := telling_point(source, network, budget, chance)) is None:
            return candidate
        gap = gap_between(source, network)
        for wall, there in _crossings(gap, start, plus(apart, -1, start), budget):
            if rise(wall, step):
                here = plus(start, -height(wall, start) / rise(wall, step), step)
                if len({_jump(source, wall, point) for point in (here, there)} - {None}) == 2:
                    return UnevenBend(wall, (here, there))
    raise AssertionError("the attempts have no end")


def _along(source: Network, start: Point, step: Point, budget: Budget) -> HingeSum | None:
    """The sum of hinges that is the function near a line. None if the line is not generic."""
    budget.check()
    (rest, walls), hinges = local(source, start), {}
    for wall, point in _crossings(source, start, step, budget):
        if (jump := _jump(source, wall, point)) is None:
            return None
        hinges[wall] = jump
        rest = plus(rest, -jump, wall) if height(wall, start) > 0 else rest
    return None if walls else HingeSum(hinges, rest)


def _crossings(
    network: Network, start: Point, step: Point, budget: Budget
) -> Iterator[tuple[Form, Point]]:
    """Each point of a line where the function bends, and where its maps on the two sides agree."""
    line = [PiecewiseLinear.affine(slope, at) for at, slope in zip(start, step, strict=True)]
    for time in propagate(network, line, budget.check)[0].breakpoints:
        budget.check()
        point = plus(start, time, step)
        yield direction(_change(network, point, step).form), point


def _change(network: Network, point: Point, step: Point) -> Local:
    """The map just after a point less that just before it, and the walls of both."""
    after, before = (local(network, point, way) for way in (step, [-each for each in step]))
    return Local(plus(after.form, -1, before.form), after.walls | before.walls)


def _jump(network: Network, wall: Form, point: Point) -> mpq | None:
    """The factor of the wall's hinge at a point of it. None if another wall passes there."""
    change, walls = _change(network, point, wall[:-1])
    return next(filter(None, change), ZERO) if walls <= {wall} else None
