"""The kinks that a few last layers can make of one live stretch, for the rule ``clamps``."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from graphs.architecture import Architecture
from theorems.language.proofs import Proof, Recorded, Theorem
from theorems.language.statements import Count
from theorems.provers.case_trees.engine import least_bound

CLAMP = (1, 1)  # the widths that cut a stretch out of the line


@dataclass(frozen=True)
class Clamps(Proof):
    RULE = "clamps"
    lemma: Theorem[Count]


@cache
def clamped(tail: Architecture) -> Theorem[Count]:
    """The most pieces of a few small layers after a clamp."""
    block = Architecture(tail.kind, CLAMP + tail.widths, CLAMP + tail.chains)
    pieces, proof = least_bound(block.network())
    return Theorem(Count.of("at-most", block, pieces), Recorded(proof))
