"""Asking z3 for parameters that match a function at some probes, and adding probes as needed.

A probe is one side of a point, or one far end, where the network must have the function's line.
Any network that computes the function passes every probe, so ``unsat`` rules out all real
parameters. A model is only a candidate, and is compared exactly.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import NamedTuple

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network, Value
from graphs.rationals import ONE, ZERO
from theorems.maxima.problem import Json
from theorems.provers.solver import roundings, solve

MAX_PATTERNS = 20_000  # on/off patterns, times probes
MAX_NODES = 100


class Probe(NamedTuple):
    """Just to the left (-1) or right (1) of a point, or with None far out on that side."""

    point: mpq | None
    side: int


def _literal(number: mpq | int) -> str:
    size = f"{abs(number.numerator)}.0"
    size = size if number.denominator == 1 else f"(/ {size} {number.denominator}.0)"
    return f"(- {size})" if number < 0 else size


class Prober:
    """The search for one function in one architecture. It can be given time again and again."""

    def __init__(self, template: Network, target: PiecewiseLinear) -> None:
        self.template, self.target = template, target
        self.names = {free: f"p{i}" for i, free in enumerate(template.free_parameters())}
        self.probes = [Probe(point, side) for point in target.breakpoints for side in (-1, 1)]
        for end, side in zip(target.domain, (-1, 1), strict=True):
            self.probes.append(Probe(end, side if end is None else -side))
        self.found: dict[Free, mpq] | None = None
        self.proof: Json | None = None
        self._seed = 0

    def worth_trying(self) -> bool:
        """Whether the question is still open, and the query of a size that z3 can take."""
        patterns = len(self.probes) << len(self.template.indices("relu"))
        small = patterns <= MAX_PATTERNS and len(self.template.nodes) <= MAX_NODES
        return small and self.found is None and self.proof is None

    def work(self, seconds: float) -> None:
        """Add probes until a model is right, or there is none, or time is up."""
        deadline, names = time.monotonic() + seconds, list(self.names.values())
        self._seed += 1  # z3's times are heavy-tailed, so each try is a fresh one
        tactic = f"(using-params smt :random_seed {self._seed})"
        while self.worth_trying():
            answer = solve(self.script(), deadline - time.monotonic(), names, tactic)
            if answer.status == "unsat":
                probes = [[None if x is None else str(x), side] for x, side in self.probes]
                hints = {"random_seed": self._seed}
                self.proof = {"rule": "probes", "probes": probes, "hints": hints}
            if answer.status != "sat" or not self._learn(answer.values):
                return

    def _learn(self, model: Mapping[str, mpq]) -> bool:
        """Keep the model if a rounding of it is right. Else add a probe, and say if it is new."""
        for values in roundings({free: model[name] for free, name in self.names.items()}):
            function = output_function(assign(self.template, values), self.target.domain)
            if function == self.target:
                self.found = values
                return False
        probe = Probe(_worst_point(function - self.target), 1)
        if new := probe not in self.probes:
            self.probes.append(probe)
        return new

    def script(self) -> str:
        """The query, in SMT-LIB."""
        lines = [f"(declare-const {name} Real)" for name in self.names.values()]
        for probe in self.probes:
            lines.append(f"(assert {self._follows(probe, self._line_at(probe), [])})")
        return "\n".join(lines)

    def _line_at(self, probe: Probe) -> tuple[mpq, mpq]:
        x, side = probe
        passed = sum(side > 0 if x is None else (x, side) > (p, 0) for p in self.target.breakpoints)
        return self.target.slopes[passed], self.target.intercepts[passed]

    def _term(self, value: Value) -> str:
        return self.names[value] if isinstance(value, Free) else _literal(value)

    def _follows(self, probe: Probe, line: tuple[mpq, mpq], known: list[tuple[str, str]]) -> str:
        """A tree over the states of the remaining neurons, with the output's line at each leaf."""
        node, name = self.template.nodes[len(known)], f"n{len(known)}"
        edges = list(zip(map(self._term, node.weights), node.sources, strict=True))
        starts = (_literal(node.kind == "input"), self._term(node.bias))
        slope, intercept = (
            f"(+ 0.0 {start}{''.join(f' (* {w} {known[s][part]})' for w, s in edges)})"
            for part, start in enumerate(starts)
        )
        if node.kind == "output":
            return f"(and (= {slope} {_literal(line[0])}) (= {intercept} {_literal(line[1])}))"
        rest = self._follows(probe, line, [*known, (f"{name}s", f"{name}i")])
        if node.kind == "relu":
            rise = f"(* {_literal(probe.side)} {name}s)"
            value = f"(+ (* {_literal(probe.point or ZERO)} {name}s) {name}i)"
            first, second = (rise, value) if probe.point is None else (value, rise)
            on = f"(or (> {first} 0.0) (and (= {first} 0.0) (> {second} 0.0)))"
            rest = f"(ite {on} {rest} {self._follows(probe, line, [*known, ('0.0', '0.0')])})"
        return f"(let (({name}s {slope}) ({name}i {intercept})) {rest})"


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
