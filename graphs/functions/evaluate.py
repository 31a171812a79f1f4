"""What a concrete network computes: at a point, on the real line, or along a segment."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import mul

from gmpy2 import mpq

from graphs.assign import require_concrete, select_output, without_unused
from graphs.errors import InputError
from graphs.functions.layer_sums import layer_sums
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.limits import MAX_PIECES, check_limit
from graphs.network import Network, Node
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
    return propagate(select_output(network, None), _line(network, on))[0]


def restricted_functions(
    network: Network,
    on: "Interval | None",
    start: Sequence[object] | None,
    end: Sequence[object] | None,
    output: int | None,
) -> list[PiecewiseLinear]:
    """All outputs or one, on the line, an interval or a segment, whichever the user gave."""
    network = network if output is None else select_output(network, output)
    if start is None and end is None:
        return propagate(network, _line(network, on or LINE))
    if start is None or end is None:
        raise InputError("a segment needs both of its ends")
    if on is not None:
        raise InputError("give an interval or a segment, not both")
    return propagate(network, _segment(network, start, end))


def joint_breakpoints(functions: Sequence[PiecewiseLinear]) -> Sequence[mpq]:
    """The points where any of the functions changes its slope, in order."""
    if len(functions) == 1:
        return functions[0].breakpoints
    return sorted({point for function in functions for point in function.breakpoints})


def _line(network: Network, on: Interval) -> list[PiecewiseLinear]:
    if (count := len(network.indices("input"))) != 1:
        raise InputError(
            f"the network has {count} inputs: cut a segment through it with --from and --to "
            "(in Python, start= and end=), or count its regions"
        )
    return [PiecewiseLinear.affine(1, 0, on)]


def _segment(
    network: Network, start: Sequence[object], end: Sequence[object]
) -> list[PiecewiseLinear]:
    first, last = _point(network, start), _point(network, end)
    if first == last:
        raise InputError("the two ends of the segment are the same point")
    return [PiecewiseLinear.affine(b - a, a, (0, 1)) for a, b in zip(first, last, strict=True)]


def propagate(
    network: Network, inputs: Sequence[PiecewiseLinear], poll: Callable[[], None] = lambda: None
) -> list[PiecewiseLinear]:
    """The function at each output, when the inputs are these functions on one common domain.

    ``poll`` is called before each node, and may raise to stop the work.
    """
    require_concrete(network)
    computed = node_functions(without_unused(network), inputs, poll)
    return [function for node, function in computed if node.kind == "output"]


def node_functions(
    network: Network, inputs: Sequence[PiecewiseLinear], poll: Callable[[], None]
) -> Iterator[tuple[Node, PiecewiseLinear]]:
    """Each node but the inputs, with its function. Only those that are still needed are held."""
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
            yield node, live[index]
            held += _room(live[index])
            held -= sum(_room(live.pop(s)) for s in node.sources if last_use[s] == index)
            check_limit(held, MAX_PIECES, "pieces to hold at once (try a shorter interval)")


def _room(function: PiecewiseLinear) -> int:
    """The memory that a function takes, in pieces with short numbers, judged from a sample."""
    step = function.pieces // 4 + 1
    sample = (*function.slopes[::step], *function.intercepts[::step], *function.breakpoints[::step])
    return function.pieces * max(map(room, sample))


def _point(network: Network, point: Sequence[object]) -> list[mpq]:
    if len(point) != (count := len(network.indices("input"))):
        raise InputError(f"a point needs one coordinate for each input: {count}, not {len(point)}")
    return [rational(coordinate) for coordinate in point]
