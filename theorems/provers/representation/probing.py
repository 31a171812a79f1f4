"""Asking z3 for parameters that match a function at some probes, and adding probes as needed.

A probe is one side of a point, or one far end, where the network has the function's affine map.
Any network that computes the function passes every probe, so ``unsat`` rules out all real
parameters. A model is only a candidate, and is compared exactly.
"""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.evaluate import evaluate, output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network, Value
from graphs.partition.budget import Budget
from graphs.rationals import ONE, ZERO
from theorems.language.encoding import Json, to_json
from theorems.provers.representation.local import Form, height, local, telling_point
from theorems.provers.representation.proofs import Point
from theorems.provers.smt import literal, term_of
from theorems.provers.solver import roundings, solve

MAX_PATTERNS = 20_000  # on/off patterns, times probes
MAX_NODES = 100
FIRST_SLICE = 0.4  # seconds for each method in the first round


class Probe(NamedTuple):
    """Just to the left (-1) or right (1) of a point, or with None far out on that side."""

    point: mpq | None
    side: int


class Demand(NamedTuple):
    """The affine map ``form`` at point + side * (e, e**2, ...) for a small e, or far out."""

    point: Point | None
    side: int
    form: Form


class _Search(ABC):
    """The search for one function in one architecture. It can be given time again and again."""

    def __init__(self, template: Network) -> None:
        self.template = template
        self.names = {free: f"p{i}" for i, free in enumerate(template.free_parameters())}
        self.found: dict[Free, mpq] | None = None
        self.proof: Json | None = None
        self._seed = 0

    @abstractmethod
    def _demands(self) -> list[Demand]:
        """What the function is at each probe."""

    @abstractmethod
    def _listed(self) -> Json:
        """The probes, as a proof gives them."""

    @abstractmethod
    def _learn(self, model: Mapping[Free, mpq]) -> bool:
        """Keep the model if a rounding of it is right. Else add a probe, and say if it is new."""

    def worth_trying(self) -> bool:
        """Whether the question is still open, and the query of a size that z3 can take."""
        if self.found is not None or self.proof or len(self.template.nodes) > MAX_NODES:
            return False
        return len(self._demands()) << len(self.template.indices("relu")) <= MAX_PATTERNS

    def work(self, seconds: float) -> None:
        """Add probes until a model is right, or there is none, or time is up."""
        deadline, names = time.monotonic() + seconds, list(self.names.values())
        self._seed += 1  # z3's times are heavy-tailed, so each try is a fresh one
        tactic = f"(using-params smt :random_seed {self._seed})"
        while self.worth_trying():
            answer = solve(self.script(), deadline - time.monotonic(), names, tactic)
            if answer.status == "unsat":
                hints = {"random_seed": self._seed}
                self.proof = {"rule": "probes", **self._listed(), "hints": hints}
            if answer.status != "sat":
                return
            if not self._learn({free: answer.values[name] for free, name in self.names.items()}):
                return

    def script(self) -> str:
        """The query, in SMT-LIB."""
        lines = [f"(declare-const {name} Real)" for name in self.names.values()]
        lines += [f"(assert {self._follows(demand, [])})" for demand in self._demands()]
        return "\n".join(lines)

    def _term(self, value: Value) -> str:
        return term_of(value, self.names)

    def _follows(self, demand: Demand, known: list[list[str]]) -> str:
        """A tree over the states of the remaining neurons, with the output's map at each leaf."""
        index, node = len(known), self.template.nodes[len(known)]
        edges = list(zip(map(self._term, node.weights), node.sources, strict=True))
        starts = [literal(at == index) for at in self.template.indices("input")]
        form = [
            f"(+ 0.0 {start}{''.join(f' (* {w} {known[s][part]})' for w, s in edges)})"
            for part, start in enumerate([*starts, self._term(node.bias)])
        ]
        if node.kind == "output":
            pairs = zip(form, map(literal, demand.form), strict=True)
            return f"(and {' '.join(f'(= {ours} {wanted})' for ours, wanted in pairs)})"
        names = [f"n{index}_{part}" for part in range(len(form))]
        rest = self._follows(demand, [*known, names])
        if node.kind == "relu":
            idle = self._follows(demand, [*known, ["0.0"] * len(form)])
            rest = f"(ite {_is_positive(names, demand)} {rest} {idle})"
        bound = " ".join(f"({name} {part})" for name, part in zip(names, form, strict=True))
        return f"(let ({bound}) {rest})"


def _is_positive(form: list[str], demand: Demand) -> str:
    """A form has the sign of the first of its height and its slopes that is not zero."""
    *slopes, intercept = form
    rises = [f"(* {literal(demand.side)} {slope})" for slope in slopes]
    steps = (f"(* {literal(x)} {a})" for x, a in zip(demand.point or (), slopes, strict=False))
    signs = [f"(+ {' '.join(steps)} {intercept})", *rises] if demand.point else [*rises, intercept]
    condition = f"(> {signs[-1]} 0.0)"
    for sign in reversed(signs[:-1]):
        condition = f"(or (> {sign} 0.0) (and (= {sign} 0.0) {condition}))"
    return condition


class Prober(_Search):
    """For one input. The first probes are both sides of each breakpoint, and the two ends."""

    def __init__(self, template: Network, target: PiecewiseLinear) -> None:
        super().__init__(template)
        self.target = target
        self.probes = [Probe(point, side) for point in target.breakpoints for side in (-1, 1)]
        for end, side in zip(target.domain, (-1, 1), strict=True):
            self.probes.append(Probe(end, side if end is None else -side))

    def _demands(self) -> list[Demand]:
        target, demands = self.target, []
        for x, side in self.probes:
            passed = bisect_right if side > 0 else bisect_left
            piece = -(side > 0) if x is None else passed(target.breakpoints, x)
            line = target.slopes[piece], target.intercepts[piece]
            demands.append(Demand(None if x is None else (x,), side, line))
        return demands

    def _listed(self) -> Json:
        return {"probes": to_json(self.probes)}

    def _learn(self, model: Mapping[Free, mpq]) -> bool:
        for values in roundings(model):
            function = output_function(assign(self.template, values), self.target.domain)
            if function == self.target:
                self.found = values
                return False
        probe = Probe(_worst_point(function - self.target), 1)
        if new := probe not in self.probes:
            self.probes.append(probe)
        return new


class PointProber(_Search):
    """For several inputs. The first probes are a point for each known affine map."""

    def __init__(
        self, template: Network, source: Network, maps: Mapping[Form, Point], budget: Budget
    ) -> None:
        super().__init__(template)
        self._source, self._budget, self._chance = source, budget, Random(0)
        self._forms = {point: form for form, point in maps.items()}

    def _demands(self) -> list[Demand]:
        return [Demand(point, 1, form) for point, form in self._forms.items()]

    def _listed(self) -> Json:
        return {"points": to_json([*self._forms])}

    def _learn(self, model: Mapping[Free, mpq]) -> bool:
        for values in roundings(model):
            network = assign(self.template, values)
            if all(evaluate(network, at) == [height(f, at)] for at, f in self._forms.items()):
                point = telling_point(self._source, network, self._budget, self._chance)
                if point is None:
                    self.found = values
                    return False
                self._forms[point] = local(self._source, point).form
                return True
        return False  # The model is irrational, and the next try has another seed.


def _worst_point(error: PiecewiseLinear) -> mpq:
    """A short number inside the domain, near which a candidate is furthest off."""
    low, high = error.domain
    marks = [x for x in (low, *error.breakpoints) if x is not None] or [(high or ZERO) - ONE]
    if high is not None:
        marks.append((marks[-1] + high) / 2)
    worst = max(marks, key=lambda x: abs(error(x)))
    for rounded in roundings({0: worst}):
        x = rounded[0]
        inside = (low is None or low <= x) and (high is None or x < high)
        if inside and 2 * abs(error(x)) >= abs(error(worst)):
            return x
    return worst
