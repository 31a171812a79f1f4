"""What is known of one problem: its best witness, its best bound, and the work between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.network import Free, Network
from graphs.rationals import ZERO
from theorems.maxima.problem import Composed, Json, Problem, pieces_of
from theorems.maxima.shortcuts import from_the_graph
from theorems.maxima.tree import Tree
from theorems.maxima.witness_runs import Seed, WitnessRun, patience_for

MOST_OFFERS = 8  # that wait for one witness run


@dataclass(eq=False)
class Bracket:
    """``lower`` pieces are attained by ``witness``. ``bound`` is an at-most theorem.

    A witness that was composed and never counted has its theorem in ``attained``.
    """

    problem: Problem
    witness: Network
    bound: Json
    witness_runs: list[WitnessRun]
    lower: int = 1
    attained: Json | None = None
    trees: list[Tree] = field(default_factory=list)

    @classmethod
    def start(cls, problem: Problem, seeds: range) -> Bracket:
        flat = assign(problem.network, dict.fromkeys(problem.network.free_parameters(), ZERO))
        runs = [WitnessRun(seed, patience_for(problem.network)) for seed in seeds]
        return cls(problem, flat, from_the_graph(problem), runs)

    @property
    def upper(self) -> int:
        return pieces_of(self.bound)

    def values(self, witness: Network) -> dict[Free, mpq]:
        """The parameters of a network of this architecture."""
        return {
            free: value
            for ours, theirs in zip(self.problem.network.nodes, witness.nodes, strict=True)
            for free, value in zip(
                (ours.bias, *ours.weights), (theirs.bias, *theirs.weights), strict=True
            )
            if isinstance(free, Free)
        }

    def raise_lower(self, pieces: int, witness: Network) -> bool:
        """Take an exactly counted network if it is the best so far."""
        if pieces <= self.lower:
            return False
        self.lower, self.witness, self.attained = pieces, witness, None
        return True

    def adopt(self, values: Seed) -> None:
        """Count a network that no witness run found, and pass it on to them."""
        witness = assign(self.problem.network, values)
        if self.raise_lower(output_function(witness).pieces, witness):
            self.offer([values])

    def take_composed(self, composed: Composed) -> None:
        if self.raise_lower(pieces_of(composed.theorem), composed.network):
            self.attained = composed.theorem

    def offer(self, seeds: Sequence[Seed]) -> None:
        for run in self.witness_runs:
            run.offers = [*run.offers, *seeds][-MOST_OFFERS:]

    def tighten(self, theorem: Json) -> None:
        if pieces_of(theorem) < self.upper:
            self.bound = theorem
