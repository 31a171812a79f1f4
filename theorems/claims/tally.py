"""Claims that count the breakpoints and zeros of any piecewise-linear functions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from graphs.formats.nodelink import to_node_link
from graphs.network import Network
from theorems.claim import Evidence, Json, Lemmas
from theorems.claims.analysis import Argued


@dataclass(frozen=True)
class Tally(Argued):
    """``holds`` for all continuous piecewise-linear functions on the line.

    Each of the ``functions`` is unknown (name,), a mix (name, formula) or (name, outer, inner). A
    function f has ``f_breaks`` breakpoints and is zero on ``f_flat`` pieces. Each of the ``counts``
    is the number of points with a property of the values ``f`` and slopes ``f_left``, ``f_right``.
    ``pointwise`` are combinations of counts to which no point adds a negative amount. ``doubtful``
    are networks for the unknown functions, at which the claim may fail.
    """

    functions: Sequence[Sequence[str]]
    holds: str
    _: KW_ONLY
    counts: Mapping[str, str] = field(default_factory=dict)
    where: str = "True"
    reals: Sequence[str] = ()
    pointwise: Sequence[Mapping[str, int]] = ()
    doubtful: Mapping[str, Network] = field(default_factory=dict)

    def statement(self) -> Json:
        return {
            "kind": "tally",
            "functions": [list(function) for function in self.functions],
            "counts": dict(self.counts),
            "holds": self.holds,
            "where": self.where,
            "reals": list(self.reals),
        }

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        if self.doubtful:
            networks = {name: to_node_link(network) for name, network in self.doubtful.items()}
            yield self.offer({"rule": "tally-example", "networks": networks}, against=True)
        yield self.offer({"rule": "tally", "pointwise": [dict(each) for each in self.pointwise]})


def bends(*functions: str) -> str:
    """The condition that one of the functions has a breakpoint here."""
    return f"({' or '.join(f'{f}_left != {f}_right' for f in functions)})"


def lone_zero(f: str) -> str:
    """The condition that the function is zero here, and nowhere else nearby."""
    return f"({f} == 0 and {f}_left != 0 and {f}_right != 0)"


def equal(one: str, other: str) -> list[dict[str, int]]:
    """The two combinations which say that two counts are equal."""
    return [{one: 1, other: -1}, {one: -1, other: 1}]
