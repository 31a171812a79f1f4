"""Hints that tie powers to each other, chosen by comparing their exponents as polynomials."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import permutations

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import Hint, by
from checks.lean.arithmetic.polynomials import Polynomial, Ring, combined, quotient, times
from checks.lean.expressions import FIELD, INT, NAT, Expr

MAX_FIXED_EXPONENT = 200
MAX_MULTIPLE = 6


def powers_in(ring: Ring) -> list[Expr]:
    found = (atom for atom in ring.atoms if (atom.op, atom.sort) == ("^", FIELD))
    return [power for power in found if power.args[1].sort == NAT]


def compared(powers: Sequence[Expr], exponents: Mapping[Expr, Polynomial]) -> Iterator[Hint]:
    """A larger base or exponent gives a larger power."""
    for p, q in permutations(powers, 2):
        (a, m), (b, n) = p.args, q.args
        sides = (a, b, m, n)
        if exponents[m] != exponents[n]:
            yield by("pow_mono", sides, a >= 0, a <= b, b >= 1, m <= n, p <= q)
            continue
        yield by("pow_eq", sides, a.equals(b), m.equals(n), p.equals(q))
        yield by("pow_le", sides, a >= 0, a <= b, m.equals(n), p <= q)
        yield by("pow_lt", sides, a >= 0, a < b, m.equals(n), m >= 1, p < q)


def raised(powers: Sequence[Expr], exponents: Mapping[Expr, Polynomial]) -> Iterator[Hint]:
    """Where one exponent is a small multiple of another, one power is a power of the other."""
    for p, q in permutations(powers, 2):
        (a, n), (b, m) = p.args, q.args
        for multiple in range(2, MAX_MULTIPLE + 1) if a == b else ():
            if not combined(exponents[n], exponents[m], -multiple):
                k, zero = e.number(multiple, NAT), e.number(0, NAT)
                says = p.equals(q**k * a**zero)
                yield by("pow_split", (a, n, m, k, zero), n.equals(m * k + zero), says)


def merged(p: Expr, q: Expr) -> Hint:
    (a, m), (b, n) = p.args, q.args
    return by("pow_mul", (a, b, m, n), m.equals(n), (p * q).equals((a * b) ** m))


def _natural(ring: Ring, polynomial: Polynomial) -> Expr | None:
    """The polynomial as a Nat, if its weights are whole and its atoms are casts."""
    atoms = {atom: ring.atoms[atom] for monomial in polynomial for atom in monomial}
    whole = all(weight.denominator == 1 for weight in polynomial.values())
    if not whole or any(atom.op != "cast" for atom in atoms.values()):
        return None
    natural = all(atom.args[0].sort == NAT for atom in atoms.values())
    sort = NAT if natural and all(weight > 0 for weight in polynomial.values()) else INT
    terms = []
    for monomial, weight in sorted(polynomial.items(), reverse=True):
        factors = [e.cast(atoms[atom].args[0], sort) for atom in monomial]
        factors += [e.number(weight, sort)] if weight != 1 or not factors else []
        terms.append(reduce(Expr.__mul__, factors))
    total = reduce(Expr.__add__, terms) if terms else e.number(0, NAT)
    return total if total.sort == NAT else Expr("toNat", (total,), NAT)


def _common_parts(ring: Ring, exponents: Sequence[Polynomial]) -> dict[Expr, Polynomial]:
    """For exponents such as 2m - 2, 2m - 1 and m, the largest that all are made of: m - 1."""
    shifts: dict[tuple[tuple[tuple[int, ...], Fraction], ...], int] = {}
    for each in exponents:
        moving = {monomial: weight for monomial, weight in each.items() if monomial}
        if moving and all(weight.denominator == 1 for weight in moving.values()):
            scale = math.gcd(*(weight.numerator for weight in moving.values()))
            key = tuple(sorted(combined({}, moving, Fraction(1, scale)).items()))
            shift = each.get((), 0) // scale
            shifts[key] = min(shift, shifts.get(key, shift))
    parts = [combined(dict(key), {(): Fraction(shift)}) for key, shift in shifts.items()]
    named = ((_natural(ring, part), part) for part in parts if part not in exponents)
    return {name: part for name, part in named if name is not None}


def split(
    ring: Ring, powers: Sequence[Expr], exponents: Mapping[Expr, Polynomial]
) -> Iterator[Hint]:
    """Where one exponent is a multiple of another, plus a rest, the power falls into two."""
    divisors = {**exponents, **_common_parts(ring, [*exponents.values()])}
    for power in powers:
        a, n = power.args
        whole = exponents[n]
        if not any(whole):
            fixed = _natural(ring, whole)
            if fixed is not None and 0 <= whole.get((), 0) <= MAX_FIXED_EXPONENT:
                says = power.equals(a**fixed)
                yield by("pow_eq", (a, a, n, fixed), a.equals(a), n.equals(fixed), says)
            continue
        for m, part in divisors.items():
            if part == whole or not any(part) or (left := quotient(max(whole), max(part))) is None:
                continue
            multiple = {left: whole[max(whole)] / part[max(part)]}
            rest = combined(whole, times(multiple, part), -1)
            if min([*multiple.values(), *rest.values()]) < 0 or (left and any(rest)):
                continue
            q, r = _natural(ring, multiple), _natural(ring, rest)
            if q is not None and r is not None:
                says = power.equals((a**q) ** m * a**r)
                yield by("pow_split", (a, n, q, m, r), n.equals(q * m + r), says)
