"""Whether the networks that meet a side condition hold one with a given function."""

from __future__ import annotations

import time
from collections.abc import Mapping

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network
from theorems.provers import smt
from theorems.provers.conditions.constrained import Constrained, Values, values_of
from theorems.provers.conditions.repair import Change, rescaled
from theorems.provers.conditions.tree import SignTree
from theorems.provers.representation.probing import Prober
from theorems.provers.solver import roundings


class _ProberWithin(Prober):
    """Its models meet the condition. Its proofs need the condition, so they are of no use."""

    def __init__(self, constrained: Constrained, target: PiecewiseLinear) -> None:
        super().__init__(constrained.template, target)
        self._constrained = constrained

    def script(self) -> str:
        facts = self._constrained.facts_of_function(self.names, self.target)
        return f"{super().script()}\n{smt.assertions(facts)}"


class Fit:
    """``network`` is set once one is found, and ``tree.proof()`` once there is shown to be none."""

    def __init__(self, constrained: Constrained, target: PiecewiseLinear) -> None:
        self.constrained, self.target = constrained, target
        self.network: Network | None = None
        self.tree = SignTree(constrained, target.pieces - 1, self._offer_model, target)
        self._steps = self.tree.steps()
        self._prober = _ProberWithin(constrained, target)

    def _offer(self, values: Values | None) -> None:
        constrained = self.constrained
        if values is None or self.network or not constrained.pieces(values):
            return
        if constrained.counted(constrained.function(values)) == self.target:
            self.network = assign(constrained.template, values)

    def _offer_model(self, model: Mapping[Free, mpq]) -> None:
        for values in roundings(model):
            self._offer(values)

    def adapt(self, network: Network) -> None:
        """Try a network with the right function, as it is and with its nodes rescaled."""
        self._offer(values := values_of(self.constrained.template, network))
        if not self.network:
            self._offer(rescaled(self.constrained, values, Change(), same_output=True))

    def is_open(self) -> bool:
        """Whether it is unsettled, and more work could settle it."""
        has_method = self._prober.worth_trying() or not self.tree.stuck
        return has_method and not self.network and not self.tree.proof()

    def work(self, seconds: float, deadline: float) -> None:
        """Give each method so many seconds."""
        self._prober.work(min(seconds, deadline - time.monotonic()))
        self._offer(self._prober.found)
        self._prober.found, self.tree.deadline = None, deadline
        stop = min(time.monotonic() + seconds, deadline)
        while self.is_open() and not self.tree.stuck and time.monotonic() < stop:
            next(self._steps)
