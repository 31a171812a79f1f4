"""A case as strict polynomial inequalities in the parameters, without its scales and its shift."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graphs.network import Free, Value
from theorems.provers.case_trees.polynomials import UNIT, Polynomial, dot, negated, substituted
from theorems.provers.case_trees.shape import BIAS, Shape


class System(NamedTuple):
    """Polynomials that are positive, by name, once ``fixed`` is put in. ``units`` are 1 or -1."""

    positive: dict[str, Polynomial]
    fixed: dict[int, int]
    units: list[int]


def _maker(cells: Sequence[int], point: int) -> int:
    """The ReLU whose zero is the point between two cells."""
    change = cells[point - 1] ^ cells[point]
    return (change & -change).bit_length() - 1


def value_at(shape: Shape, cells: Sequence[int], node: int, point: int) -> Polynomial:
    """A positive multiple of a node's pre-activation at a finite point."""
    maker, cell = _maker(cells, point), cells[point]
    ours, theirs = shape.form(node, cell), shape.form(maker, cell)
    value = dot((ours.intercept, theirs.slope), (negated(ours.slope), theirs.intercept))
    return value if cell >> maker & 1 else negated(value)


def _conditions(shape: Shape, cells: Sequence[int], relu: int) -> Iterator[tuple[str, Polynomial]]:
    """The ReLU's sign just inside each end of the cells that it found or made."""
    for place, cell in enumerate(cells):
        slope, intercept = shape.form(relu, cell)
        for end, point, inward in (("l", place, slope), ("r", place + 1, negated(slope))):
            if not 0 < point < len(cells):
                leading = negated(inward) or intercept
            elif _maker(cells, point) < relu:
                leading = value_at(shape, cells, relu, point) or inward
            elif _maker(cells, point) == relu:
                leading = inward
            else:
                continue
            if cell >> relu & 1:
                yield f"{relu}:{place}{end}", leading
            elif leading:
                yield f"{relu}:{place}{end}", negated(leading)


def _normalise(
    shape: Shape, last: int, signs: Mapping[Value, bool]
) -> tuple[dict[int, int], list[int]]:
    """Spend each freedom to shift the input or to scale a node on one parameter."""
    relus = [relu for relu in shape.relus if relu <= last]
    fixed: dict[int, int] = {}
    if relus and all(map(shape.own_bias, relus)) and shape.form(relus[0], 0).slope:
        fixed[shape.number[shape.nodes[relus[0]].bias]] = 0
    edges = [(w, s, node) for node in range(last + 1) for s, w in shape.edges[node].items()]
    edges += [(shape.nodes[i].bias, BIAS, i) for i in range(last + 1) if shape.nodes[i].bias != 0]
    edges.sort(key=lambda edge: (edge[0] in shape.private, edge[0] not in signs))
    group, units = {node: node for node in range(BIAS, last + 1)}, []
    for weight, source, target in edges:
        ours, theirs = group[source], group[target]
        if ours != theirs and shape.number.get(weight) not in fixed:
            group = {node: ours if old == theirs else old for node, old in group.items()}
            if weight in shape.private and weight in signs:
                fixed[shape.number[weight]] = 1 if signs[weight] else -1
            elif weight in shape.private:
                units.append(shape.number[weight])
    return fixed, units


def system(shape: Shape, cells: Sequence[int], last: int, signs: Mapping[Value, bool]) -> System:
    """What holds of a generic network in the case, given some signs of weights."""
    found = [
        item for relu in shape.relus if relu <= last for item in _conditions(shape, cells, relu)
    ]
    for node in range(last + 1):
        for source, weight in shape.edges[node].items():
            if isinstance(weight, Free) and weight in signs:
                value = shape.polynomial(weight)
                found.append((f"{source}>{node}", value if signs[weight] else negated(value)))
    fixed, units = _normalise(shape, last, signs)
    names: dict[Polynomial, str] = {UNIT: "1"}
    for name, polynomial in found:
        names.setdefault(substituted(polynomial, fixed), name)
    return System({name: polynomial for polynomial, name in names.items()}, fixed, units)
