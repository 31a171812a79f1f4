"""What the search finds for a small block of layers: many crossings of a level."""

from __future__ import annotations

import time
from functools import cache
from itertools import count
from typing import NamedTuple

from graphs.architecture import Architecture
from graphs.functions.evaluate import output_function
from graphs.network import Network
from theorems.language.proofs import Theorem, Witness, counted
from theorems.language.statements import Count
from theorems.provers.annealing.exact import count_crossings
from theorems.provers.annealing.search import WitnessSearch
from theorems.provers.bounds import piece_bound
from theorems.provers.stacking import at_best_level
from theorems.records.store import stored

ROUNDS_A_LAYER = 6
LARGEST_BLOCK = 8  # neurons in a block that is searched


class Block(NamedTuple):
    """One concrete network, and the theorem that it crosses zero so often."""

    network: Network
    architecture: Architecture
    crossings: int

    @classmethod
    def of(cls, network: Network, architecture: Architecture) -> Block:
        """The network at the level that it crosses most."""
        network = at_best_level(network)
        return cls(network, architecture, count_crossings(output_function(network)))

    @property
    def theorem(self) -> Theorem[Count]:
        stated = Count.of("crossings", self.architecture, self.crossings)
        return Theorem(stated, Witness(self.network))


@cache
def found_block(architecture: Architecture, wanted: int = 0, seconds: float = 0) -> Block:
    """The best of a fixed amount of search, which goes on for ``seconds`` to reach ``wanted``."""
    network, deadline = architecture.network(), time.monotonic() + seconds
    finder = WitnessSearch(network, "crossings", piece_bound(network), seed=0)
    for done in count():
        goes_on = finder.count < wanted and time.monotonic() < deadline
        if finder.finished() or not (goes_on or done < ROUNDS_A_LAYER * len(architecture.widths)):
            break
        finder.step()
    return Block.of(finder.network(), architecture)


def best_block(architecture: Architecture, wanted: int = 0, seconds: float = 0) -> Block:
    """The block that a long search has left in the records, or else one that is found now."""
    record = stored("crossings").get(architecture)
    if record and isinstance(witness := counted(record).proof, Witness):
        return Block.of(witness.network, architecture)
    return found_block(architecture, wanted, seconds)
