"""The activation cases of a network with free parameters, without those that are empty.

Pre-activations are polynomials in the inputs and the parameters. Anything else in a weight, such
as ``sqrt(2)`` or ``1/a``, counts as one more unknown, which can only keep an empty case.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy
import z3

from graphs.assign import without_unused
from graphs.convert import to_sympy
from graphs.limits import MAX_CASES, MAX_TERMS, check_limit
from graphs.network import Free, Network, Node, Value

Polynomial: TypeAlias = Any  # an element of a sympy polynomial ring

# What z3 may spend on one question. The first is the same on every machine.
SOLVER_STEPS = 200_000
SOLVER_MILLISECONDS = 2_000


class _Sign(NamedTuple):
    """``polynomial > 0`` if on, else ``polynomial <= 0``."""

    polynomial: Polynomial
    on: bool

    def negated(self) -> _Sign:
        return _Sign(self.polynomial, not self.on)

    def relation(self) -> sympy.Basic:
        relation = sympy.Gt if self.on else sympy.Le
        return relation(self.polynomial.as_expr(), 0)


def activation_cases(
    network: Network, variables: Sequence[sympy.Symbol], meanings: Mapping[Free, sympy.Expr]
) -> Iterator[tuple[sympy.Expr, sympy.Basic]]:
    """``(output, condition)`` for each case. The conditions are disjoint and cover everything."""
    network = without_unused(network)
    check_limit(len(meanings), MAX_TERMS, "parameters for a sympy Piecewise")
    unbound = _with_own_bias(network, meanings)
    check_limit(2 ** len(unbound), MAX_CASES, "activation cases")
    ring, atoms = sympy.sring([*variables, *map(_exact_floats, meanings.values())], domain=sympy.QQ)
    inputs = dict(zip(network.indices("input"), atoms, strict=False))
    lookup = dict(zip(meanings, atoms[len(variables) :], strict=True))
    solver = _Solver(ring)
    pending: list[tuple[list[Polynomial], list[_Sign]]] = [([], [])]
    cases = 1
    while pending:
        values, signs = pending.pop()
        for index, node in enumerate(network.nodes[len(values) :], len(values)):
            total = inputs[index] if index in inputs else _sum(node, values, lookup, ring)
            if node.kind == "relu":
                *others, (on, signs) = solver.sides(signs, total, index in unbound)
                pending += [([*values, total], other) for _, other in others]
                cases += len(others)
                check_limit(cases, MAX_CASES, "activation cases")
                total = total if on else ring.zero
            values.append(total)
        formula = values[network.indices("output")[0]].as_expr()
        yield sympy.collect(formula, variables), sympy.And(*(sign.relation() for sign in signs))


def _exact_floats(formula: sympy.Expr) -> sympy.Expr:
    return formula.xreplace({value: sympy.Rational(value) for value in formula.atoms(sympy.Float)})


def _with_own_bias(network: Network, meanings: Mapping[Free, sympy.Expr]) -> set[int]:
    """The neurons whose bias is a symbol of any sign that is used nowhere else.

    Whatever the earlier neurons do, such a neuron can be on and can be off.
    """
    values = (value for node in network.nodes for value in (node.bias, *node.weights))
    uses = Counter(s for v in values if isinstance(v, Free) for s in meanings[v].free_symbols)
    return {
        index
        for index in network.indices("relu")
        if (bias := meanings.get(network.nodes[index].bias)) is not None
        and uses[bias] == 1
        and bias.is_positive is None
        and bias.is_negative is None
    }


def _sum(
    node: Node, values: list[Polynomial], lookup: Mapping[Free, Polynomial], ring: Any
) -> Polynomial:
    def polynomial(value: Value) -> Polynomial:
        return lookup[value] if isinstance(value, Free) else ring(to_sympy(value))

    total = polynomial(node.bias)
    for source, weight in zip(node.sources, node.weights, strict=True):
        total = total + polynomial(weight) * values[source]
        check_limit(len(total), MAX_TERMS, "terms in a branch")
    return total


class _Solver:
    """Asks z3 which cases are empty. Only ``unsat`` removes anything."""

    def __init__(self, ring: Any) -> None:
        self._context = z3.Context()
        self._unknowns = [z3.Real(f"t{place}", self._context) for place in range(ring.ngens)]
        pairs = list(zip(ring.symbols, self._unknowns, strict=True))
        assumptions = [
            *(unknown > 0 for symbol, unknown in pairs if symbol.is_positive),
            *(unknown >= 0 for symbol, unknown in pairs if symbol.is_nonnegative),
            *(unknown < 0 for symbol, unknown in pairs if symbol.is_negative),
            *(unknown <= 0 for symbol, unknown in pairs if symbol.is_nonpositive),
        ]
        self._linear = z3.SimpleSolver(self._context)
        self._nonlinear = z3.Tactic("qfnra-nlsat", self._context).solver()
        for solver in (self._linear, self._nonlinear):
            solver.set(rlimit=SOLVER_STEPS, timeout=SOLVER_MILLISECONDS, ctrl_c=False)
            solver.add(*assumptions)
        self._conditions: dict[_Sign, Any] = {}

    def sides(
        self, signs: list[_Sign], total: Polynomial, either: bool
    ) -> list[tuple[bool, list[_Sign]]]:
        """Split a case by a pre-activation: one part, or the part that is on and then the rest."""
        on = _Sign(total, True)
        if either:
            return [(True, [*signs, on]), (False, [*signs, on.negated()])]
        if total.is_ground:
            return [(total.LC > 0, signs)]
        if self._is_empty([*signs, on]):
            return [(False, signs)]
        if self._is_empty([*signs, _Sign(-total, True)]):
            return [(True, signs)]
        return [(side.on, self._tightened(signs, side)) for side in (on, on.negated())]

    def _tightened(self, signs: list[_Sign], new: _Sign) -> list[_Sign]:
        """``signs`` and ``new``, without the conditions that the others now imply."""
        kept = [*signs, new]
        for sign in signs:
            others = [other for other in kept if other is not sign]
            if self._is_empty([*others, sign.negated()]):
                kept = others
        return kept

    def _is_empty(self, signs: list[_Sign]) -> bool:
        linear = all(sign.polynomial.is_linear for sign in signs)
        solver = self._linear if linear else self._nonlinear
        solver.push()
        solver.add(*map(self._condition, signs))
        answer = solver.check()
        solver.pop()
        return bool(answer == z3.unsat)

    def _condition(self, sign: _Sign) -> Any:
        if sign not in self._conditions:
            total = z3.Sum([self._monomial(*term) for term in sign.polynomial.items()])
            self._conditions[sign] = total > 0 if sign.on else total <= 0
        return self._conditions[sign]

    def _monomial(self, powers: tuple[int, ...], coefficient: object) -> Any:
        factors = (u for u, power in zip(self._unknowns, powers, strict=True) for _ in range(power))
        return z3.Product(z3.RealVal(str(coefficient), self._context), *factors)
