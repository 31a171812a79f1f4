"""The witness search for one network: a pool for each of its blocks, improved in turns."""

from collections.abc import Mapping
from typing import Literal

from gmpy2 import mpq

from graphs.assign import assign
from graphs.network import Free, Network
from graphs.rationals import ZERO
from theorems.provers.annealing.annealer import Engine
from theorems.provers.annealing.blocks import Cut, as_block, cut, cut_positions
from theorems.provers.annealing.breeding import breed, random_aim
from theorems.provers.annealing.exact import Witness, carried
from theorems.provers.annealing.plan import to_floats
from theorems.provers.annealing.pool import LARGEST_WITNESS, Pool, Split

Quantity = Literal["pieces", "crossings"]

LONGEST_TAIL = 4  # layers


class WitnessSearch:
    """The course of a search depends on the network, the target and the seed, never on the clock.

    The pools of the first one, two, three... layers open in that order. Each grows its drafts
    from the pool before, and composes a head that crosses often with a tail of many pieces.
    """

    def __init__(self, network: Network, quantity: Quantity, target: int, seed: int) -> None:
        self.engine = Engine(seed)
        self._network, self._quantity = network, quantity
        self._target = min(target, LARGEST_WITNESS)
        block, self._names = as_block(network)
        self._top = Pool(block, self.engine, quantity == "pieces", quantity == "crossings")
        self._unopened = cut_positions(block)[::-1]
        self._heads: list[tuple[Cut, Pool]] = []
        self._carried = 0
        self._open: dict[Network, Pool] = {}

    @property
    def count(self) -> int:
        """The exact pieces or crossings of the best network so far."""
        return self._best().pieces if self._quantity == "pieces" else self._best().crossings

    def network(self) -> Network:
        """The best network so far."""
        values = dict.fromkeys(self._network.free_parameters(), ZERO)
        values.update(zip(self._names, self._best().values, strict=True))
        return assign(self._network, values)

    def finished(self) -> bool:
        """Whether the target is reached, or nothing more can be."""
        return self.count >= self._target or self._top.finished() or not self._top.movable

    def offer(self, values: Mapping[Free, mpq]) -> None:
        """Learn from values that come from elsewhere, for all parameters or for the first few."""
        for pool in [self._top, *(pool for _, pool in self._heads)]:
            start = pool.random_values()
            for index, name in enumerate(self._names[: pool.size]):
                if name in values:
                    start[index] = to_floats([values[name]])[0]
            pool.anneal(start, pool.movable, random_aim(pool), pool.by_pieces.pieces)

    def step(self) -> None:
        """One round of annealing, and what follows from it."""
        breed(self._open_next() or self._least_tried())
        for pool in self._open.values():
            pool.compose_records()
        if self._quantity == "pieces":
            self._carry()

    def _best(self) -> Witness:
        return self._top.by_pieces if self._quantity == "pieces" else self._top.by_crossings

    def _least_tried(self) -> Pool:
        """Small blocks are soon done, and deep ones gain mostly by composition: both get less."""

        def due(pool: Pool) -> float:
            depth = max(1, len(pool.splits) - 1)
            return (pool.stale + 1) * depth**2 / min(pool.size, 20) ** 3

        return min((pool for pool in self._open.values() if not pool.finished()), key=due)

    def _open_next(self) -> Pool | None:
        """The pool of one more layer, until the whole network is open."""
        if self._unopened:
            at = cut(self._top.block, self._unopened.pop())
            self._heads.append((at, self._part(at.head)))
            return self._heads[-1][1]
        return None if self._top.block in self._open else self._opened(self._top)

    def _part(self, block: Network) -> Pool:
        return self._open.get(block) or self._opened(Pool(block, self.engine, True, True))

    def _opened(self, pool: Pool) -> Pool:
        for position in cut_positions(pool.block)[-LONGEST_TAIL:]:
            at = cut(pool.block, position)
            tail = self._part(at.tail) if at.tail else None
            pool.splits.append(Split(at, self._part(at.head), tail))
        self._open[pool.block] = pool
        return pool

    def _carry(self) -> None:
        """Pass a head's pieces through the later layers: at the target, or to show progress."""
        for at, head in self._heads:
            pieces = head.by_pieces.pieces
            far_ahead = len(self._unopened) > LONGEST_TAIL and pieces >= 4 * self.count
            if self._carried < pieces > self.count and (far_ahead or pieces >= self._target):
                self._carried = pieces
                self._top.add_witness(carried(self._top.block, at, head.by_pieces))
