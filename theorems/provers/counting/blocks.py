"""Blocks that reproduce: layers whose output crosses a level so often that stacking multiplies it.

A block of any width is a first few neurons and a tooth that repeats. A block of one size comes
from the float search.
"""

from __future__ import annotations

import time
from fractions import Fraction
from functools import cache
from itertools import count
from typing import NamedTuple

from graphs.architecture import Architecture
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import output_function
from graphs.network import Network
from theorems.claim import Json
from theorems.constructions import layers
from theorems.constructions.stacking import Neuron, at_best_level, layer
from theorems.provers.annealing.exact import count_crossings
from theorems.provers.annealing.hunt import Hunt
from theorems.provers.bounds import piece_bound
from theorems.provers.counting.ranges import about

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
    def theorem(self) -> Json:
        proof = {"rule": "witness", "network": to_node_link(self.network)}
        return about(self.architecture, "crossings", self.crossings, proof)


@cache
def found_block(architecture: Architecture, wanted: int = 0, seconds: float = 0) -> Block:
    """The best of a fixed amount of search, which goes on for ``seconds`` to reach ``wanted``."""
    network, deadline = architecture.network(), time.monotonic() + seconds
    hunt = Hunt(network, "crossings", piece_bound(network), seed=0)
    for done in count():
        goes_on = hunt.count < wanted and time.monotonic() < deadline
        if hunt.finished() or not (goes_on or done < ROUNDS_A_LAYER * len(architecture.widths)):
            break
        hunt.step()
    return Block.of(hunt.network(), architecture)


def part(network: Network, architecture: Architecture) -> Json:
    """A concrete block, as the verifier's rules take it."""
    return {"architecture": str(architecture), "network": to_node_link(network)}


def _periodic(
    statement: tuple[str, str, str, str],
    neurons: list[Neuron],
    bias: str | int,
    cut: str,
    shift: int,
) -> Json:
    """A theorem for all widths, from a layer whose last group of neurons is the first tooth."""
    kind, network_kind, pieces, where = statement
    group = 2 if network_kind == "linked" else 1
    start, tooth = (
        part(layer(network_kind, some, constant, group), Architecture(network_kind, (len(some),)))
        for some, constant in ((neurons[:-group], Fraction(bias)), (neurons[-group:], 0))
    )
    proof = {"rule": "periodic", "start": start, "tooth": tooth, "cut": cut, "shift": shift}
    architecture = f"{network_kind}:w"
    stated = {"kind": kind, "architecture": architecture, "pieces": pieces, "where": where}
    return {"statement": stated, "proof": proof}


def _mirrored(neurons: list[Neuron]) -> list[Neuron]:
    return [(-slope, bias, weight) for slope, bias, weight in neurons]


@cache
def any_width() -> list[Json]:
    """Theorems on one layer of width w, each kind's strongest first."""
    even = " and w % 2 == 0"
    plain_zigzag = _mirrored(layers.plain_zigzag(4, repaired=True))
    linked_zigzag = _mirrored(layers.linked_zigzag(8, repaired=True))
    plain_ends = [(-1, -2, 1), *layers.plain_sawtooth(2)]
    linked_ends = [(-2, -8, 2), (-1, -3, 1), *layers.linked_sawtooth(4)]
    plain, linked = layers.plain_sawtooth(2), layers.linked_sawtooth(4)
    return [
        _periodic(("crossings", "feedforward", "w + 1", "w >= 3"), plain_zigzag, "-7/2", "0", 1),
        _periodic(("sloped", "feedforward", "w + 1", "w >= 2"), plain_ends, 0, "0", 1),
        _periodic(("crossings", "feedforward", "w", "w >= 1"), plain, "-3/2", "0", 1),
        _periodic(("sawtooth", "feedforward", "w", "w >= 1"), plain, -1, "0", 1),
        _periodic(
            ("crossings", "linked", "3 * w / 2 + 1", "w >= 6" + even), linked_zigzag, "25/4", "7", 9
        ),
        _periodic(("sloped", "linked", "3 * w / 2 + 1", "w >= 4" + even), linked_ends, 0, "3", 3),
        _periodic(("crossings", "linked", "3 * w / 2", "w >= 2" + even), linked, "-3/2", "3", 3),
        _periodic(("sawtooth", "linked", "3 * w / 2", "w >= 2" + even), linked, -1, "3", 3),
    ]
