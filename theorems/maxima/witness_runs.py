"""The witness search in slices of time, which may each run in another process."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gmpy2 import mpq

from graphs.network import Free, Network
from theorems.provers.annealing.search import WitnessSearch

Seed = Mapping[Free, mpq]


def patience_for(network: Network) -> float:
    """The best network of 8 neurons is mostly found within a second. Each neuron doubles that."""
    return 2.0 ** min(max(len(network.indices("relu")) - 9, -2), 4)


@dataclass
class WitnessRun:
    """A finder, what the proof search has passed to it, and for how long it has gained nothing."""

    seed: int
    patience: float  # seconds without a gain, at which its share of the time has halved
    finder: WitnessSearch | None = None
    offers: list[Seed] = field(default_factory=list)
    stale: float = 0.0
    running: bool = False

    def ready(self) -> bool:
        return not self.running and not (self.finder and self.finder.finished())

    def turn(self) -> float:
        """When it is next due, in a tree's seconds. Its share shrinks but never ends."""
        return self.stale * (1 + self.stale / self.patience)


def anneal_for(
    finder: WitnessSearch | tuple[Network, int, int],
    offers: Sequence[Seed],
    seconds: float,
    may_compile: bool,
) -> WitnessSearch:
    """Go on with a witness search, or start one from a network, a target and a seed."""
    deadline = time.monotonic() + seconds
    if not isinstance(finder, WitnessSearch):
        network, target, seed = finder
        finder = WitnessSearch(network, "pieces", target, seed)
    finder.engine.may_compile = may_compile
    for values in offers:
        finder.offer(values)
    while not finder.finished():
        finder.step()
        if time.monotonic() >= deadline:
            break
    return finder
