"""Deciding one case exactly: by multipliers where linear arithmetic is enough, else by nlsat."""

from functools import lru_cache
from math import gcd, lcm
from typing import Any, NamedTuple

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.network import Free, Network
from theorems.provers.case_trees.cases import Case
from theorems.provers.case_trees.inequalities import System, system
from theorems.provers.case_trees.polynomials import Monomial, smt_number, smt_term
from theorems.provers.case_trees.shape import Shape
from theorems.provers.solver import ORDERINGS, roundings, solve, solve_polynomial

LINEAR_SECONDS = 2.0


class Decision(NamedTuple):
    """A leaf that closes the case, or parameters in it, or neither."""

    leaf: dict[str, Any] | None = None
    values: dict[Free, mpq] | None = None


def multipliers(facts: System, seconds: float) -> dict[str, int] | None:
    """Positive whole multiples of some facts that sum to zero, term by term."""
    names = [f"m{place}" for place in range(len(facts.positive))]
    columns: dict[Monomial, list[str]] = {}
    for name, polynomial in zip(names, facts.positive.values(), strict=True):
        for monomial, coefficient in polynomial:
            columns.setdefault(monomial, []).append(f"(* {smt_number(coefficient)} {name})")
    script = [
        "(set-logic QF_LRA)",
        *(f"(declare-const {name} Real)(assert (>= {name} 0))" for name in names),
        *(f"(assert (= (+ 0 {' '.join(terms)}) 0))" for terms in columns.values()),
        f"(assert (= (+ 0 {' '.join(names)}) 1))",
    ]
    answer = solve("\n".join(script), seconds, names)
    if answer.status != "sat":
        return None
    for values in roundings(dict(zip(facts.positive, answer.values.values(), strict=True))):
        total: dict[Monomial, mpq] = {}
        for name, value in values.items():
            for monomial, coefficient in facts.positive[name]:
                total[monomial] = total.get(monomial, 0) + value * coefficient
        if any(values.values()) and not any(total.values()):
            scale = lcm(*(int(value.denominator) for value in values.values()))
            whole = {name: int(value * scale) for name, value in values.items() if value}
            return {name: value // gcd(*whole.values()) for name, value in whole.items()}
    return None


@lru_cache(maxsize=64)
def _decided(_shape: Shape) -> dict[object, Decision]:
    return {}


def decide(case: Case, seconds: float) -> Decision:
    """Whether any real parameters lie in the case. An answer serves for every bound."""
    signs, decided = case.agreed_signs(), _decided(case.shape)
    key = case.last, case.cells, frozenset(signs.items())
    if decided.get(key, Decision()) == Decision():
        decided[key] = _solved(
            case.shape, system(case.shape, case.cells, case.last, signs), seconds
        )
    return decided[key]


def _solved(shape: Shape, facts: System, seconds: float) -> Decision:
    if found := multipliers(facts, min(seconds, LINEAR_SECONDS)):
        return Decision({"multipliers": found})
    used = {v for p in facts.positive.values() for monomial, _ in p for v in monomial}
    numbers = sorted(used | set(facts.units))
    script = [
        *(f"(declare-const p{number} Real)" for number in numbers),
        *(f"(assert (or (= p{number} 1.0) (= p{number} (- 1.0))))" for number in facts.units),
        *(f"(assert (> {smt_term(polynomial)} 0.0))" for polynomial in facts.positive.values()),
    ]
    answer, attempt = solve_polynomial("\n".join(script), seconds, [f"p{n}" for n in numbers])
    if answer.status == "sat":
        values = {**facts.fixed, **dict(zip(numbers, answer.values.values(), strict=True))}
        return Decision(values={shape.parameters[n]: mpq(value) for n, value in values.items()})
    if answer.status == "unsat":
        return Decision({"nlsat": ORDERINGS[attempt % len(ORDERINGS)]})
    return Decision()


def repeated(shape: Shape, relu: int, values: dict[Free, mpq]) -> dict[Free, mpq]:
    """The values, with the other ReLUs of a plain layer made the negative of its first.

    So one is on at every earlier kink. Nudges then part their zeros.
    """
    values = dict(values)
    for later in shape.stage[relu][1:]:
        values[shape.nodes[later].bias] = -values.get(shape.nodes[relu].bias, mpq(0))
        for source, weight in shape.edges[later].items():
            values[weight] = -values.get(shape.edges[relu][source], mpq(1))
    return values


def witness(shape: Shape, values: dict[Free, mpq], pieces: int) -> Network | None:
    """A network with short numbers near the values, and more than ``pieces`` pieces.

    The values lie in an open set in which almost every point will do, but they may be special, so
    they are also tried with a small irregular nudge.
    """
    irregular = {
        free: mpq(pow(7, place + 5, 1009) + 1, 1000) for place, free in enumerate(shape.parameters)
    }
    small = {
        free: mpq(place + 1) for place, free in enumerate(shape.parameters) if free not in values
    }
    for rest in (
        {free: value - min(small.values()) + 1 for free, value in small.items()},
        irregular,
    ):
        for rounded in roundings(values):
            if (network := assign(shape.network, rest | rounded)) and _exceeds(network, pieces):
                return network
    for digits in (1, 2, 4, 8, 16, 32, 50):
        nudged = {free: value + irregular[free] / 10**digits for free, value in values.items()}
        for rounded in roundings(nudged):
            if _exceeds(network := assign(shape.network, irregular | rounded), pieces):
                return network
    return None


def _exceeds(network: Network, pieces: int) -> bool:
    return output_function(network).pieces > pieces
