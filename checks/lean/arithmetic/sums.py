"""Why some comparisons cannot hold together: a sum of them says that 0 < 0."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.arithmetic import farkas
from checks.lean.arithmetic.integers import Choice
from checks.lean.arithmetic.polynomials import Polynomial, combined, times
from checks.lean.arithmetic.reflection import Node, Reflection
from checks.lean.expressions import FIELD, Expr

MAX_APART = 4  # unequal whole numbers, in one sum

_ONE: Polynomial = {(): Fraction(1)}


class Signed(NamedTuple):
    """A polynomial whose sign is known, with Lean's ``Reason``."""

    sign: farkas.Sign
    polynomial: Polynomial
    reason: Node

    def times(self, other: "Signed") -> "Signed":
        signs = {self.sign, other.sign}
        sign: farkas.Sign = "=" if "=" in signs else "≤" if "≤" in signs else "<"
        reason = Node("Reason.mul", [self.reason, other.reason])
        return Signed(sign, times(self.polynomial, other.polynomial), reason)


def _weighted(weight: int, reason: Node) -> Node:
    if weight == 1:
        return reason
    if weight > 0:
        return Node("Reason.mul", [Node("Reason.successor", [weight - 1]), reason])
    factor = Node("Reason.any", [Node("Term.neg", [Node("Term.number", [-weight])])])
    return Node("Reason.mul", [factor, reason])


class Sums:
    """Finds such sums, among the comparisons of one side condition."""

    def __init__(self, reflection: Reflection) -> None:
        self._reflection = reflection
        self._signed: dict[Choice, Signed] = {}

    def _polynomial(self, of: Expr) -> Polynomial:
        return self._reflection.ring.polynomial(e.cast(of))

    def _compared(self, a: Expr, sign: farkas.Sign, b: Expr, reason: Node) -> Signed:
        gap = combined(self._polynomial(b), self._polynomial(a), -1)
        if sign == "<" and a.sort != FIELD:
            return Signed("≤", combined(gap, _ONE, -1), reason)
        return Signed(sign, gap, reason)

    def _known(self, test: Expr, holds: bool) -> Signed:
        if (test, holds) not in self._signed:
            a, b = test.args if holds else reversed(test.args)
            strict = (test.op == "<") == holds
            sign: farkas.Sign = "=" if test.op == "=" else "<" if strict else "≤"
            reason = Node(f"Reason.{'holds' if holds else 'fails'}", [self._reflection.test(test)])
            self._signed[test, holds] = self._compared(a, sign, b, reason)
        return self._signed[test, holds]

    def _products(self, known: Sequence[Signed], factor: Expr) -> Iterator[Signed]:
        node, polynomial = self._reflection.node(factor), self._polynomial(factor)
        yield Signed("≤", times(polynomial, polynomial), Node("Reason.square", [node]))
        for place, each in enumerate(known):
            if each.sign == "=":
                yield Signed("≤", polynomial, Node("Reason.any", [node])).times(each)
            else:
                yield from map(each.times, known[: place + 1])

    def refutation(self, chosen: Sequence[Choice], factor: Expr | None = None) -> Node | None:
        """With a ``factor``, the sum may also use its square, and products."""
        unequal = [test for test, holds in chosen if test.op == "=" and not holds]
        known = [self._known(test, holds) for test, holds in chosen if test not in unequal]
        if factor is not None:
            known += self._products([*known], factor)
        one = Signed("<", _ONE, Node("Reason.successor", [0]))
        return self._apart([one, *known], unequal[:MAX_APART], [])

    def _apart(
        self, known: list[Signed], unequal: list[Expr], assumed: list[tuple[Expr, Expr]]
    ) -> Node | None:
        """Of two unequal numbers, each in turn is assumed to be the smaller."""
        every = known + [
            self._compared(a, "<", b, Node("Reason.assumed", [place]))
            for place, (a, b) in enumerate(assumed)
        ]
        if found := farkas.weights([each[:2] for each in every]):
            terms = (_weighted(weight, every[place].reason) for place, weight in found.items())
            return Node("Refutation.sum", [reduce(lambda a, b: Node("Reason.add", [a, b]), terms)])
        if not unequal:
            return None
        first, *rest = unequal
        a, b = first.args
        down = self._apart(known, rest, [(b, a), *assumed])
        up = down and self._apart(known, rest, [(a, b), *assumed])
        return down and up and Node("Refutation.apart", [self._reflection.test(first), down, up])
