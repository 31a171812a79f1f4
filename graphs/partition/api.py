"""Regions of a networkx graph."""

import os
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from graphs.assign import select_output
from graphs.convert import Graph, exact_point, from_graph, without_tensors
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.places import names_a_property, read_box
from graphs.network import Network
from graphs.operations import exact_interval
from graphs.partition.atlas import Atlas
from graphs.partition.budget import Budget, StoppedError
from graphs.partition.classes import BoundaryPiece, Decisions
from graphs.partition.counting import RegionCount, count
from graphs.partition.domain import Domain
from graphs.partition.lipschitz import LipschitzConstant, lipschitz, norm_name
from graphs.partition.program import Program
from graphs.partition.ranges import OutputRange, output_ranges
from graphs.partition.region import Region, list_regions
from graphs.partition.storing import write_regions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Box: TypeAlias = Sequence[Any] | os.PathLike[str]
Points: TypeAlias = Sequence[Sequence[Any]]


def regions(
    graph: Graph, box: Box | None = None, *, through: Points | None = None, jobs: int | None = None
) -> list[Region]:
    """The activation regions of a network, each with its exact polytope, vertices and map.

    ``box`` is one pair ``(low, high)`` for all inputs, or a pair for each. None stands for an
    infinite end, or for the whole space. With ``through=(P, Q, R)`` the coordinates are the
    ``(s, t)`` of the plane ``P + s (Q - P) + t (R - P)``, and ``box`` bounds those.
    """
    return list_regions(_atlas(from_graph(graph), box, through, Budget(), jobs))


def count_regions(
    graph: Graph,
    box: Box | None = None,
    *,
    through: Points | None = None,
    activation_only: bool = False,
    max_regions: int | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
) -> RegionCount:
    """Count activation and linear regions exactly, on a domain given as for `regions`.

    Past ``max_regions`` or ``timeout`` seconds, the result holds lower bounds and is not ``exact``.
    """
    budget, network = Budget(max_regions, timeout), from_graph(graph)
    domain = _domain(network, box, through)
    return count(Program(network), domain, budget, activation_only=activation_only, jobs=jobs)


def output_range(
    graph: Graph,
    box: Box | None = None,
    *,
    through: Points | None = None,
    timeout: float | None = None,
) -> list[OutputRange]:
    """The exact range of each output, on a domain given as for `regions`."""
    with _within(timeout) as budget:
        return output_ranges(_atlas(from_graph(graph), box, through, budget))


def lipschitz_constant(
    graph: Graph,
    box: Box | None = None,
    *,
    through: Points | None = None,
    norm: float | str = 2,
    output: int | None = None,
    timeout: float | None = None,
) -> LipschitzConstant:
    """The least L with ``|f(x) - f(y)| <= L |x - y|`` on a domain given as for `regions`.

    The norm, on both sides, is 1, 2 or inf. f is the vector of all outputs, or ``output`` alone.
    """
    name, network = norm_name(norm), from_graph(graph)
    network = network if output is None else select_output(network, output)
    with _within(timeout) as budget:
        return lipschitz(_atlas(network, box, through, budget), name)


def decision_boundary(
    graph: Graph,
    box: Box | None = None,
    *,
    through: Points | None = None,
    timeout: float | None = None,
) -> list[BoundaryPiece]:
    """The flat pieces of a classifier's decision boundary, on a domain given as for `regions`.

    The class is the first of the largest outputs. With one output it is 1 where that is positive.
    """
    network = from_graph(graph)
    with _within(timeout) as budget:
        return Decisions(network, _domain(network, box, through), budget).boundary()


def draw_regions(
    graph: Graph,
    box: Box | None = None,
    *,
    through: Points | None = None,
    classes: bool | Sequence[str] = False,
    title: str = "",
    timeout: float | None = None,
) -> "Figure":
    """A picture of a domain of dimension 2, with a colour for each linear region.

    With ``classes``, which may be their names, each class has a colour and the boundary is drawn.
    """
    from graphs.partition.picture import class_figure, partition_figure, require_plane

    network = from_graph(graph)
    domain = _domain(network, box, through)
    require_plane(domain)
    with _within(timeout) as budget:
        if classes is False:
            return partition_figure(Program(network), domain, budget, title, joined=True)
        return class_figure(network, domain, budget, title, None if classes is True else classes)


def save_regions(
    graph: Graph,
    path: PathLike,
    box: Box | None = None,
    *,
    through: Points | None = None,
    timeout: float | None = None,
) -> None:
    """Write the regions of a domain, given as for `regions`, to a JSON file."""
    with _within(timeout) as budget:
        write_regions(_atlas(from_graph(graph), box, through, budget), path)


@contextmanager
def _within(timeout: float | None) -> Iterator[Budget]:
    try:
        yield Budget(timeout=timeout)
    except StoppedError:
        raise TimeoutError(f"not finished within {timeout} seconds") from None


def _atlas(
    network: Network,
    box: Box | None,
    through: Points | None,
    budget: Budget,
    jobs: int | None = None,
) -> Atlas:
    return Atlas(Program(network), _domain(network, box, through), budget, jobs)


def _domain(network: Network, box: Box | None, through: Points | None) -> Domain:
    inputs, intervals = len(network.indices("input")), None
    if isinstance(box, str | os.PathLike):
        if through is not None and names_a_property(box):
            raise InputError("a .vnnlib file bounds the inputs, not the s and t of a plane")
        intervals = read_box(box, inputs)
    elif box is not None:
        ends = without_tensors(box)
        is_one_pair = all(isinstance(end, str) or not isinstance(end, Sized) for end in ends)
        intervals = [exact_interval(ends)] if is_one_pair else list(map(exact_interval, ends))
    if through is None:
        return Domain.box(inputs, intervals)
    return Domain.plane(inputs, list(map(exact_point, through)), intervals)
