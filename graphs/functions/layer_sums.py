"""The pre-activations of one layer, as functions of one variable."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from math import lcm
from operator import itemgetter, mul

from gmpy2 import mpq

from graphs.functions.pwl import PiecewiseLinear, from_kinks, weighted_sum
from graphs.network import Node
from graphs.rationals import ONE, ZERO, Interval

_WIDE = 6  # from this many sources and neurons, a layer is summed as a whole


def layer_sums(
    layer: Mapping[int, Node], live: Mapping[int, PiecewiseLinear], domain: Interval
) -> Iterator[PiecewiseLinear]:
    """The affine part of each node, by position.

    The caller puts each node's function into ``live`` before it asks for the next.
    """
    edges = [source for node in layer.values() for source in node.sources if source not in layer]
    earlier = sorted(set(edges))
    if min(len(earlier), len(layer)) < _WIDE or len(earlier) * len(layer) > 8 * len(edges):
        for node in layer.values():
            if node.sources:
                yield weighted_sum([live[s] for s in node.sources], node.weights, node.bias)
            else:
                yield PiecewiseLinear.affine(0, node.bias, domain)
        return
    weights = [dict(zip(node.sources, node.weights, strict=True)) for node in layer.values()]
    rows = [[row.get(source, ZERO) for source in earlier] for row in weights]
    sums = _weighted_sums([live[source] for source in earlier], rows)
    for node, row, total in zip(layer.values(), weights, sums, strict=True):
        links = [source for source in node.sources if source in layer]
        functions = [total, *(live[source] for source in links)]
        yield weighted_sum(functions, [ONE, *(row[source] for source in links)], node.bias)


def _weighted_sums(
    functions: Sequence[PiecewiseLinear], rows: Sequence[Sequence[mpq]]
) -> Iterator[PiecewiseLinear]:
    """Many sums of the same functions. Kinks are merged once, and the inner loop is on integers."""
    kinks = [
        (point, source, after - before)
        for source, function in enumerate(functions)
        for point, (before, after) in zip(
            function.breakpoints, pairwise(function.slopes), strict=True
        )
    ]
    kinks.sort(key=itemgetter(0))
    columns = []
    for point, group in groupby(kinks, itemgetter(0)):
        _, sources, jumps = zip(*group, strict=True)
        # The extra index makes itemgetter return a tuple even for one source; map() ignores it.
        columns.append((point, itemgetter(*sources, 0), *_over_one_denominator(jumps)))
    del kinks
    slopes = [function.slopes[0] for function in functions]
    intercepts = [function.intercepts[0] for function in functions]
    for weights in rows:
        whole, scale = _over_one_denominator(weights)
        summed = (
            (point, mpq(sum(map(mul, pick(whole), jumps)), scale * denominator))
            for point, pick, jumps, denominator in columns
        )
        slope, intercept = sum(map(mul, weights, slopes)), sum(map(mul, weights, intercepts))
        yield from_kinks(slope, intercept, summed, functions[0].domain)


def _over_one_denominator(numbers: Sequence[mpq]) -> tuple[list[int], int]:
    common = lcm(*(number.denominator for number in numbers))
    return [int(number * common) for number in numbers], common
