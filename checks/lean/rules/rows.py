"""Rows of weights, written as the library's ``applyRow`` unfolds, so Lean need only compute."""

from collections.abc import Iterable, Sequence
from functools import reduce

from checks.lean import expressions as e
from checks.lean.expressions import FIELD, Expr
from checks.lean.formulas import Letters
from checks.lean.scope import Scope
from checks.verifier.errors import require
from checks.verifier.formulas.terms import ONE, ZERO, Term, substitute
from checks.verifier.formulas.values import folded
from checks.verifier.rules.functions.layers import Row


def relu(value: Expr) -> Expr:
    return e.applied("relu", value, sort=FIELD)


def applied_row(letters: Letters, row: Row, values: Sequence[Expr]) -> Expr:
    require(len(row) == len(values) + 1, "a row needs a weight for each input, and a bias")
    *weights, bias = map(letters.term, row)
    terms = [weight * each for weight, each in zip(weights, values, strict=True)]
    return reduce(lambda rest, term: term + rest, reversed(terms), bias)


def written_row(letters: Letters, row: Row) -> Expr:
    return e.listed(*map(letters.term, row))


def written_rows(letters: Letters, rows: Iterable[Row]) -> Expr:
    return e.listed(*(written_row(letters, row) for row in rows))


def equal_lists(left: Sequence[Expr], right: Sequence[Expr], scope: Scope) -> str:
    """The proof that two lists are equal, entry by entry."""
    require(len(left) == len(right), "expected a mix for each value")
    return entrywise([scope.show(a.equals(b)) for a, b in zip(left, right, strict=True)])


def entrywise(proofs: Sequence[str]) -> str:
    return reduce(lambda rest, first: f"(cons_congr {first} {rest})", reversed(proofs), "rfl")


def row_of(formula: Term, names: Sequence[str]) -> Row:
    """The weights and the bias of a formula, if it is affine in the letters of these names."""
    origin = dict.fromkeys(names, ZERO)
    bias = substitute(formula, origin)
    return (*(folded(substitute(formula, origin | {n: ONE}) - bias) for n in names), folded(bias))
