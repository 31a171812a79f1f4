"""A concrete network as Lean's ``Weights``, and points between which it makes a measure's steps."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from math import floor

from checks.lean import expressions as e
from checks.lean.expressions import Expr
from checks.verifier import Invalid
from checks.verifier.exact.network import Net, parameters_of
from checks.verifier.exact.polyline import Polyline
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.statements import Measure
from checks.verifier.kernel.wiring import template

Stretch = tuple[Fraction | None, Fraction | None]  # open, and None is an infinite end


def rationals(numbers: Iterable[Fraction]) -> Expr:
    return e.listed(*map(e.number, numbers))


def weights(net: Net, family: Family) -> Expr:
    """In Lean a row is a bias and then the weights, from the last source to the first."""
    found = parameters_of(net, template(family))
    if found is None:
        raise Invalid("a network is not one of its architecture")

    def sources(stem: str, count: int, suffix: str = "") -> list[Fraction]:
        return [found[f"{stem}_{m}{suffix}"] for m in range(count, 0, -1)]

    ranks = range(1, whole(family.activation.pieces) + 1)
    suffixes = [f"_{r}" for r in ranks] if family.activation.name == "maxout" else [""]
    streams = whole(family.inputs)
    layers, read = [], streams
    for i, (width, _) in enumerate(family.layers(), 1):
        mixed = range(streams, 0, -1) if family.kind == "residual" else []
        rows = [[Fraction(0), *sources(f"v{i}_{d}", width)] for d in mixed]
        for j in range(1, width + 1):
            rows.append([])
            for suffix in suffixes:
                rows[-1] += [found[f"b{i}_{j}{suffix}"], *sources(f"w{i}_{j}", read, suffix)]
                rows[-1] += sources(f"u{i}_{j}", j - 1, suffix) if family.kind == "dense" else []
        layers.append(e.listed(*map(rationals, rows)))
        read = {"residual": streams, "densenet": read + width}.get(family.kind, width)
    last = len(layers) + 1
    return e.record(
        e.listed(*layers), rationals([found[f"b{last}_1"], *sources(f"w{last}_1", read)])
    )


def _simplest(low: Fraction | None, high: Fraction | None) -> Fraction:
    """A point strictly between the two, with few digits."""
    if low is None:
        return Fraction(0 if high is None else floor(high) - 1)
    whole_part = floor(low)
    if high is None or whole_part + 1 < high:
        return Fraction(whole_part + 1)
    beyond = None if low == whole_part else 1 / (low - whole_part)
    return whole_part + 1 / _simplest(1 / (high - whole_part), beyond)


def _stages(function: Polyline, measure: Measure) -> list[list[Stretch]]:
    """The stretches in order, grouped so that there is a step from each group to the next."""
    pieces = [*pairwise([None, *function.breaks, None])]
    if measure == "pieces":
        return [[piece] for piece in pieces]
    if measure == "sloped":
        sloped = [place for place, (slope, _) in enumerate(function.lines) if slope] or [0]
        return [[piece] for piece in pieces[sloped[0] : sloped[-1] + 1]]
    zeros = {-intercept / slope for slope, intercept in function.lines if slope}
    cuts = sorted({*function.breaks, *(x for x in zeros if function.at(x) == 0)})
    heights = ((function.at(_simplest(*each)), each) for each in pairwise([None, *cuts, None]))
    signed = [(height > 0, each) for height, each in heights if height] or [(True, pieces[0])]
    return [[each for _, each in group] for _, group in groupby(signed, lambda pair: pair[0])]


def points(function: Polyline, measure: Measure, pins: Sequence[Fraction] = ()) -> list[Fraction]:
    """As many points as there can be with a step from each to the next, among them the pins."""
    if measure == "laps":
        return [*map(Fraction, range(function.laps() + 1))]

    def has(stage: list[Stretch], x: Fraction) -> bool:
        return any((low is None or low < x) and (high is None or x < high) for low, high in stage)

    return [
        next((pin for pin in pins if has(stage, pin)), _simplest(*stage[0]))
        for stage in _stages(function, measure)
    ]


def walk(along: Sequence[Fraction]) -> str:
    """The start, the further points and the number of steps, as arguments of a library theorem."""
    return f"({e.number(along[0]).text}) {rationals(along[1:])} {len(along) - 1}"
