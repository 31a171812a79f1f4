"""The two questions that users ask, with networkx graphs in and out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from graphs.architecture import positive
from graphs.disk import PathLike
from theorems.maxima.asking import read_problem, settle
from theorems.maxima.driver import Interval, Settings, Verify
from theorems.maxima.problem import Json, Problem, certificate

if TYPE_CHECKING:
    from graphs.convert import Graph

Result = Literal["found", "impossible", "unknown"]


class Search(NamedTuple):
    """``network`` is set when found. ``certificate`` supports either answer."""

    result: Result
    network: Graph | None
    certificate: Json | None


class Maximum(NamedTuple):
    """``network`` has ``lower`` pieces and none has more than ``upper``: a certificate for each.

    If no network is known to meet a side condition, ``lower`` is 0 and it has neither. With
    several inputs, a construction that is too large to count has a certificate and no network.
    """

    lower: int
    upper: int
    network: Graph | None
    certificates: tuple[Json | None, Json]


def search(
    architecture: Graph | PathLike,
    pieces: int,
    *,
    given: object = None,
    on: object = None,
    count: str | None = None,
    timeout: float = 60,
    jobs: int | None = None,
    seed: int = 0,
    scheduler: str | None = None,
    verify: Verify | None = None,
) -> Search:
    """Find parameters that give at least so many pieces, or prove that there are none.

    The architecture is a string, a file, or a graph with free parameters. ``jobs`` defaults to all
    cores, and ``scheduler`` is the address of a Dask scheduler. Pass ``checks.verifier.verify`` as
    ``verify`` to have the witness and the proof checked before they are reported.

    Only networks that meet ``given`` count: text, a sympy relation, or a list of them. What a
    graph's symbols are declared to be joins it. With ``on=(low, high)`` only that interval counts.
    With several inputs, activation regions are counted, or linear regions if ``count="linear"``.

    >>> search("feedforward:2,2", 7).result, search("feedforward:2,2", 8).result
    ('found', 'impossible')
    """
    from graphs.convert import to_graph

    problem, pieces = (
        read_problem(architecture, given, on, count),
        positive(pieces, "the number of pieces"),
    )
    interval = settle(problem, pieces, Settings(timeout, jobs, seed, scheduler, verify=verify))
    result = result_of(interval, pieces)
    theorems = evidence(problem, interval, pieces)
    network = to_graph(interval.witness) if result == "found" and interval.witness else None
    return Search(result, network, certificate(theorems[0]) if theorems else None)


def maximum(
    architecture: Graph | PathLike,
    *,
    given: object = None,
    on: object = None,
    count: str | None = None,
    timeout: float = 60,
    jobs: int | None = None,
    seed: int = 0,
    scheduler: str | None = None,
    verify: Verify | None = None,
) -> Maximum:
    """The largest number of pieces, or an interval that holds it. Arguments are as for `search`.

    >>> maximum("linked:2,2")[:2]
    (12, 12)
    >>> maximum("feedforward:2,2", given="weights >= 0")[:2]
    (4, 4)
    """
    from graphs.convert import to_graph

    problem = read_problem(architecture, given, on, count)
    interval = settle(problem, None, Settings(timeout, jobs, seed, scheduler, verify=verify))
    if interval.lower == 0:
        return Maximum(0, interval.upper, None, (None, certificate(interval.bound)))
    below, above = map(certificate, evidence(problem, interval, None))
    network = to_graph(interval.witness) if interval.witness else None
    return Maximum(interval.lower, interval.upper, network, (below, above))


def result_of(interval: Interval, pieces: int) -> Result:
    if interval.lower >= pieces:
        return "found"
    return "impossible" if interval.upper < pieces else "unknown"


def evidence(problem: Problem, interval: Interval, target: int | None) -> list[Json]:
    """The theorems that answer the question about a target or, with None, about the maximum."""
    attains = [interval.lower_theorem(problem)] if interval.lower else []
    if target is None:
        return [*attains, interval.bound]
    return {"found": attains, "impossible": [interval.bound], "unknown": []}[
        result_of(interval, target)
    ]
