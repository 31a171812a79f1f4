"""Find parameters that give a network many pieces, or make its output cross zero often."""

import time

from graphs.network import Network
from theorems.provers.annealing.search import Quantity, WitnessSearch


def find_witness(network: Network, pieces: int, *, seconds: float, seed: int = 0) -> Network | None:
    """The network with short rational parameters and at least so many pieces, counted exactly.

    None says only that nothing was found in time. A seed always gives the same network.
    """
    return _find(network, "pieces", pieces, seconds, seed)


def find_crossings(
    network: Network, crossings: int, *, seconds: float, seed: int = 0
) -> Network | None:
    """As `find_witness`, for an output that passes through zero inside so many of its pieces."""
    return _find(network, "crossings", crossings, seconds, seed)


def _find(
    network: Network, quantity: Quantity, target: int, seconds: float, seed: int
) -> Network | None:
    deadline = time.monotonic() + seconds
    finder = WitnessSearch(network, quantity, target, seed)
    while not finder.finished() and time.monotonic() < deadline:
        finder.step()
    return finder.network() if finder.count >= target else None
