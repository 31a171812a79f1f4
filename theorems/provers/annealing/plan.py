"""A network with free parameters, laid out as the flat arrays that the annealer works on."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from graphs.network import Free, Network, Node

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

ONE, INPUT = 0, 1  # The slots of the constant 1, which a bias multiplies, and of the input.
HUGE = 1e150


class Plan(NamedTuple):
    """One step for each node after the input. A slot holds a node for as long as it is needed.

    The terms of step ``j`` are ``start[j]:start[j + 1]``, the bias first. A term multiplies a
    slot by an entry of the vector of values: first the ``free`` parameters, then the constants.
    """

    start: Integers
    slot: Integers
    value: Integers
    target: Integers  # The slot that a step writes.
    relu: Integers
    sibling: Integers  # An earlier step with the same first source, or -1.
    restart: Integers  # The first step that reads any parameter of this one.
    free: int
    slots: int


def plan_of(network: Network) -> tuple[Plan, Floats]:
    """The plan and the constants of a network whose input comes first and whose output last."""
    position = {free: index for index, free in enumerate(network.free_parameters())}
    slot_of = _allocate_slots(network)
    constants: list[mpq] = []
    first_reader: dict[Free, int] = {}
    start, slot, value, restart = [0], [], [], []
    for step, node in enumerate(network.nodes[1:]):
        slot += [ONE, *(slot_of[source] for source in node.sources)]
        restart.append(step)
        for term in (node.bias, *node.weights):
            if isinstance(term, Free):
                value.append(position[term])
                restart[step] = min(restart[step], first_reader.setdefault(term, step))
            else:
                value.append(len(position) + len(constants))
                constants.append(term)
        start.append(len(slot))
    relu = [node.kind == "relu" for node in network.nodes[1:]]
    columns = (start, slot, value, slot_of[1:], relu, _siblings(network.nodes[1:]), restart)
    a, b, c, d, e, f, g = (np.array(column, dtype=np.int64) for column in columns)
    return Plan(a, b, c, d, e, f, g, len(position), max(slot_of) + 1), to_floats(constants)


def to_floats(numbers: Sequence[mpq]) -> Floats:
    """The nearest floats, kept finite."""
    return np.array([float(max(-HUGE, min(HUGE, number))) for number in numbers])


def finite(values: Floats) -> Floats:
    """The values, with any that ran away brought back."""
    return np.clip(np.nan_to_num(values), -HUGE, HUGE)


def _allocate_slots(network: Network) -> list[int]:
    last_reader = {s: index for index, node in enumerate(network.nodes) for s in node.sources}
    slot_of = [INPUT]
    spare: list[int] = []
    highest = INPUT
    for index, node in enumerate(network.nodes[1:], 1):
        spare += [slot_of[source] for source in set(node.sources) if last_reader[source] == index]
        slot_of.append(spare.pop() if spare else highest + 1)
        highest = max(highest, slot_of[-1])
    return slot_of


def _siblings(nodes: tuple[Node, ...]) -> list[int]:
    latest: dict[tuple[int, ...], int] = {}
    siblings = []
    for step, node in enumerate(nodes):
        siblings.append(latest.get(node.sources[:1], -1))
        latest[node.sources[:1]] = step
    return siblings
