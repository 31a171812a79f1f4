"""Hints that take some algebra to find: completed squares, related inverses, and divisibility."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import permutations

import sympy

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import MAX_REMAINDERS, Hint, bridge, by, products
from checks.lean.arithmetic.integers import whole_product
from checks.lean.arithmetic.polynomials import Monomial, Polynomial, Ring
from checks.lean.arithmetic.values import value
from checks.lean.expressions import INT, NAT, Expr

SAMPLES = (2, 3, 5)


def _written(ring: Ring, polynomial: sympy.Poly) -> Expr:
    def monomial(powers: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(atom for atom in reversed(range(len(powers))) for _ in range(powers[atom]))

    return ring.expression({monomial(m): Fraction(c.p, c.q) for m, c in polynomial.terms()})


def _square_free(polynomial: sympy.Poly) -> tuple[sympy.Poly, sympy.Poly]:
    """A and B such that the polynomial is A times the square of B, with B as large as can be."""
    root = polynomial.one
    for factor, times in polynomial.sqf_list()[1]:
        root *= factor ** (times // 2)
    return polynomial.exquo(root**2), root


def _square_factor(ring: Ring, polynomial: sympy.Poly) -> Iterator[Hint]:
    """If a square of a sum divides the polynomial, the signs of the other factor's monomials."""
    factor, root = _square_free(polynomial)
    if not root.is_monomial:
        a, b = _written(ring, factor), _written(ring, root)
        yield by("times_square", (a, b), a >= 0, a * (b * b) >= 0)
        for monomial in ring.polynomial(a):
            for end in range(1, len(monomial)):
                before = ring.expression({monomial[:end]: Fraction(1)})
                yield from products(before, ring.atoms[monomial[end]])


def completed_squares(ring: Ring, polynomial: Polynomial) -> Iterator[Hint]:
    """The squares that a polynomial is made of, as far as it is quadratic in some atoms."""
    if all(len({*monomial}) == len(monomial) for monomial in polynomial):
        return
    atoms = sympy.symbols(f"atom:{len(ring.atoms)}")
    powers = {tuple(map(m.count, range(len(atoms)))): c for m, c in polynomial.items()}
    rest = sympy.Poly.from_dict(powers, *atoms, domain="QQ")
    if rest.total_degree() > 2:
        yield from _square_factor(ring, rest)
    for atom in atoms * 2:
        if rest.degree(atom) != 2:
            continue
        leading = rest.diff(atom).diff(atom)
        shifted, remainder = rest.diff(atom).div(leading)
        if remainder.is_zero:
            rest -= leading * shifted**2 * sympy.Rational(1, 2)
            factor, root = _square_free(leading)
            b = _written(ring, root * shifted)
            for a in (_written(ring, factor), _written(ring, -factor)):
                yield by("times_square", (a, b), a >= 0, a * (b * b) >= 0)


def related_inverses(ring: Ring) -> Iterator[Hint]:
    """Where one divisor seems to be a multiple of another, or of its square, so is its inverse."""
    for u, v in permutations((atom for atom in ring.atoms if atom.op == "inverse"), 2):
        (a,), (b,) = u.args, v.args
        for lemma, other, inverse in (("multiple", b, v), ("square", b * b, v * v)):
            points = (dict.fromkeys(e.variables(a, b), Fraction(n)) for n in SAMPLES)
            ratio, *others = {value(a / other, point) for point in points}
            if ratio and not others:
                c, d = e.number(ratio), e.number(1 / ratio)
                given = (c * d).equals(1), a.equals(c * other)
                yield by(f"inverse_{lemma}", (a, b, c, d), *given, u.equals(d * inverse))


def factored_inverses(ring: Ring) -> Iterator[Hint]:
    """The inverse of a product, of a root, and of the larger of two numbers."""
    inverses = [atom for atom in ring.atoms if atom.op == "inverse"]
    for u in inverses:
        match u.args[0].op, u.args[0].args:
            case "*", (a, b) if a.op != "number" and b.op != "number":
                parts = (Expr("inverse", (each,), e.FIELD) for each in (a, b))
                yield by("inverse_mul", (a, b), u.equals(reduce(Expr.__mul__, parts)))
            case "*", (a, b) if a.op == "number" and int(a.name):
                yield by("inverse_scaled", (a, b), u.equals(Expr("inverse", (b,), e.FIELD) / a))
            case "root", (n, a):
                yield by("inverse_root", (n, a), n >= 1, a >= 0, (u**n).equals(e.number(1) / a))
    for u, v in permutations(inverses, 2):
        (a,), (b,) = u.args, v.args
        yield by("inverse_le", (a, b), a > 0, a <= b, v <= u)


def fixed_powers(ring: Ring, monomials: Iterable[Monomial]) -> Iterator[Hint]:
    """Powers of single atoms are positive, and are in the order of these atoms."""
    pure = [(ring.atoms[m[0]], e.number(len(m), NAT)) for m in monomials if len({*m}) == 1 < len(m)]
    pure = [(a, n) for a, n in pure if a.sort == e.FIELD]
    for a, n in pure:
        yield by("pow_pos", (a, n), a > 0, a**n > 0)
    for (a, m), (b, n) in permutations(pure, 2):
        if m == n:
            yield by("pow_le", (a, b, m, n), a >= 0, a <= b, m.equals(n), a**m <= b**n)


def whole_signs(ring: Ring, monomial: Monomial) -> Iterator[Hint]:
    """A product of natural numbers is not negative, and nor is a square."""
    atoms = [ring.atoms[atom] for atom in monomial]
    if len(atoms) > 1 and all(atom.sort == NAT for atom in atoms):
        yield Hint((whole := reduce(Expr.__mul__, atoms)) >= 0, f"Nat.zero_le {whole}")
    elif monomial[::2] == monomial[1::2]:
        half = whole_product(ring, monomial[::2])
        yield Hint(half * half >= 0, by_sum=True, factor=e.cast(half))


def remainders(ring: Ring) -> Iterator[Hint]:
    """Inside a remainder, a factor may give way to its own remainder."""
    for atom in ring.atoms:
        if atom.op == "%" and 0 < (modulus := value(atom.args[1]) or 0) <= MAX_REMAINDERS:
            m = e.number(modulus, INT)
            for monomial in ring.polynomial(atom.args[0]):
                for place in range(1, len(monomial)):
                    a = whole_product(ring, monomial[place - 1 : place])
                    b = whole_product(ring, monomial[place:])
                    for r in (e.number(each, INT) for each in range(int(modulus))):
                        says = (a * b % m).equals(r * b % m)
                        yield by("mul_mod", (a, b, m, r), (a % m).equals(r), says)


def divided(ring: Ring, gap: Polynomial) -> Iterator[Hint]:
    """Integers whose weights have a common factor compare as they do without it."""
    terms = {m[0]: int(weight) for m, weight in gap.items() if len(m) == 1}
    factor = math.gcd(*terms.values())
    if factor > 1 and len(terms) == len(gap.keys() - {()}) > 1:
        parts = (e.number(w // factor, INT) * e.cast(ring.atoms[a], INT) for a, w in terms.items())
        total, level = reduce(Expr.__add__, parts), -gap.get((), 0) // factor
        yield from (bridge(total, e.number(each, INT)) for each in (level - 1, level))
