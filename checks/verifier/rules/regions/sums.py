"""Sums of binomials, as the rules on regions write and compare them."""

from itertools import count

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    ONE,
    TRUE,
    ZERO,
    Call,
    Choice,
    Condition,
    Letter,
    Sum,
    Term,
    all_of,
    call,
    has_value,
    letters,
    product,
    substitute,
    varying,
)
from checks.verifier.kernel.checker import Holds
from checks.verifier.kernel.scope import Scope


def new_index(*terms: Term) -> Letter:
    """An index for a sum, which stands in no certificate and is free in none of the terms."""
    names = (f"__index_{number}" for number in count())
    return Letter(next(name for name in names if name not in letters(*terms)))


def bundles(groups: Term, cuts: Term, dimension: Term) -> Term:
    """The regions of so many bundles in general position, each of ``cuts`` parallel hyperplanes."""
    if cuts == ONE:
        return call("binomial_sum", groups, dimension)
    j = new_index(groups, cuts, dimension)
    return Sum(call("binomial", groups, j) * cuts**j, j.name, ZERO, dimension)


def _summand(formula: Term, indices: list[Letter]) -> tuple[Condition, Term]:
    """The formula as one sum over all whole values of new ``indices``, which are appended.

    It is the sum of the term, over those values that meet the condition.
    """
    match formula:
        case Call("binomial_sum", (m, n)):
            j = new_index(m, n)
            return _summand(Sum(call("binomial", m, j), j.name, ZERO, n), indices)
        case Sum(summand, index, low, high):
            indices.append(own := Letter(f"__termwise_{len(indices)}"))
            test, inner = _summand(substitute(summand, {index: own}), indices)
            return (low <= own) & (own <= high) & test, inner
        case Choice(test, then, otherwise) if otherwise == ZERO:
            inner_test, inner = _summand(then, indices)
            return test & inner_test, inner
        case Call("*", factors):
            tests, terms = zip(*(_summand(each, indices) for each in factors), strict=True)
            return all_of(*tests), product(*terms)
    return TRUE, formula


def termwise(small: Term, large: Term, scope: Scope) -> Holds:
    """One sum is at most another if that holds of their summands, at all values of the indices."""
    require(not varying(small, large), "sums whose letters vary are not compared")
    indices: tuple[list[Letter], list[Letter]] = ([], [])
    sides = [Choice(*_summand(*each), ZERO) for each in zip((small, large), indices, strict=True)]
    require(indices[0] == indices[1], "the two sums have unlike numbers of indices")
    return Holds(has_value(small) & has_value(large) & (sides[0] <= sides[1]), scope.fixed)
