"""The proofs that a function is computed, or is not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.network import Network
from theorems.language.encoding import Json
from theorems.language.proofs import Proof, Theorem
from theorems.language.statements import Statement
from theorems.language.values import Values

Point = tuple[mpq, ...]


@dataclass(frozen=True)
class Agreement(Proof):
    """Two networks agree: the statement's, or its target and this one.

    The ``network`` belongs to the architecture at the ``values``, or to a smaller one ``within``.
    """

    RULE = "agreement"
    network: Network | None = None
    within: Architecture | None = None
    values: Values | None = None


@dataclass(frozen=True)
class DifferentAt(Proof):
    """The two networks have different outputs at one of the points."""

    RULE = "evaluate"
    points: Sequence[Point]


@dataclass(frozen=True)
class UnevenBend(Proof):
    """The function bends in two ways at two points of one hyperplane."""

    RULE = "bends"
    wall: tuple[mpq, ...]
    points: tuple[Point, Point]


@dataclass(frozen=True)
class TooNarrow(Proof):
    """The function is this sum of hinges, which takes ``least`` kinks, or more than any number."""

    RULE = "bends"
    network: Network
    least: int | None = None


@dataclass(frozen=True)
class Conflict(Proof):
    """The lemma denies the function, or allows fewer regions than it has maps at the points."""

    RULE = "conflict"
    lemma: Theorem[Statement] | Mapping[str, Json]
    points: Sequence[Point] | None = None
    values: Values | None = None
