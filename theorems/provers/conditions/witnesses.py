"""The best network known to meet a condition, and the searches for a better one."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from theorems.provers import smt
from theorems.provers.bounds import piece_bound
from theorems.provers.conditions.constrained import Constrained, Values, values_of
from theorems.provers.conditions.repair import SECONDS, input_changes, read_outs, rescaled
from theorems.provers.conditions.walk import Walk
from theorems.provers.solver import Session, roundings

MOVES = 40  # of the walk between two pauses
PATIENCE = 60  # rounds of the annealer without a gain, after which it starts afresh


class Witnesses:
    """``best`` meets the condition and has ``pieces`` pieces, exactly. At first none does."""

    def __init__(self, constrained: Constrained, seed: int) -> None:
        self.constrained = constrained
        self.pieces = 0
        self.best: Values | None = None
        self._random = Random(seed)

    def offer(self, values: Values) -> None:
        """Keep a network if it meets the condition and is the best so far."""
        if (pieces := self.constrained.pieces(values)) > self.pieces:
            self.pieces, self.best = pieces, values

    def offer_model(self, model: Values) -> None:
        """Take what z3 found, which may be irrational, or not whole where it should be."""
        before = self.pieces
        for values in roundings(model):
            self.offer(values)
        if self.pieces == before:
            for _ in self.adapt(values):
                pass

    def adapt(self, guide: Values) -> Iterator[None]:
        """Rescale a network that need not meet the condition, and choose its read-out anew."""
        self.offer(guide)
        most = self.constrained.function(guide).pieces
        for change in input_changes(self.constrained, guide, self._random):
            if self.pieces >= most:
                return
            if (values := rescaled(self.constrained, guide, change)) is not None:
                self._read_out(values)
            yield

    def _read_out(self, values: Values) -> None:
        for candidate in read_outs(self.constrained, values, self.pieces):
            self.offer(candidate)

    def untied(self, values: Values) -> Values:
        """All parameters, from those of the template with its ties made."""
        ties = self.constrained.ties
        return {**values, **{free: values.get(to, to) for free, to in ties.items()}}

    def annealing(self, wanted: int) -> Iterator[None]:
        """Adapt what the annealer finds when it keeps only the condition's plain ties."""
        from theorems.provers.annealing.search import WitnessSearch

        tied = self.constrained.tied
        while True:
            seed = self._random.randrange(2**32)
            finder = WitnessSearch(tied, "pieces", min(wanted, piece_bound(tied)), seed)
            adapted = stale = 0
            while stale < PATIENCE:
                stale += 1
                if finder.count > max(adapted, self.pieces):
                    adapted, stale = finder.count, 0
                    yield from self.adapt(self.untied(values_of(tied, finder.network())))
                if finder.finished():
                    break
                finder.step()
                yield
            yield

    def walking(self) -> Iterator[None]:
        """Walk from the best network, or from any whose parameters meet the condition."""
        while (start := self.best or self._any_parameters()) is None:
            yield
        walk, seen = Walk(self.constrained, start, self._random), self.pieces
        while True:
            if self.best is not None and self.pieces > seen:
                walk.go_to(self.best)
            promising = None
            for _ in range(MOVES):
                walk.step()
                if walk.pieces > self.pieces:
                    self.offer(promising := walk.values)
            if promising is not None and self.constrained.of_output:
                self._read_out(promising)
            seen = self.pieces
            yield

    def _any_parameters(self) -> Values | None:
        names = {free: f"p{place}" for place, free in enumerate(self.constrained.parameters)}
        facts = self.constrained.parameter_facts(names)
        script = smt.declarations(names.values()) + smt.assertions(facts)
        answer = Session(script).check(SECONDS, list(names.values()))
        if answer.status != "sat":
            return None
        model = {free: answer.values[name] for free, name in names.items()}
        return next(filter(self.constrained.allows, roundings(model)), None)
