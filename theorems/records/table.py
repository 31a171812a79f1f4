"""The records: each interval is read from the statements of its certificates."""

from pathlib import Path
from typing import NamedTuple

from graphs.architecture import KINDS, Architecture
from theorems.maxima.problem import Json, Problem, pieces_of
from theorems.maxima.regional import Regional
from theorems.maxima.shortcuts import best_shortcut
from theorems.records.store import FOLDER, stored


class Record(NamedTuple):
    """The two theorems about an architecture. Neither has been checked in this run."""

    architecture: Architecture
    attains: Json
    at_most: Json

    @property
    def lower(self) -> int:
        return pieces_of(self.attains)

    @property
    def upper(self) -> int:
        return pieces_of(self.at_most)


def load_records(folder: Path = FOLDER) -> dict[Architecture, Record]:
    """A record for each stored witness, small architectures first.

    A bound that follows from the graph or from a product of stored bounds has no file of its own.
    """
    witnesses, bounds = stored("attains", folder), stored("at-most", folder)
    return {
        each: Record(each, witnesses[each], _bound(each, bounds))
        for each in sorted(witnesses, key=_order)
    }


def _bound(each: Architecture, bounds: dict[Architecture, Json]) -> Json:
    if each.inputs == 1:
        return best_shortcut(Problem.named(each), bounds)
    return bounds.get(each) or Regional(each.network(), each).by_ranks()


def _order(each: Architecture) -> tuple[object, ...]:
    kind = list(KINDS).index(each.kind)
    return each.inputs, kind, max(each.chains) > 2, sum(each.widths), each.widths, each.chains
