"""Comparisons of whole numbers that contradict each other only since the numbers are whole."""

from collections.abc import Sequence
from functools import reduce

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.polynomials import Monomial, Ring, combined
from checks.lean.expressions import INT, Expr

Choice = tuple[Expr, bool]  # a comparison, and whether it holds


def by_omega(chosen: Sequence[Choice]) -> tuple[list[Choice], Hint]:
    """The choices multiplied out, and that they cannot all be. ``omega`` sees no products."""
    ring, unknowns = Ring(), dict[Monomial, Expr]()

    def linear(test: Expr) -> Expr:
        a, b = map(ring.polynomial, test.args)
        sides = [e.number(0, INT)] * 2
        for monomial, weight in combined(b, a, -1).items():
            term = e.number(abs(weight), INT)
            if monomial:
                term *= unknowns.setdefault(monomial, e.variable(f"whole{len(unknowns)}", INT))
            sides[weight > 0] += term
        return Expr(test.op, tuple(sides), e.PROP)

    tests = [(linear(test), holds) for test, holds in chosen]
    says = e.implication(*(test if holds else ~test for test, holds in tests), e.FALSE)
    products = {name: whole_product(ring, monomial) for monomial, name in unknowns.items()}
    general = e.quantified("∀", " ".join(f"({name} : Int)" for name in products), says)
    proof = " ".join([f"(show {general.text} by integers)", *map(str, products.values())])
    there = [(e.replaced(test, products), holds) for test, holds in tests]
    return there, Hint(e.replaced(says, products), proof)


def whole_product(ring: Ring, monomial: Monomial) -> Expr:
    return reduce(Expr.__mul__, (e.cast(ring.atoms[atom], INT) for atom in monomial))
