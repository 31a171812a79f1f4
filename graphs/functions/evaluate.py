"""What a concrete network computes: at a point, on the real line, or along a segment."""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import mul

from gmpy2 import mpq

from graphs.assign import require_concrete, select_output, without_unused
from graphs.errors import InputError
from graphs.functions.layer_sums import layer_sums
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.limits import MAX_PIECES, check_limit
from graphs.network import Network
from graphs.rationals import ZERO, Interval, check_bits, rational, room


def evaluate(network: Network, point: Sequence[object]) -> list[mpq]:
    """The value of each output at ``point``."""
    require_concrete(network)
    coordinates = iter(_point(network, point))
    values: list[mpq] = []
    for node in network.nodes:
        if node.kind == "input":
            values.append(next(coordinates))
        else:
            total = sum(map(mul, node.weights, map(values.__getitem__, node.sources)), node.bias)
            check_bits(total)
            values.append(max(total, ZERO) if node.kind == "relu" else total)
    return [values[index] for index in network.indices("output")]


def output_function(network: Network, on: Interval = LINE) -> PiecewiseLinear:
    """The function of a network with one input and one output, on an interval or everywhere."""
    if (count := len(network.indices("input"))) != 1:
        raise InputError(
            f"the network has {count} inputs: cut a segment through it with --from and --to "
            "(in Python, start= and end=), or count its regions"
        )
    return propagate(select_output(network, None), [PiecewiseLinear.affine(1, 0, on)])[0]


def segment_function(
    network: Network, start: Sequence[object], end: Sequence[object]
) -> PiecewiseLinear:
    """The one output at ``start + t * (end - start)``, as a function of t in [0, 1]."""
    first, last = _point(network, start), _point(network, end)
    if first == last:
        raise InputError("the two ends of the segment are the same point")
    inputs = [PiecewiseLinear.affine(b - a, a, (0, 1)) for a, b in zip(first, last, strict=True)]
    return propagate(select_output(network, None), inputs)[0]


def restricted_function(
    network: Network,
    on: "Interval | None",
    start: Sequence[object] | None,
    end: Sequence[object] | None,
    output: int | None,
) -> PiecewiseLinear:
    """One output on the line, on an interval or along a segment, whichever the user gave."""
    network = select_output(network, output)
    if start is None and end is None:
        return output_function(network, on or LINE)
    if start is None or end is None:
        raise InputError("a segment needs both of its ends")
    if on is not None:
        raise InputError("give an interval or a segment, not both")
    return segment_function(network, start, end)


def propagate(
    network: Network, inputs: Sequence[PiecewiseLinear], poll: Callable[[], None] = lambda: None
) -> list[PiecewiseLinear]:
    """The function at each output, when the inputs are these functions on one common domain.

    ``poll`` is called before each node, and may raise to stop the work.
    """
    require_concrete(network)
    network = without_unused(network)
    last_use = {
        source: index for index, node in enumerate(network.nodes) for source in node.sources
    }
    live = dict(zip(network.indices("input"), inputs, strict=True))
    held = sum(map(_room, inputs))
    computed = (entry for entry in enumerate(network.nodes) if entry[1].kind != "input")
    for _, entries in groupby(computed, lambda entry: entry[1].layer):
        layer = dict(entries)
        sums = layer_sums(layer, live, inputs[0].domain)
        for index, node in layer.items():
            poll()
            live[index] = next(sums).relu() if node.kind == "relu" else next(sums)
            held += _room(live[index])
            held -= sum(_room(live.pop(s)) for s in node.sources if last_use[s] == index)
            check_limit(held, MAX_PIECES, "pieces to hold at once (try a shorter interval)")
    return [live[index] for index in network.indices("output")]


def _room(function: PiecewiseLinear) -> int:
    """The memory that a function takes, in pieces with short numbers, judged from a sample."""
    step = function.pieces // 4 + 1
    sample = (*function.slopes[::step], *function.intercepts[::step], *function.breakpoints[::step])
    return function.pieces * max(map(room, sample))


def _point(network: Network, point: Sequence[object]) -> list[mpq]:
    if len(point) != (count := len(network.indices("input"))):
        raise InputError(f"a point needs one coordinate for each input: {count}, not {len(point)}")
    return [rational(coordinate) for coordinate in point]
