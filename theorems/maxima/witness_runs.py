"""The witness search in slices of time, which may each run in another process."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gmpy2 import mpq

from graphs.network import Free, Network
from theorems.provers.annealing.search import WitnessSearch

Seed = Mapping[Free, mpq]


@dataclass
class WitnessRun:
    """A finder, what the proof search has passed to it, and for how long it has gained nothing."""

    seed: int
    finder: WitnessSearch | None = None
    offers: list[Seed] = field(default_factory=list)
    stale: float = 0.0
    running: bool = False

    def ready(self) -> bool:
        return not self.running and not (self.finder and self.finder.finished())

    def turn(self) -> float:
        """When it is next due, in a tree's seconds. Its share shrinks but never ends."""
        return self.stale * (1 + self.stale / 16)


def anneal_for(
    finder: WitnessSearch | tuple[Network, int, int],
    offers: Sequence[Seed],
    seconds: float,
    brief: bool,
) -> WitnessSearch:
    """Go on with a search, or start one from a network, a target and a seed.

    A ``brief`` slice never waits for the compiler.
    """
    deadline = time.monotonic() + seconds
    if not isinstance(finder, WitnessSearch):
        network, target, seed = finder
        finder = WitnessSearch(network, "pieces", target, seed)
    finder.engine.may_compile = not brief
    for values in offers:
        finder.offer(values)
    while not finder.finished():
        finder.step()
        if time.monotonic() >= deadline:
            break
    return finder
