"""Exact counts of the regions of a concrete network, and the points that prove them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, count
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.network import Network
from graphs.partition.atlas import Atlas
from graphs.partition.budget import Budget
from graphs.partition.counting import count as count_partition
from graphs.partition.domain import Domain
from graphs.partition.program import Program
from graphs.partition.region import Region, Row, list_regions
from graphs.partition.simplex import find_point
from theorems.provers.forms import sources_of
from theorems.provers.regions.plan import useful_dimension
from theorems.provers.regions.proofs import AtPoints, Partition, Point

EFFORT_A_SECOND = 15_000  # regions times edges times dimensions, checked in a tenth of a second
SHORTEST, LONGEST = 20, 600  # seconds, between which the time limit bounds a witness's size


class Witness(NamedTuple):
    """A concrete network, and its exact number of activation regions or of linear regions."""

    network: Network
    regions: int


def most_provable(network: Network, seconds: float) -> int:
    """The most regions at which such a network is checked in a small part of this time."""
    edges = sum(len(node.sources) for node in network.nodes)
    a_region = (edges + 100) * (useful_dimension(network) + 1)
    return max(2, int(EFFORT_A_SECOND * min(max(seconds, SHORTEST), LONGEST) / a_region))


def recounted(network: Network, linear: bool) -> Witness:
    """The network with its exact count."""
    found = count_partition(*_on_read_inputs(network), Budget(), activation_only=not linear, jobs=1)
    return Witness(network, found.linear_regions or found.activation_regions)


def regions_of(network: Network) -> list[Region]:
    """The activation regions of a concrete network, in the inputs that it reads."""
    return list_regions(Atlas(*_on_read_inputs(network), Budget(), 1))


@lru_cache(maxsize=4)
def at_least(network: Network, linear: bool, wanted: int) -> AtPoints:
    """The proof that a network has so many regions. It is by points alone where those suffice."""
    regions = regions_of(network)
    chosen = list({each.affine_map: each for each in regions}.values()) if linear else regions
    if len(chosen) < wanted:
        return exactly(network, linear)
    return AtPoints(network, _padded(network, map(short_point, chosen[: max(wanted, 1)])))


def exactly(network: Network, linear: bool) -> Partition:
    """The proof of a network's exact count."""
    regions = regions_of(network)
    found = _seams(regions) if linear else ()
    seams = [(a, b, _padded(network, [point])[0]) for a, b, point in found]
    return Partition(network, _padded(network, map(short_point, regions)), seams)


def _seams(regions: list[Region]) -> Iterator[tuple[int, int, Point]]:
    """Each two parts of one linear region that share a facet, and a point inside that facet."""
    parts = defaultdict(list)
    for place, region in enumerate(regions):
        parts[region.linear_region].append(place)
    for a, b in (pair for places in parts.values() for pair in combinations(places, 2)):
        ours, theirs = set(regions[a].polytope), set(regions[b].polytope)
        opposed = [wall for wall in ours if _turned(wall) in theirs]
        if len(opposed) == 1:
            others = (ours | theirs) - {opposed[0], _turned(opposed[0])}
            if point := _point_on(opposed[0], sorted(others)):
                yield a, b, point


def _turned(wall: Row) -> Row:
    return tuple(-entry for entry in wall)


def _point_on(hyperplane: Row, walls: Sequence[Row]) -> Point | None:
    """A point of the hyperplane at which all walls are positive. One axis is solved for."""
    plane, *rows = (np.array(list(map(mpq, row)), dtype=object) for row in (hyperplane, *walls))
    axis = int(np.flatnonzero(plane)[0])
    forms = [row - row[axis] / plane[axis] * plane for row in rows]
    if any(form[-1] <= 0 for form in forms if not form[:-1].any()):
        return None
    sloped = [form for form in forms if form[:-1].any()]
    found = find_point(sloped, Domain.box(len(plane) - 1, None).bounds, Budget())
    if found is None:
        return None
    point = [Fraction(int(x.numerator), int(x.denominator)) for x in found]
    point[axis] -= _height(hyperplane, point) / hyperplane[axis]
    return tuple(point)


def short_point(region: Region) -> Point:
    """A point strictly inside a region, with few digits."""
    walls = region.polytope
    points = (tuple(round(x, digits) for x in region.point) for digits in count())
    return next(point for point in points if all(_height(wall, point) > 0 for wall in walls))


def _height(row: Row, point: Sequence[Fraction]) -> Fraction:
    return sum((a * x for a, x in zip(row, point, strict=False) if a), row[-1])


def _read_inputs(network: Network) -> list[int]:
    """The inputs that some node reads, or else the first. The others would only slow the count."""
    read = {source for node in network.nodes for source in sources_of(node)}
    inputs = network.indices("input")
    return [index for index in inputs if index in read] or inputs[:1]


def _on_read_inputs(network: Network) -> tuple[Program, Domain]:
    """The network without its other inputs, on the whole space of these."""
    inputs = _read_inputs(network)
    kept = sorted({*inputs, *(i for i, node in enumerate(network.nodes) if node.kind != "input")})
    place, nodes = {old: new for new, old in enumerate(kept)}, []
    for node in (network.nodes[index] for index in kept):
        edges = {place[s]: w for s, w in zip(node.sources, node.weights, strict=True) if s in place}
        nodes.append(node._replace(sources=tuple(edges), weights=tuple(edges.values())))
    return Program(Network(tuple(nodes))), Domain.box(len(inputs))


def _padded(network: Network, points: Iterable[Point]) -> list[Point]:
    """Points on the inputs that are read, with zero for the others."""
    read, inputs = _read_inputs(network), network.indices("input")
    named = (dict(zip(read, point, strict=True)) for point in points)
    return [tuple(each.get(index, Fraction(0)) for index in inputs) for each in named]
