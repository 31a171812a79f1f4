"""One layer of any width: a first few neurons, and then a tooth that repeats along the line.

The teeth of the paper on links are written down. For any other kind and activation they are
sought among random small layers, with a fixed seed and a fixed number of draws.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction as F
from functools import cache
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from graphs.architecture import KINDS, Architecture
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network
from theorems.language.proofs import Concrete, Proof
from theorems.language.statements import CountKind
from theorems.provers.annealing.exact import count_crossings
from theorems.provers.counting.blocks import LARGEST_BLOCK, found_block
from theorems.provers.counting.ranges import graph_bound
from theorems.provers.stacking import Neuron, Number, at_best_level, layer, rescaled, shifted

WRITTEN = {("feedforward", 1), ("linked", 2)}  # kinds, with the size of their groups
TOOTH_DRAWS = {1: 60, 2: 400}  # by the number of groups in a tooth
START_DRAWS, STARTS_KEPT = 300, 20
WIDEST_START = 3  # groups


@dataclass(frozen=True)
class Periodic(Proof):
    """``start``, and from ``cut`` on a ``tooth`` after each ``shift``, scaled by ``ratio``."""

    RULE = "periodic"
    start: Concrete
    tooth: Concrete
    cut: F
    shift: F
    ratio: F = F(-1)


class Pattern(NamedTuple):
    """A layer counts ``first`` without teeth, and each tooth adds ``gain``."""

    kind: CountKind
    proof: Periodic
    first: int
    gain: int


def measured(function: PiecewiseLinear, kind: CountKind) -> int:
    """The pieces, those between the outermost sloped ones, or the changes of sign."""
    if kind == "crossings":
        return count_crossings(function)
    kept = [place for place, slope in enumerate(function.slopes) if slope or kind == "attains"]
    return kept[-1] - kept[0] + 1 if kept else 0


def _written(kind: str, neurons: list[Neuron], bias: Number, cut: int, shift: int) -> Periodic:
    """The layer whose last group of neurons is the first tooth."""
    group = 2 if kind == "linked" else 1
    start, tooth = (
        Concrete(Architecture(kind, (len(some),)), layer(kind, some, constant, group))
        for some, constant in ((neurons[:-group], bias), (neurons[-group:], 0))
    )
    return Periodic(start, tooth, F(cut), F(shift))


@cache
def written_patterns(kind: str) -> list[Pattern]:
    """The patterns of plain ReLU neurons, and of linked pairs."""
    if kind == "feedforward":
        laps: list[Neuron] = [(1, 1, 1), (1, -1, -2)]
        zigzag: list[Neuron] = [(-2, 0, 1), (1, 3, 1), (F(-3, 2), F(-3, 2), -1), (2, -2, -1)]
        return [
            Pattern("crossings", _written(kind, zigzag, F(-7, 2), 0, 1), 4, 1),
            Pattern("crossings", _written(kind, laps, F(-3, 2), 0, 1), 1, 1),
            Pattern("sloped", _written(kind, [(-1, -2, 1), *laps], 0, 0, 1), 3, 1),
            Pattern("attains", _written(kind, laps, 0, 0, 1), 2, 1),
            Pattern("sawtooth", _written(kind, laps, -1, 0, 1), 1, 1),
        ]
    laps = [(3, -3, F(1, 3)), (1, 1, 1), (4, -16, F(-1, 2)), (2, -6, -1)]
    zigzag = [(F(-9, 2), -27, F(-2, 9)), (F(-3, 2), 0, -1), (2, 4, F(1, 2)), (1, 3, 1)]
    zigzag += [(F(7, 2), F(-7, 4), F(-4, 7)), (2, 8, -1), (5, F(-125, 2), F(2, 5)), (2, -19, 1)]
    return [
        Pattern("crossings", _written(kind, zigzag, F(25, 4), 7, 9), 10, 3),
        Pattern("crossings", _written(kind, laps, F(-3, 2), 3, 3), 3, 3),
        Pattern("sloped", _written(kind, [(-2, -8, 2), (-1, -3, 1), *laps], 0, 3, 3), 7, 3),
        Pattern("attains", _written(kind, laps, 0, 3, 3), 4, 3),
        Pattern("sawtooth", _written(kind, laps, -1, 3, 3), 3, 3),
    ]


def _random_layers(architecture: Architecture) -> Iterator[Network]:
    """A neuron's maps are tangents of one parabola, so that each is the largest somewhere."""
    template, chance = architecture.network(), Random(0)

    def number() -> mpq:
        return mpq(chance.choice((-1, 1)) * chance.randint(1, 12), 4)

    while True:
        values = {free: number() for free in template.free_parameters()}
        centres: dict[str, mpq] = {}
        for node in template.nodes[:-1]:
            if isinstance(node.bias, Free) and isinstance(node.weights[0], Free):
                centre = centres.setdefault(node.bias.name.split("_")[1], number() / 2)
                slope = values[node.weights[0]]
                values[node.bias] = -slope * centre - slope**2 / 2
        yield assign(template, values)


def _zero_on_the_left(network: Network) -> Network:
    """The layer with its last output weight and its bias chosen to that end, if they can be."""
    *hidden, last = network.nodes

    def with_weight(weight: mpq) -> Network:
        return Network((*hidden, last._replace(weights=(*last.weights[:-1], weight))))

    without, with_one = (output_function(with_weight(mpq(each))).slopes[0] for each in (0, 1))
    if with_one != without:
        network = with_weight(without / (without - with_one))
    return rescaled(network, 1, -output_function(network).intercepts[0])


def _zero_of(function: PiecewiseLinear, piece: int) -> mpq:
    return -function.intercepts[piece] / function.slopes[piece]


def _can_go_on(function: PiecewiseLinear) -> bool:
    """Whether its last piece crosses zero, or is constant and is not zero."""
    if function.slopes[-1]:
        return bool(function.breakpoints) and _zero_of(function, -1) > function.breakpoints[-1]
    return bool(function.breakpoints) and function.intercepts[-1] != 0


def _levels(function: PiecewiseLinear) -> list[mpq]:
    """One level between each two heights of breakpoints, one below them and one above."""
    heights = sorted(set(map(function, function.breakpoints)))
    return [(a + b) / 2 for a, b in pairwise([heights[0] - 2, *heights, heights[-1] + 2])]


class _Tooth(NamedTuple):
    """A layer that is zero on the left. Added to a line it gives ``on_line``, and so ``gain``."""

    concrete: Concrete
    on_line: PiecewiseLinear
    gain: int


def _on_lines(tooth: PiecewiseLinear, *, sloped: bool) -> Iterator[PiecewiseLinear]:
    """The tooth added to such lines that it ends as it began, but for a shift and a factor."""
    tilts = [-(a + b) / 2 for a, b in pairwise(sorted(set(tooth.slopes)))] if sloped else [0]
    for tilted in (tooth + PiecewiseLinear.affine(tilt, 0) for tilt in tilts):
        for function in (tilted - level for level in _levels(tilted)):
            ends = function, function.compose(PiecewiseLinear.affine(-1, 0))
            if all(_can_go_on(end) and bool(end.slopes[-1]) == sloped for end in ends):
                yield function


@cache
def _tooth(group: Architecture, kind: CountKind, *, sloped: bool) -> _Tooth | None:
    """The tooth of one or two groups that gains the most for each neuron."""
    best, best_rate = None, F(0)
    for groups, draws in TOOTH_DRAWS.items():
        architecture = replace(group, widths=(groups * group.widths[0],))
        for drawn in islice(_random_layers(architecture), draws):
            if best_rate == graph_bound(group) - 1:
                return best
            network = _zero_on_the_left(drawn)
            function = output_function(network)
            if function.slopes[0] or len(function.breakpoints) <= best_rate * groups:
                continue
            for on_line in _on_lines(function, sloped=sloped):
                gain = count_crossings(on_line) - int(sloped)
                gain = gain if kind == "crossings" else len(function.breakpoints)
                if gain > best_rate * groups:
                    best = _Tooth(Concrete(architecture, network), on_line, gain)
                    best_rate = F(gain, groups)
    return best


def _starts(architecture: Architecture, kind: CountKind) -> Iterator[Network]:
    """Layers after which teeth can follow, with each level for their zero."""
    most, drawn = graph_bound(architecture), list[Network]()
    reached = 0
    for network in islice(_random_layers(architecture), START_DRAWS):
        count = measured(output_function(at_best_level(network)), kind)
        if count >= reached:
            drawn, reached = [*(drawn if count == reached else []), network], count
        if reached == most:
            break
    if reached < most:
        drawn = [*drawn[:STARTS_KEPT], found_block(architecture).network]
    for network in drawn + [shifted(each, architecture, 0, mirrored=True) for each in drawn]:
        function = output_function(network)
        for level in _levels(function) if function.breakpoints else ():
            if _can_go_on(function - level):
                yield rescaled(network, 1, -level)


def _joined(start: Concrete, tooth: _Tooth) -> Periodic:
    """The tooth moved and scaled, so that its line is the start's last."""
    before, on_line = output_function(start.network), tooth.on_line
    if before.slopes[-1]:
        cut, begin, end = _zero_of(before, -1), _zero_of(on_line, 0), _zero_of(on_line, -1)
        last, first, after = before.slopes[-1], on_line.slopes[0], on_line.slopes[-1]
    else:
        cut, begin, end = before.breakpoints[-1], on_line.breakpoints[0], on_line.breakpoints[-1]
        begin -= 1
        last, first, after = before.intercepts[-1], on_line.intercepts[0], on_line.intercepts[-1]
    architecture, network = tooth.concrete.architecture, tooth.concrete.network
    moved = rescaled(shifted(network, architecture, cut - begin), last / first)
    numbers = (F(str(number)) for number in (cut, end - begin, after / first))
    return Periodic(start, Concrete(architecture, moved), *numbers)


@cache
def found_patterns(group: Architecture, kind: CountKind) -> list[Pattern]:
    """Patterns for layers that are made of such groups, from a start of each small width."""
    has_skips = KINDS[group.kind].passes_on != "layer"
    of_teeth = replace(group, kind="feedforward") if has_skips else group
    size, patterns = group.widths[0], []
    for width in range(size, min(WIDEST_START * size, LARGEST_BLOCK) + 1, size):
        architecture = replace(group, widths=(width,))
        starts = {network: output_function(network) for network in _starts(architecture, kind)}
        sloped = any(function.slopes[-1] for function in starts.values())
        usable = [network for network, each in starts.items() if bool(each.slopes[-1]) == sloped]
        if usable and (tooth := _tooth(of_teeth, kind, sloped=sloped)):
            best = max(usable, key=lambda network: measured(starts[network], kind))
            proof = _joined(Concrete(architecture, best), tooth)
            patterns.append(Pattern(kind, proof, measured(starts[best], kind), tooth.gain))
            if (
                patterns[-1].first == graph_bound(architecture)
                and tooth.concrete.architecture == of_teeth
            ):
                break  # no wider start could do better
    return patterns
