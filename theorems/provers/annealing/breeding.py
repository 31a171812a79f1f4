"""One round of work on a pool: where the annealing starts from, and what it aims at."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from gmpy2 import mpq

from graphs.network import Free
from theorems.provers.annealing.blocks import Cut
from theorems.provers.annealing.exact import composed, recounted
from theorems.provers.annealing.plan import Floats, to_floats
from theorems.provers.annealing.pool import LARGEST_POLISHED, Pool
from theorems.provers.annealing.walk import Aim

Item = TypeVar("Item")

TEMPERATURES = (0.12, 0.2, 0.3, 0.4)
MARGIN_WEIGHTS = (0.0, 0.03)
# The worth of a piece beside a crossing. Crossings alone, with no room to add one, stall.
PIECE_WEIGHTS = (0.25, 0.5, 0.5, 0.75)


def breed(pool: Pool) -> None:
    """Anneal a head with one more layer, a composition, an earlier draft, or random values."""
    aim, choice = random_aim(pool), pool.rng.random()
    if pool.splits and (choice < 0.55 or not pool.rounds):
        at, head, _ = pool.splits[-1]
        parent = head.pick(pool.rng.random(), 1.0)
        later = [step for step in pool.movable if step >= at.position - 1]
        start = _grown(pool, at, parent.values)
        pool.anneal(start, later * 8 + pool.movable, aim, 2 * parent.pieces)
    elif choice < 0.65 and (mixed := _crossbred(pool, aim)) is not None:
        pool.anneal(mixed, pool.movable, aim, pool.by_pieces.pieces)
    elif choice < 0.93:
        parent = pool.pick(aim.piece, aim.crossing)
        pool.anneal(parent.values, pool.movable, aim, parent.pieces)
    else:
        pool.anneal(pool.random_values(), pool.movable, aim, pool.by_pieces.pieces)


def random_aim(pool: Pool) -> Aim:
    weights = [(1.0, 0.0)] * pool.wants_pieces
    weights += [(weight, 1.0) for weight in PIECE_WEIGHTS] * pool.wants_crossings
    rng = pool.rng
    return Aim(*_one_of(rng, weights), _one_of(rng, MARGIN_WEIGHTS), _one_of(rng, TEMPERATURES))


def _one_of(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def _grown(pool: Pool, at: Cut, head: Floats) -> Floats:
    """The head's values, then its read-out as the next neuron, then random values."""
    hidden = len(head) - len(at.live) - 1
    values = pool.random_values()
    values[:hidden] = head[:hidden]
    read_out = dict(zip((*at.live, -1), head[hidden:], strict=True))
    node = pool.block.nodes[at.position]
    place = {free: index for index, free in enumerate(pool.block.free_parameters())}
    for source, value in zip((*node.sources, -1), (*node.weights, node.bias), strict=True):
        if isinstance(value, Free) and place[value] >= hidden:
            values[place[value]] = read_out[source]
    return values


def _crossbred(pool: Pool, aim: Aim) -> Floats | None:
    """The composition of a good draft of a head with a good draft of its tail."""
    if not pool.splits or pool.by_pieces.pieces > LARGEST_POLISHED:
        return None
    at, head, tail = _one_of(pool.rng, pool.splits)
    if tail is None:
        return None
    first = recounted(head.block, [*map(mpq, head.pick(0.2, 1.0).values)])
    second = recounted(tail.block, [*map(mpq, tail.pick(aim.piece, aim.crossing).values)])
    return to_floats(composed(pool.block, at, first, second).values)
