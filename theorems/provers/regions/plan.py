"""A network with free parameters and several inputs, as the flat arrays that are annealed."""

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.network import Free, Network
from theorems.provers.annealing.plan import Floats, Integers, to_floats

MOST_DIMENSIONS = 10  # A cell's vertices grow exponentially with the dimension.


class Plan(NamedTuple):
    """Row 0 is the constant 1, the next ``dimension`` rows are inputs, and the rest other nodes.

    The terms of row ``j`` are ``start[j]:start[j + 1]``, the bias first. A term multiplies a row
    by an entry of the vector of values: first the ``free`` parameters, then the constants.
    """

    start: Integers
    source: Integers
    value: Integers
    relu: Integers
    output: Integers
    movable: Integers  # The rows that have a free parameter.
    dimension: int
    free: int


def useful_dimension(network: Network) -> int:
    """How many inputs are worth varying.

    Patterns depend on the inputs only through one linear form for each node that reads them, and
    only through one for each ReLU. If those forms are free, so many inputs reach every pattern.
    """
    inputs = set(network.indices("input"))
    readers = [node for node in network.nodes if inputs.intersection(node.sources)]
    dimension = min(len(inputs), len(network.indices("relu")) + 1)
    if all(isinstance(weight, Free) for node in readers for weight in node.weights):
        dimension = min(dimension, len(readers))
    return max(1, min(dimension, MOST_DIMENSIONS))


def plan_of(network: Network) -> tuple[Plan, Floats]:
    """The plan and its constants. Inputs past the useful ones are held at zero."""
    dimension = useful_dimension(network)
    position = {free: index for index, free in enumerate(network.free_parameters())}
    others = [index for index, node in enumerate(network.nodes) if node.kind != "input"]
    row_of = {old: row for row, old in enumerate(network.indices("input")[:dimension] + others, 1)}
    constants: list[mpq] = []
    start, source, value, movable = [0] * (dimension + 2), [], [], []
    for index in others:
        node = network.nodes[index]
        edges = zip(node.sources, node.weights, strict=True)
        terms = [(0, node.bias), *((row_of[s], weight) for s, weight in edges if s in row_of)]
        for row, term in terms:
            source.append(row)
            if isinstance(term, Free):
                value.append(position[term])
            else:
                value.append(len(position) + len(constants))
                constants.append(term)
        if any(isinstance(term, Free) for _, term in terms):
            movable.append(row_of[index])
        start.append(len(source))
    kinds = ["input"] * (dimension + 1) + [network.nodes[index].kind for index in others]
    relu, output = ([kind == wanted for kind in kinds] for wanted in ("relu", "output"))
    a, b, c, d, e, f = (
        np.array(column, dtype=np.int64) for column in (start, source, value, relu, output, movable)
    )
    return Plan(a, b, c, d, e, f, dimension, len(position)), to_floats(constants)
