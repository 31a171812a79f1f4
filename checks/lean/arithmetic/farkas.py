"""Weights with which polynomials of known sign add up to 0 < 0, by the simplex method."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Literal

from checks.lean.arithmetic.polynomials import Monomial, Polynomial

Sign = Literal["=", "≤", "<"]  # how 0 compares to a polynomial
Row = dict[int, Fraction]  # a combination of the weights


def _substitute(row: Row, column: int, by: Row) -> None:
    if factor := row.pop(column, None):
        for other, weight in by.items():
            if total := row.get(other, 0) + factor * weight:
                row[other] = total
            else:
                del row[other]


def _solved(row: Row, column: int) -> Row:
    return {other: -weight / row[column] for other, weight in row.items() if other != column}


def weights(known: Sequence[tuple[Sign, Polynomial]]) -> dict[int, int] | None:
    """By place, whole weights whose sum is zero though it must be positive, if there are any."""
    balances: dict[Monomial, Row] = {}
    for column, (_, polynomial) in enumerate(known):
        for monomial, weight in polynomial.items():
            balances.setdefault(monomial, {})[column] = weight
    gain = {column: Fraction(1) for column, (sign, _) in enumerate(known) if sign == "<"}
    free = {column for column, (sign, _) in enumerate(known) if sign == "="}
    waiting, basis = [*balances.values()], dict[int, Row]()

    def pivot(row: Row, column: int) -> None:
        solved = _solved(row, column)
        for each in (gain, *waiting, *basis.values()):
            _substitute(each, column, solved)
        basis[column] = solved

    while waiting:
        if row := waiting.pop():
            pivot(row, min(row.keys() & free or row))
    while rising := [column for column, slope in gain.items() if slope > 0 or column in free]:
        column = min(rising)  # Bland's rule, which cannot cycle
        step = Fraction(1 if gain[column] > 0 else -1)
        ray = {other: row[column] * step for other, row in basis.items() if column in row}
        if blocking := [other for other in ray.keys() - free if ray[other] < 0]:
            pivot({**basis.pop(min(blocking)), min(blocking): Fraction(-1)}, column)
            continue
        scale = lcm(*(weight.denominator for weight in ray.values()))
        return {other: int(weight * scale) for other, weight in {**ray, column: step}.items()}
    return None
