"""Exact counts of the regions of a concrete network, and a rational point in each."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from graphs.network import Network
from graphs.partition.budget import Budget
from graphs.partition.counting import count as count_partition
from graphs.partition.domain import Domain
from graphs.partition.program import Program
from graphs.partition.region import Region, list_regions
from graphs.rationals import ZERO
from theorems.provers.forms import sources_of

Point = tuple[Fraction, ...]


class Witness(NamedTuple):
    """A concrete network, and its exact number of activation regions or of linear regions."""

    network: Network
    regions: int


def recounted(network: Network, linear: bool) -> Witness:
    """The network with its exact count."""
    found = count_partition(
        Program(network), _domain(network), Budget(), activation_only=not linear, jobs=1
    )
    return Witness(network, found.linear_regions or found.activation_regions)


def regions_of(network: Network) -> list[Region]:
    """The activation regions of a concrete network."""
    return list_regions(Program(network), _domain(network), 1)


def short_point(region: Region) -> Point:
    """A point strictly inside a region, with few digits."""
    for digits in count():
        point = tuple(round(coordinate, digits) for coordinate in region.point)
        if all(_keeps_its_side(row, region.point, point) for row in region.polytope):
            return point
    raise AssertionError


def _keeps_its_side(row: Sequence[Fraction], inside: Point, point: Point) -> bool:
    """The rows that are zero at the inner point are the sides that hold an unread input at 0."""

    def height(at: Point) -> Fraction:
        return sum((a * x for a, x in zip(row, at, strict=False) if a), row[-1])

    return height(point) > 0 or height(inside) == 0


def _domain(network: Network) -> Domain:
    """The whole space, but that inputs which nothing reads are held at zero."""
    read = {source for node in network.nodes for source in sources_of(node)}
    inputs = network.indices("input")
    sides = [(None, None) if index in read else (ZERO, ZERO) for index in inputs]
    return Domain.box(len(inputs), sides)
