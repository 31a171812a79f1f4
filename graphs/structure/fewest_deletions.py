"""Definition 2 of the paper as an integer program: the layering that keeps the most edges."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import dok_array

from graphs.errors import InputError
from graphs.network import Network
from graphs.structure.layering import neuron_edges

SECONDS = 20  # for one depth
_INFEASIBLE = 2  # a status of milp

Edge = tuple[int, int]


def best_layers(network: Network) -> list[int] | None:
    """The layer of each neuron, or None if every deletion leaves a neuron isolated.

    Of equally good layerings, one with the fewest layers is taken.
    """
    edges, neurons = neuron_edges(network), network.indices("relu")
    if not neurons:
        return None
    inputs, outputs = network.indices("input"), network.indices("output")
    ahead = _path_lengths(edges, inputs)
    behind = _path_lengths([(target, source) for source, target in reversed(edges)], outputs)
    best, most = None, -1
    for depth in sorted(set.intersection(*(ahead[output] for output in outputs))):
        places = [(node, 0) for node in inputs] + [(node, depth) for node in outputs]
        choices = [[(n, at) for at in sorted(ahead[n]) if depth - at in behind[n]] for n in neurons]
        if all(choices) and (found := _solve(edges, places, choices)) and found[0] > most:
            most, best = found
    return best


def _path_lengths(edges: list[Edge], starts: list[int]) -> defaultdict[int, set[int]]:
    lengths = defaultdict(set, {start: {0} for start in starts})
    for source, target in edges:
        lengths[target] |= {length + 1 for length in lengths[source]}
    return lengths


def _solve(
    edges: list[Edge], fixed: list[Edge], choices: list[list[Edge]]
) -> tuple[int, list[int]] | None:
    """The most edges that can be kept, and the layers. A place is a pair (node, layer)."""
    places = [*fixed, *(place for options in choices for place in options)]
    layers_of = defaultdict(set)
    for node, layer in places:
        layers_of[node].add(layer)
    kept = [
        ((source, layer), (target, layer + 1))
        for source, target in edges
        for layer in sorted(layers_of[source])
        if layer + 1 in layers_of[target]
    ]
    if len(places) == len(layers_of):  # there is nothing to choose
        return len(kept), [options[0][1] for options in choices]
    variables: list[Hashable] = [*places, *kept]
    column = {variable: index for index, variable in enumerate(variables)}
    rows: list[tuple[dict[Hashable, int], int, int]] = [({place: 1}, 1, 1) for place in fixed]
    rows += [(dict.fromkeys(options, 1), 1, 1) for options in choices]
    rows += [({edge: 1, end: -1}, -1, 0) for edge in kept for end in edge]
    for side in (0, 1):  # a neuron keeps an edge out, and an edge in
        touching: dict[Edge, dict[Hashable, int]] = {
            place: {place: -1} for options in choices for place in options
        }
        for edge in kept:
            touching.get(edge[side], {})[edge] = 1
        rows += [(terms, 0, len(kept)) for terms in touching.values()]
    matrix = dok_array((len(rows), len(variables)))
    for row, (terms, _, _) in enumerate(rows):
        for variable, coefficient in terms.items():
            matrix[row, column[variable]] = coefficient
    result = milp(
        np.repeat([0, -1], [len(places), len(kept)]),
        integrality=np.ones(len(variables)),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(matrix, [row[1] for row in rows], [row[2] for row in rows]),
        options={"time_limit": SECONDS, "mip_rel_gap": 0},
    )
    if result.status == _INFEASIBLE:
        return None
    if not result.success:
        raise InputError("the graph is too tangled to find its layers: give each node a layer")
    chosen = [max(options, key=lambda place: result.x[column[place]]) for options in choices]
    return round(-result.fun), [layer for _, layer in chosen]
