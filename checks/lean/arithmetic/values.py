"""Exact values of expressions, and a search for values at which a side condition fails."""

import math
import operator
import random
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from checks.lean.expressions import COMPARISONS, FIELD, NAT, Expr, variables
from checks.verifier import Invalid
from checks.verifier.formulas.values import OPERATIONS

TRIALS = 600
CLOSE = Fraction(10**9 - 1, 10**9)  # roots are rounded, so closer sides are not compared

_OF_NUMBERS: dict[str, Callable[..., Fraction | int]] = {
    **{op: OPERATIONS[op] for op in ("+", "*", "-", "/", "%", "min", "max", "abs", "relu")},
    **{"≤": operator.le, "<": operator.lt, "=": operator.eq, "¬": operator.not_},
    **{"∧": min, "∨": max, "→": operator.le, "minimum": min, "maximum": max},
    **{"Int.fdiv": operator.floordiv, "Int.fmod": operator.mod, "floor": math.floor},
    **{"neg": operator.neg, "cast": Fraction, "toNat": OPERATIONS["relu"], "^": OPERATIONS["**"]},
    "binomialSum": OPERATIONS["binomial_sum"],
    "inverse": lambda a: 1 / a,
    "if": lambda test, then, otherwise: then if test else otherwise,
    "root": lambda n, a: Fraction(float(a) ** (1 / float(n))),
}


def value(of: Expr, point: Mapping[Expr, Fraction] | None = None) -> Fraction | None:
    """The value, with 1 for a true proposition, if it has one that is cheap to compute."""
    if of.op == "number":
        return Fraction(of.name)
    if of.op == "word":
        return {"True": Fraction(1), "False": Fraction(0)}.get(of.name)
    if of.op not in _OF_NUMBERS:
        return (point or {}).get(of)
    parts = [value(part, point) for part in of.args]
    if None in parts:
        return None
    if of.op in COMPARISONS and "root " in of.text:
        small, large = sorted(abs(part or Fraction(0)) for part in parts)
        if small >= large * CLOSE:
            return None
    try:
        found = Fraction(_OF_NUMBERS[of.op](*parts))
    except (ArithmeticError, TypeError, Invalid):
        return None
    whole = found if of.sort == FIELD else Fraction(math.floor(found))
    return max(whole, Fraction(0)) if of.sort == NAT else whole


def is_refuted(goal: Expr, known: Sequence[Expr]) -> bool:
    """Whether, at some small values, all that is known holds and the goal does not."""
    names, dice = variables(goal, *known), random.Random(0)
    for trial in range(TRIALS if names else 1):
        reach = 2 + trial // 20
        point = {
            name: Fraction(
                dice.randint(0 if name.sort == NAT else -reach, reach),
                dice.choice((1, 1, 2)) if name.sort == FIELD else 1,
            )
            for name in names
        }
        if all(value(each, point) == 1 for each in known) and value(goal, point) == 0:
            return True
    return False
