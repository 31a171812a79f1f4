"""Upper bounds for one architecture: no signs of its minors leave room for more patterns.

The identities among the minors forbid some choices of their signs, and each choice forbids some
patterns. A SAT solver does the rest. A choice that is left may belong to no real network, so the
method can fail to show a true bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import product
from typing import NamedTuple

import z3
from gmpy2 import mpq

from graphs.network import Network
from theorems.language.proofs import Proof
from theorems.provers.regions.identities import Identity, Minors, identities

MOST_RELUS = 8  # Past this there are too many minors to list.


@dataclass(frozen=True)
class ByIdentities(Proof):
    """Polynomial ``factors`` in the weights and biases, and ``identities`` among them."""

    RULE = "identities"
    variables: Sequence[tuple[int, int | None]]
    factors: Sequence[Sequence[tuple[mpq, Sequence[int]]]]
    identities: Sequence[Identity]


class Outcome(NamedTuple):
    """A ``proof`` of the bound, or how many patterns the signs ``allow``, or neither in time."""

    proof: ByIdentities | None = None
    allow: int | None = None


def bound_by_signs(network: Network, regions: int, seconds: float) -> Outcome:
    """Try to show that no parameters give more activation regions."""
    return _signs_of(network).at_most(regions, seconds)


class _Signs:
    """The question to the solver, which keeps what it has learnt from one bound to the next."""

    def __init__(self, network: Network) -> None:
        self._network, self._minors = network, Minors(network)
        self._identities = identities(self._minors)
        self._context = z3.Context()
        self._solver = z3.SolverFor("QF_FD", self._context)
        self._flag = cache(lambda name: z3.Bool(name, self._context))
        self._is_negative = cache(self._parity)
        self._more_than = self._counter("")
        self._used = [z3.FreshBool(ctx=self._context) for _ in self._identities]
        for used, (pattern, summands) in zip(self._used, self._identities, strict=True):
            signs = [self._is_negative(each.number < 0, each.factors) for each in summands]
            excuses = [z3.Not(used), z3.Not(self._flag(f"p{pattern}"))]
            self._solver.add(z3.Or(*excuses, *signs), z3.Or(*excuses, z3.Not(z3.And(signs))))

    def _parity(self, start: bool, factors: tuple[int, ...]) -> z3.BoolRef:
        return reduce(z3.Xor, map(self._flag, factors), z3.BoolVal(start, self._context))

    def _counter(self, prefix: str) -> list[z3.BoolRef]:
        """Flag k implies that more than k patterns which start like this occur."""
        occurs, never = self._flag(f"p{prefix}"), z3.BoolVal(False, self._context)
        if len(prefix) == self._minors.relus:
            return [occurs]
        off, on = (self._counter(prefix + state) for state in "01")
        self._solver.add(*(z3.Implies(self._flag(f"p{prefix}{state}"), occurs) for state in "01"))
        flags = [z3.FreshBool(ctx=self._context) for _ in off + on]
        for (i, a), (j, b) in product(enumerate([*off, never]), enumerate([*on, never])):
            if i + j < len(flags):
                self._solver.add(z3.Implies(flags[i + j], z3.Or(a, b)))
        return flags

    def at_most(self, regions: int, seconds: float) -> Outcome:
        self._solver.set(timeout=max(1, int(1000 * seconds)))
        answer = self._solver.check(self._more_than[regions], *self._used)
        if answer == z3.unsat:
            core = {flag.get_id() for flag in self._solver.unsat_core()}
            pairs = zip(self._used, self._identities, strict=True)
            return Outcome(self._proof([each for flag, each in pairs if flag.get_id() in core]))
        if answer == z3.unknown:
            return Outcome()
        model, patterns = self._solver.model(), product("01", repeat=self._minors.relus)
        return Outcome(allow=sum(z3.is_true(model[self._flag("p" + "".join(p))]) for p in patterns))

    def _proof(self, needed: list[Identity]) -> ByIdentities:
        factors = [
            [
                (mpq(number), [place for place, power in enumerate(powers) for _ in range(power)])
                for powers, number in factor.terms()
            ]
            for factor in self._minors.factors
        ]
        return ByIdentities(list(self._minors.places.values()), factors, needed)


_signs_of = lru_cache(maxsize=1)(_Signs)
