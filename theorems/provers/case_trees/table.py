"""A case tree for two layers, as a table that a reader can follow."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from graphs.network import Network
from theorems.exhibits import Table
from theorems.provers.case_trees.cases import Case
from theorems.provers.case_trees.explore import Tree
from theorems.provers.case_trees.loops import Loops
from theorems.provers.case_trees.shape import Shape

MAX_WIDTH = 2
HEADER = (
    "Kinks of layer 1, from the left",
    "$p$",
    "Live",
    "$c$",
    "Pieces at most",
    "Why",
)


def _first_layers(shape: Shape, case: Case, tree: Tree) -> Iterator[tuple[Case, Tree]]:
    """Every case of the first stage, also those that the tree leaves to counting."""
    if case.last == shape.stages[0][-1]:
        yield case, tree
        return
    children = case.children(case.query(case.canonical(case.switch_gains()), -1))
    for child in sorted(children, key=lambda child: child.pattern, reverse=True):
        if not (below := case.below(child)).is_refuted:
            yield from _first_layers(shape, below, tree.get("cases", {}).get(child.pattern, {}))


def _kinks(shape: Shape, case: Case) -> str:
    return ", then ".join(
        f"neuron {place} turns {'on' if after >> relu & 1 else 'off'}"
        for before, after in pairwise(case.cells)
        for place, relu in enumerate(shape.stages[0], 1)
        if (before ^ after) >> relu & 1
    ).capitalize()


def case_table(network: Network, proof: Any) -> Table | None:
    """The cases of the first layer, if crossings alone bound the second in each of them."""
    shape = Shape(network)
    if proof["rule"] != "case-tree" or "suffixes" in proof or len(shape.stages) != 2:
        return None
    if len(shape.stages[0]) > MAX_WIDTH:
        return None
    forms, rows = shape.forms_up_to(shape.stages[1][-1]), []
    for case, tree in _first_layers(shape, Case.root(shape, Loops(False)), proof["tree"]):
        if tree.keys() - {"crossings", "points"}:
            return None
        live = case.stretches()
        crossings = tree.get("crossings", sum(live))
        why = (
            f"To change sign more than {crossings} times, a neuron would have to rise and fall "
            "in an order that no signs of its weights allow."
            if "crossings" in tree
            else "A neuron changes sign once at most on each piece, and never on a constant one."
        )
        total = rf"${len(live)} + {forms} \cdot {crossings} = {len(live) + forms * crossings}$"
        rows.append((_kinks(shape, case), *map(str, (len(live), sum(live), crossings)), total, why))
    caption = (
        "The cases of the first layer, up to symmetry. Generic parameters reach the most pieces, "
        "so kinks do not coincide. The first layer makes $p$ pieces, and the live ones are those "
        "on which it is not constant. A sum in the second layer changes sign at most $c$ times, "
        "and each change adds one piece at most."
    )
    return Table(caption, HEADER, rows)
