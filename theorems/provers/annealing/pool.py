"""All that is known about one block: its best exact witnesses, and a varied stock of drafts."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.network import Free, Network
from theorems.provers.annealing.annealer import Annealer, Draft, Engine
from theorems.provers.annealing.blocks import Cut
from theorems.provers.annealing.exact import Witness, composed, recounted, roundings
from theorems.provers.annealing.plan import Floats, to_floats
from theorems.provers.annealing.scaling import Scaling
from theorems.provers.annealing.walk import Aim
from theorems.provers.bounds import piece_bound

DRAFTS_PER_COUNT = 6
LARGEST_POLISHED = 1500  # pieces
LARGEST_WITNESS = 100_000  # pieces that are looked for; with many more the recount is too slow


class Split(NamedTuple):
    """A cut of a block, with the pools of its two sides."""

    at: Cut
    head: Pool
    tail: Pool | None


class Pool:
    """Drafts are filed by their pieces and crossings, so that neither crowds the other out."""

    def __init__(self, block: Network, engine: Engine, pieces: bool, crossings: bool) -> None:
        self.block = block
        self.bound = piece_bound(block)
        self.size = len(block.free_parameters())
        self.annealer = Annealer(block, engine)
        self.movable = [
            step
            for step, node in enumerate(block.nodes[1:])
            if any(isinstance(value, Free) for value in (node.bias, *node.weights))
        ]
        self.wants_pieces, self.wants_crossings = pieces, crossings
        self.splits: list[Split] = []
        self.rounds = 0
        self.stale = 0  # The effort since the last record.
        self.rng = engine.rng
        # Random values are a start, and all there is for a block too wide for the float tables.
        unit = 10 ** len(str(self.size**2))
        start = [mpq(round(unit * value), unit) for value in self.random_values()]
        self.by_pieces = self.by_crossings = recounted(block, start)
        self._scaling = Scaling(block)
        self._composed: dict[tuple[int, bool], tuple[Witness, Witness]] = {}
        self._drafts: dict[tuple[int, int], deque[Draft]] = {}

    def finished(self) -> bool:
        """Whether the bound from the graph leaves nothing to look for."""
        pieces = not self.wants_pieces or self.by_pieces.pieces >= self.bound
        return pieces and (not self.wants_crossings or self.by_crossings.crossings >= self.bound)

    def pick(self, piece: float, crossing: float) -> Draft:
        """One of the better drafts by these weights, or random values if there is none yet."""
        if not self._drafts:
            return Draft(self.random_values(), 1, 0, 0.0)
        counts = list(self._drafts)
        scores = np.array(counts) @ (piece, crossing)
        spread = (0.2 + 0.02 * scores.max()) * self.rng.exponential()
        drafts = self._drafts[
            counts[np.argmax(scores + spread * self.rng.gumbel(size=len(counts)))]
        ]
        draft = drafts[self.rng.integers(len(drafts))]
        return draft._replace(values=self._scaling.normal(draft.values))

    def random_values(self) -> Floats:
        return self.rng.normal(size=self.size)

    def anneal(self, start: Floats, menu: list[int], aim: Aim, pieces: int) -> None:
        """One round from a start with about so many pieces. Early rounds are short."""
        self.rounds += 1
        moves = self.annealer.affordable(min(15 * self.rounds, 400) * self.size, pieces)
        self.stale += self.annealer.effort(moves, pieces)
        self.add_draft(self.annealer.run(start, menu, moves, aim, pieces))

    def compose_records(self) -> None:
        """Compose the best witnesses of the two sides of each cut, where that promises a record."""
        for at, head, tail in self.splits:
            for by_pieces in (True, False):
                if tail is None:
                    continue
                pair = head.by_crossings, tail.by_pieces if by_pieces else tail.by_crossings
                if self._promising(*pair) and self._composed.get((at.position, by_pieces)) != pair:
                    self._composed[at.position, by_pieces] = pair
                    self.add_witness(composed(self.block, at, *pair))

    def _promising(self, head: Witness, tail: Witness) -> bool:
        pieces = head.pieces + head.crossings * (tail.pieces - 1)
        hoped = head._replace(pieces=pieces, crossings=head.crossings * tail.crossings)
        return pieces < 4 * LARGEST_WITNESS and self._is_record(hoped)

    def add_draft(self, draft: Draft) -> None:
        """File a draft. One that claims a record is dropped unless the exact count agrees."""
        if self._is_record(draft):
            draft = self._polished(draft)
            self._keep(self._shortest(draft))
        if not self._is_record(draft):
            counts = draft.pieces, draft.crossings
            self._drafts.setdefault(counts, deque(maxlen=DRAFTS_PER_COUNT)).append(draft)

    def add_witness(self, witness: Witness) -> None:
        """Take an exact network, with shorter numbers if floats can follow it."""
        if witness.pieces <= LARGEST_POLISHED:
            self.add_draft(self.measure(to_floats(witness.values), witness.pieces))
        self._keep(witness)

    def measure(self, values: Floats, pieces: int) -> Draft:
        return self.annealer.run(values, (), 0, Aim(1.0, 0.0, 0.0, 0.0), pieces)

    def _is_record(self, counts: Draft | Witness) -> bool:
        return any(self._beats(counts))

    def _beats(self, new: Draft | Witness) -> tuple[bool, bool]:
        rival = self.by_crossings
        return (
            self.wants_pieces and new.pieces > self.by_pieces.pieces,
            self.wants_crossings and (new.crossings, new.pieces) > (rival.crossings, rival.pieces),
        )

    def _keep(self, witness: Witness) -> None:
        more_pieces, more_crossings = self._beats(witness)
        if more_pieces:
            self.by_pieces, self.stale = witness, 0
        if more_crossings:
            self.by_crossings, self.stale = witness, 0

    def _polished(self, draft: Draft) -> Draft:
        """Widen the smallest gaps, at no loss in the counts."""
        aim = Aim(100.0, 200.0 * self._beats(draft)[1], 1.0, 0.01)
        moves = self.annealer.affordable(150 * self.size, draft.pieces)
        polished = self.annealer.run(draft.values, self.movable, moves, aim, draft.pieces)
        best = polished if self._is_record(polished) else draft
        return best._replace(values=self._scaling.normal(best.values))

    def _shortest(self, draft: Draft) -> Witness:
        """The exact count at the fewest digits that keep the float counts."""
        needs_crossings = self._beats(draft)[1]
        for values in roundings(draft.values):
            seen = self.measure(to_floats(values), draft.pieces)
            if seen.pieces >= draft.pieces and seen.crossings >= needs_crossings * draft.crossings:
                break
        return recounted(self.block, values)
