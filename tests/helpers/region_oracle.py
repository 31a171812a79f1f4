"""Regions by brute force: every pattern, tested by Fourier-Motzkin elimination in Fractions."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
from random_networks import fraction


def feasible(forms, size):
    """Is there a point where all forms (coefficients, then the constant) are positive?"""
    forms = {normalised(form) for form in forms}
    axes = set(range(size))
    while axes:
        axis = min(axes, key=lambda a: sum(f[a] > 0 for f in forms) * sum(f[a] < 0 for f in forms))
        axes.remove(axis)
        ups, downs = [f for f in forms if f[axis] > 0], [f for f in forms if f[axis] < 0]
        forms = {f for f in forms if f[axis] == 0}
        forms |= {normalised(eliminated(down, up, axis)) for up in ups for down in downs}
    return all(form[-1] > 0 for form in forms)


def normalised(form):
    scale = max(map(abs, form)) or 1
    return tuple(value / scale for value in form)


def eliminated(form, pivot, axis):
    return [a - b * form[axis] / pivot[axis] for a, b in zip(form, pivot, strict=True)]


def activation_regions(network, box):
    """For each set of ReLUs that are on in some region: its inequalities and its outputs' forms."""
    size = len(box)
    unit = [[Fraction(a == b) for b in range(size + 1)] for a in range(size + 1)]
    inputs, sides = [], []
    for axis, (low, high) in enumerate(box):
        if low is not None and low == high:
            inputs.append([fraction(low) * value for value in unit[-1]])
            continue
        inputs.append(unit[axis])
        for sign, end in ((1, low), (-1, high)):
            if end is not None:
                sides.append([sign * value for value in [*unit[axis][:-1], -fraction(end)]])
    cases = [(frozenset(), sides, [])]
    for node in network.nodes:
        given = inputs.pop(0) if node.kind == "input" else None
        cases = [new for case in cases for new in _extend(case, node, given, size)]
    outputs = network.indices("output")
    return {on: (walls, [values[i] for i in outputs]) for on, walls, values in cases}


def _extend(case, node, given, size):
    on, walls, values = case
    form = given or [Fraction(0)] * size + [fraction(node.bias)]
    for source, weight in zip(node.sources, node.weights, strict=True):
        form = [a + fraction(weight) * b for a, b in zip(form, values[source], strict=True)]
    if node.kind != "relu" or not any(form):
        yield on, walls, [*values, form]
        return
    for wall, value, now_on in (
        (form, form, on | {node.id}),
        ([-a for a in form], [Fraction(0)] * (size + 1), on),
    ):
        if feasible([*walls, wall], size):
            yield now_on, [*walls, wall], [*values, value]


def count_linear(regions, size):
    graph = nx.empty_graph(regions)
    for a, b in combinations(regions, 2):
        if regions[a][1] == regions[b][1] and share_facet(regions[a][0], regions[b][0], size):
            graph.add_edge(a, b)
    return nx.number_connected_components(graph)


def share_facet(first, second, size):
    """Is some wall's hyperplane, apart from the walls that vanish on it, inside both regions?"""
    for wall in first:
        axis = next((axis for axis in range(size) if wall[axis]), None)
        if axis is not None:
            on_wall = [eliminated(form, wall, axis) for form in [*first, *second]]
            if feasible([form for form in on_wall if any(form)], size):
                return True
    return False
