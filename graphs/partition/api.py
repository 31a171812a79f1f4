"""Regions of a networkx graph."""

import os
from collections.abc import Sequence, Sized
from typing import Any, TypeAlias

from graphs.convert import Graph, exact_point, from_graph, without_tensors
from graphs.errors import InputError
from graphs.formats.places import names_a_property, read_box
from graphs.operations import exact_interval
from graphs.partition.budget import Budget
from graphs.partition.counting import RegionCount, count
from graphs.partition.domain import Domain
from graphs.partition.program import Program
from graphs.partition.region import Region, list_regions

Box: TypeAlias = Sequence[Any] | os.PathLike[str]
Points: TypeAlias = Sequence[Sequence[Any]]


def regions(
    graph: Graph, box: Box | None = None, *, through: Points | None = None, jobs: int | None = None
) -> list[Region]:
    """The activation regions of a network, each with its exact polytope and affine map.

    ``box`` is one pair ``(low, high)`` for all inputs, or a pair for each. None stands for an
    infinite end, or for the whole space. With ``through=(P, Q, R)`` the coordinates are the
    ``(s, t)`` of the plane ``P + s (Q - P) + t (R - P)``, and ``box`` bounds those.
    """
    program = Program(from_graph(graph))
    return list_regions(program, _domain(program.inputs, box, through), jobs)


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
    budget = Budget(max_regions, timeout)
    program = Program(from_graph(graph))
    domain = _domain(program.inputs, box, through)
    return count(program, domain, budget, activation_only=activation_only, jobs=jobs)


def _domain(inputs: int, box: Box | None, through: Points | None) -> Domain:
    intervals = None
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
