"""Replaying a printed construction, and saying where it falls short."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gmpy2 import mpq

from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear, weighted_sum
from graphs.network import Network
from theorems.claim import Evidence
from theorems.exhibits import Exhibit, Plot, Table
from theorems.language.proofs import Recount
from theorems.language.statements import Builds, Denial, Statement
from theorems.language.values import values_text
from theorems.provers.counting.ranges import Member

MOST_DRAWN_PIECES, CLEAREST_PIECES = 400, 24
MOST_LISTED_CHANGES = 16


def _new_breakpoints(network: Network) -> Iterator[tuple[int, str, list[mpq]]]:
    """For each ReLU: its layer, its name, and the points where it switches."""
    functions: list[PiecewiseLinear] = []
    for node in network.nodes:
        sources = [functions[source] for source in node.sources]
        if sources:
            before = weighted_sum(sources, node.weights, node.bias)
        else:
            before = PiecewiseLinear.affine(1 if node.kind == "input" else 0, node.bias)
        functions.append(before.relu() if node.kind == "relu" else before)
        if node.kind == "relu":
            points = set(functions[-1].breakpoints) - set(before.breakpoints)
            yield node.layer, str(node.id), sorted(points)


def _first_few(points: list[mpq]) -> str:
    listed = [f"${point}$" for point in points[:6]]
    return ", ".join([*listed, r"$\ldots$"] if points[6:] else listed)


def diagnosis(network: Network) -> tuple[str, Table]:
    """Which neurons add nothing or bend at one point, and what each layer adds."""
    neurons = list(_new_breakpoints(network))
    owners: defaultdict[mpq, list[str]] = defaultdict(list)
    for _, name, points in neurons:
        for point in points:
            owners[point].append(name)
    remarks = [
        f"{' and '.join(names)} bend at the same $x = {x}$"
        for x, names in owners.items()
        if names[1:]
    ][:2]
    if idle := [name for _, name, points in neurons if not points]:
        remarks.append(f"{', '.join(idle[:4])} {'add' if idle[1:] else 'adds'} no breakpoint")
    for layer, group in groupby(neurons, lambda neuron: neuron[0]):
        added = " + ".join(str(len(points)) for *_, points in group)
        remarks.append(f"the neurons of layer {layer} add ${added}$ breakpoints")
    if lost := sorted(set(owners) - set(output_function(network).breakpoints)):
        remarks.append(f"the output loses {len(lost)} of them, first at $x = {lost[0]}$")
    rows = [(name, str(len(points)), _first_few(points)) for _, name, points in neurons]
    table = Table("Where the printed neurons switch", ("neuron", "new breakpoints", "at $x$"), rows)
    return "; ".join(remarks), table


def _constants(network: Network) -> dict[str, object]:
    """Each weight and bias, under a name for the reader."""
    named: dict[str, object] = {}
    for node in network.nodes:
        name = "the output" if node.kind == "output" else node.id
        for source, weight in zip(node.sources, node.weights, strict=True):
            named[f"weight of {network.nodes[source].id} in {name}"] = weight
        named[f"bias of {name}"] = node.bias
    return named


def changes(printed: Network, repaired: Network) -> Table:
    """The constants in which a repair differs from the printed network."""
    old, new = _constants(printed), _constants(repaired)
    pairs = {name: (old.get(name, 0), new.get(name, 0)) for name in old | new}
    rows = [(name, f"${was}$", f"${now}$") for name, (was, now) in pairs.items() if was != now]
    caption = f"What the repair changes: {len(rows)} of the network's constants"
    if len(rows) > MOST_LISTED_CHANGES:
        caption += f", of which these are the first {MOST_LISTED_CHANGES}"
    return Table(caption, ("constant", "printed", "repaired"), rows[:MOST_LISTED_CHANGES])


class Attempt(NamedTuple):
    """A printed network at one size, the pieces promised of it, and its repair if there is one."""

    member: Member
    promised: int
    printed: Network
    repaired: Network | None


def _builds(attempt: Attempt, network: Network, count: int) -> Statement:
    """That the network keeps the promise, or that it does not."""
    statement = Builds(attempt.member.architecture, network, attempt.promised)
    return statement if count >= attempt.promised else Denial(statement)


def _replay(attempt: Attempt, *, explain: bool) -> list[Evidence]:
    member, promised, printed, repaired = attempt
    functions = {"as printed": output_function(printed)}
    count = functions["as printed"].pieces
    at = f"At {values_text(member.values)} the" if member.values else "The"
    promise = "as promised" if count == promised else f"where {promised} are promised"
    words = f"{at} printed network has {count} pieces, {promise}"
    exhibits: list[Exhibit] = []
    repairs = []
    if count < promised and explain:
        reasons, table = diagnosis(printed)
        words, exhibits = f"{words}: {reasons}", [table]
    if count < promised and repaired:
        functions["repaired"] = output_function(repaired)
        words += f". The repaired one has {functions['repaired'].pieces}"
        repairs = [Evidence(_builds(attempt, repaired, functions["repaired"].pieces), Recount())]
    if explain and max(function.pieces for function in functions.values()) <= MOST_DRAWN_PIECES:
        exhibits.insert(0, Plot(f"The construction for {member.architecture}", functions))
    if explain and repairs and repaired:
        exhibits.insert(0, changes(printed, repaired))
    statement = _builds(attempt, printed, count)
    return [Evidence(statement, Recount(), words + ".", tuple(exhibits)), *repairs]


def replays(attempts: list[Attempt]) -> list[Evidence]:
    """Each network against its promise. The first that fails, or else a small one, is explained."""
    counts = [output_function(attempt.printed).pieces for attempt in attempts]
    failures = [a for a, count in zip(attempts, counts, strict=True) if count < a.promised]
    clear = [a for a, count in zip(attempts, counts, strict=True) if count <= CLEAREST_PIECES]
    explained = (failures or clear[-1:] or attempts)[:1]
    return [item for each in attempts for item in _replay(each, explain=each in explained)]
