"""Known ways to build a function, each given as what the neurons of each layer should compute."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from gmpy2 import mpq

from graphs.functions.pwl import LINE, PiecewiseLinear, weighted_sum
from graphs.network import Network
from graphs.rationals import ZERO, Interval

MAX_SUBSET_SUMS = 20_000


class Stage(NamedTuple):
    """One layer: the pre-activation of each ReLU, and the value of each linear node."""

    sums: Sequence[PiecewiseLinear] = ()
    streams: Sequence[PiecewiseLinear] = ()


Plan = list[Stage]


def identity(domain: Interval) -> PiecewiseLinear:
    return PiecewiseLinear.affine(1, 0, domain)


def kinks(function: PiecewiseLinear) -> dict[mpq, mpq]:
    """By how much the slope jumps at each breakpoint."""
    jumps = (after - before for before, after in pairwise(function.slopes))
    return dict(zip(function.breakpoints, jumps, strict=True))


def hidden_layers(network: Network) -> list[list[int]]:
    """The positions of the hidden nodes, layer by layer."""
    hidden = (i for i, node in enumerate(network.nodes) if node.kind in ("relu", "linear"))
    return [list(layer) for _, layer in groupby(hidden, lambda i: network.nodes[i].layer)]


def own_stages(network: Network, domain: Interval) -> Iterator[Stage]:
    """The way in which a concrete network does it."""
    x = identity(domain)
    functions = dict.fromkeys(network.indices("input"), x)
    for layer in hidden_layers(network):
        parts: dict[str, list[PiecewiseLinear]] = {"relu": [], "linear": []}
        for index in layer:
            _, kind, _, bias, sources, weights = network.nodes[index]
            total = weighted_sum([x, *map(functions.__getitem__, sources)], [ZERO, *weights], bias)
            parts[kind].append(total)
            functions[index] = total.relu() if kind == "relu" else total
        yield Stage(parts["relu"], parts["linear"])


def passing(function: PiecewiseLinear) -> Stage:
    """A layer that hands a function on. Unless it is bounded on one side, that takes two ReLUs."""
    low, high = function.image()
    if low is not None:
        return Stage([function - low])
    return Stage([function, -function] if high is None else [high - function])


def hinge_stages(function: PiecewiseLinear) -> Iterator[Stage]:
    """One layer with a neuron for each breakpoint, and then with one more for the slope.

    The neurons are so ordered that a link from one to the next does no harm, where that can be.
    """
    x, points, slope = identity(function.domain), function.breakpoints, function.slopes[0]
    if not points:
        yield passing(function)
        return
    rightward = [x - point for point in reversed(points)]
    if (leftward := _facing_left(function)) is not None:
        others = [x - point for point in reversed(points) if point not in leftward]
        yield Stage([*others, *(point - x for point in sorted(leftward))])
    if slope:
        yield Stage(rightward, [function / slope])
    yield Stage([*rightward, points[0] - x], [function])


def _facing_left(function: PiecewiseLinear) -> set[mpq] | None:
    """Breakpoints whose neurons, facing left, together have the function's first slope."""
    if 0 in function.slopes:
        return set(function.breakpoints[: function.slopes.index(ZERO)])
    subsets: dict[mpq, tuple[mpq, ...]] = {function.slopes[0]: ()}
    for point, jump in kinks(function).items():
        subsets = {rest + jump: (*chosen, point) for rest, chosen in subsets.items()} | subsets
        if 0 in subsets or len(subsets) > MAX_SUBSET_SUMS:
            break
    return set(subsets[ZERO]) if 0 in subsets else None


def folded_plans(function: PiecewiseLinear, widths: Sequence[int]) -> Iterator[Plan]:
    """Fold the function onto itself 0, 1, 2, ... times, and build what is left from hinges."""
    inner, folds = identity(function.domain), Plan()

    def outside(stage: Stage) -> Stage:
        return Stage(*([part.compose(inner) for part in parts] for parts in stage))

    for _ in widths:
        if function.pieces <= max(widths) + 1:
            yield from ([*folds, outside(stage)] for stage in hinge_stages(function))
        if not (fold := _fold(function)):
            return
        centre, distance, function = fold
        folds.append(outside(Stage([centre, -centre])))
        inner = distance.compose(inner)


def _fold(
    function: PiecewiseLinear,
) -> tuple[PiecewiseLinear, PiecewiseLinear, PiecewiseLinear] | None:
    """x - c, a distance t from a turning point c near the middle, and g with f = g(t)."""
    middle = len(function.breakpoints) // 2
    for index in (middle, middle - 1, middle + 1):
        slopes = function.slopes[max(index, 0) : index + 2]
        if len(slopes) < 2 or slopes[0] * slopes[1] >= 0:
            continue
        point, stretch = function.breakpoints[index], -slopes[0] / slopes[1]
        centre = identity(function.domain) - point
        distance = centre.relu() + (-centre).relu() * stretch
        for rate in (1, -1 / stretch):
            branch = PiecewiseLinear.affine(rate, point, distance.image())
            if _within(branch.image(), function.domain):
                half = function.compose(branch)
                if half.compose(distance) == function:
                    return centre, distance, half
    return None


def _within(inner: Interval, outer: Interval) -> bool:
    return all(
        theirs is None or (ours is not None and side * ours <= side * theirs)
        for side, ours, theirs in zip((-1, 1), inner, outer, strict=True)
    )


def sweep_plan(function: PiecewiseLinear, widths: Sequence[int]) -> Plan | None:
    """Lemma 11: in each layer one neuron sums up the hinges so far, and the others are new hinges.

    A sum that falls for ever is cut off at a point far to the right, which gets the last hinge.
    """
    high = function.domain[1]
    if not 0 < function.pieces - (high is not None) <= sum(widths) - len(widths):
        return None
    whole = replace(function, domain=LINE) * (-1 if function.slopes[0] > 0 else 1)
    x, jumps = identity(LINE), kinks(whole)
    low = min(map(whole, jumps), default=ZERO)
    falls = (
        p + (low - whole(p)) / t for p, t in zip(jumps, whole.slopes[1:], strict=True) if t < 0
    )
    far = max([high or ZERO, *jumps, *falls]) // 1 + 1
    left = [*jumps, *[far] * (high is None)]
    plan, carried, total = Plan(), x, (x - far) * whole.slopes[0]
    for width in widths:
        points, left = left[: width - 1], left[width - 1 :]
        if not points:
            break
        hinges = [carried - point for point in points]
        plan.append(Stage([part.restrict(*function.domain) for part in (*hinges, total)]))
        weights = [jumps.get(point, ZERO) for point in points]
        total = total.relu() + weighted_sum([hinge.relu() for hinge in hinges], weights)
        total -= total.restrict(None, far).image()[0]
        carried = hinges[-1].relu() + points[-1]
    return plan
