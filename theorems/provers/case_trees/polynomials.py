"""Polynomials in the free parameters, which are numbered from 0."""

from collections.abc import Iterable, Mapping
from math import prod
from typing import TypeAlias

from gmpy2 import mpq

Monomial: TypeAlias = tuple[int, ...]
Polynomial: TypeAlias = "frozenset[tuple[Monomial, mpq]]"

MAX_TERMS = 200_000


class TooLarge(Exception):
    """The case is past what the prover can hold. It stays open."""


def constant(value: "mpq | int") -> Polynomial:
    return frozenset({((), mpq(value))} if value else ())


def variable(number: int) -> Polynomial:
    return frozenset({((number,), mpq(1))})


NOUGHT, UNIT = constant(0), constant(1)


def _collect(terms: Iterable[tuple[Monomial, mpq]]) -> Polynomial:
    total: dict[Monomial, mpq] = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, 0) + coefficient
    return frozenset(term for term in total.items() if term[1])


def dot(*pairs: tuple[Polynomial, Polynomial]) -> Polynomial:
    """The sum of the products of the pairs."""
    if sum(len(left) * len(right) for left, right in pairs) > MAX_TERMS:
        raise TooLarge
    return _collect(
        (tuple(sorted(m + n)), c * d) for left, right in pairs for m, c in left for n, d in right
    )


def negated(polynomial: Polynomial) -> Polynomial:
    return frozenset((monomial, -coefficient) for monomial, coefficient in polynomial)


def substituted(polynomial: Polynomial, values: Mapping[int, int]) -> Polynomial:
    return _collect(
        (tuple(v for v in m if v not in values), c * prod(values.get(v, 1) for v in m))
        for m, c in polynomial
    )


def smt_number(value: mpq) -> str:
    size = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        size = f"(/ {size} {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


def smt_term(polynomial: Polynomial) -> str:
    """SMT-LIB text, in which parameter 3 is ``p3``."""
    terms = (
        f"(* {smt_number(c)} {' '.join(f'p{v}' for v in m)})" if m else smt_number(c)
        for m, c in sorted(polynomial)
    )
    return f"(+ 0.0 {' '.join(terms)})" if polynomial else "0.0"
