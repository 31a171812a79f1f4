"""Expressions as polynomials, in whatever is not a sum, a product or a fixed power."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

from checks.lean import expressions as e
from checks.lean.expressions import FIELD, INT, NAT, Expr, Unsupported

MAX_TERMS = 2000

Monomial = tuple[int, ...]  # the numbers of its atoms, falling, so later atoms lead
Polynomial = dict[Monomial, Fraction]


def combined(p: Polynomial, q: Polynomial, weight: Fraction | int = 1) -> Polynomial:
    """The first, plus a multiple of the second."""
    found = {m: p.get(m, 0) + weight * q.get(m, Fraction(0)) for m in p | q}
    return {m: c for m, c in found.items() if c}


def times(p: Polynomial, q: Polynomial) -> Polynomial:
    if len(p) * len(q) > MAX_TERMS**2 // 100:
        raise Unsupported("arithmetic on so large a polynomial")
    found: Polynomial = {}
    for m, a in p.items():
        for n, b in q.items():
            both = tuple(sorted(m + n, reverse=True))
            found[both] = found.get(both, 0) + a * b
    return {m: c for m, c in found.items() if c}


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """The first over the second, if that divides it."""
    rest = tuple(sorted((Counter(monomial) - Counter(divisor)).elements(), reverse=True))
    return rest if len(rest) + len(divisor) == len(monomial) else None


def is_ring_operation(of: Expr) -> bool:
    return of.op in ("+", "*", "neg") or (of.op == "-" and of.sort != NAT)


def is_fixed_power(of: Expr) -> bool:
    return of.op == "^" and of.args[1].op == "number" and of.args[1].sort == NAT


def lifted(of: Expr) -> Expr:
    """The expression in the field, with casts moved inwards as the tactic ``casts`` moves them."""
    if of.op == "cast":
        return lifted(of.args[0])
    if of.op == "number":
        return e.number(int(of.name))
    if is_ring_operation(of) or (of.op, of.sort) == ("/", FIELD):
        return Expr(of.op, tuple(map(lifted, of.args)), FIELD)
    return lifted(of.args[0]) ** of.args[1] if of.op == "^" else e.cast(of)


@dataclass
class Ring:
    """Numbers the atoms. A whole number and its cast into the field are different atoms."""

    atoms: list[Expr] = field(default_factory=list)
    _known: dict[Expr, Polynomial] = field(default_factory=dict)

    def polynomial(self, of: Expr) -> Polynomial:
        if of not in self._known:
            self._known[of] = self._expanded(of)
        return self._known[of]

    def _expanded(self, of: Expr) -> Polynomial:
        if of.sort == FIELD and (plain := lifted(of)) != of:
            return self.polynomial(plain)
        if of.op == "number":
            return combined({}, {(): Fraction(of.name)})
        if (of.op, of.sort) == ("cast", INT):
            return self.polynomial(of.args[0])
        if is_ring_operation(of):
            parts = [*map(self.polynomial, of.args)]
            if of.op == "*":
                return times(*parts)
            first, second = ({}, parts[0]) if of.op == "neg" else parts
            return combined(first, second, 1 if of.op == "+" else -1)
        if (of.op, of.sort) == ("/", FIELD):
            top, bottom = of.args
            if bottom.op == "number" and int(bottom.name):
                return combined({}, self.polynomial(top), 1 / Fraction(bottom.name))
            return self.polynomial(top * Expr("inverse", (bottom,), FIELD))
        if is_fixed_power(of):
            if (power := int(of.args[1].name)) > MAX_TERMS:
                raise Unsupported("arithmetic on so large a power")
            return reduce(times, [self.polynomial(of.args[0])] * power, {(): Fraction(1)})
        self._meet_parts(of)
        self.atoms.append(of)
        return {(len(self.atoms) - 1,): Fraction(1)}

    def _meet_parts(self, atom: Expr) -> None:
        """Number what an atom is made of before the atom, so that equations take it apart."""
        for part in atom.args[0].args if atom.op == "cast" else atom.args:
            if part.sort in e.NUMERIC:
                self.polynomial(e.cast(part) if atom.sort == FIELD else part)

    def expression(self, polynomial: Polynomial) -> Expr:
        """A polynomial in atoms of the field, written out."""

        def term(monomial: Monomial, weight: Fraction) -> Expr:
            factors = [self.atoms[atom] for atom in monomial]
            return reduce(
                Expr.__mul__, factors if weight == 1 and factors else [e.number(weight), *factors]
            )

        terms = [term(*each) for each in sorted(polynomial.items(), reverse=True)]
        return reduce(Expr.__add__, terms) if terms else e.number(0)
