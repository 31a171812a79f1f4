"""The rule ``tally``: counting the breakpoints and zeros of unknown piecewise-linear functions.

A count is a sum over all points, so an inequality that holds at each point holds of the counts.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    ZERO,
    Choice,
    Condition,
    Letter,
    Term,
    all_of,
    call,
    has_value,
    letters,
    substitute,
    total,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.statements import Function, Tally
from checks.verifier.kernel.tallies import germ, one_if, summands
from checks.verifier.rules.citing import is_affine


def _outer_slopes(function: Function) -> tuple[Term, Term]:
    """The slopes of the outer function just below and just above the inner one's value."""
    outer, inner = function.composed_of or ("", "")
    if outer == "relu":
        return one_if(Letter(inner) > 0), one_if(Letter(inner) >= 0)
    return Letter(f"__{function.name}_below"), Letter(f"__{function.name}_above")


def _at_a_point(function: Function, earlier: list[str]) -> Iterator[Condition]:
    """What the function's definition says of its value and its slopes."""
    height, left, right = germ(function.name)
    if (formula := function.formula) is not None:
        bias = substitute(formula, dict.fromkeys(earlier, ZERO))
        yield height.equals(formula)
        for side, slope in ((1, left), (2, right)):
            yield slope.equals(substitute(formula, {g: germ(g)[side] for g in earlier}) - bias)
    elif function.composed_of:
        outer, inner = function.composed_of
        (below, above), (value, before, after) = _outer_slopes(function), germ(inner)
        if outer == "relu":
            yield height.equals(call("relu", value))
        yield left.equals(before * Choice(before > 0, below, above))
        yield right.equals(after * Choice(after > 0, above, below))


@dataclass(frozen=True)
class Pointwise(Rule[Tally]):
    """Each ``pointwise`` mix of counts is negative at no point, and a piece has one zero at most.

    For a composition f, f_hits counts where a sloped piece of the inner function meets a
    breakpoint of the outer.
    """

    name = "tally"
    accepts = frozenset({"Tally", "where", "reals"})

    pointwise: tuple[Mapping[str, Fraction], ...]

    def obligations(self, statement: Tally) -> Iterator[Obligation]:
        yield Fact.SLOPES
        yield Fact.ONE_ZERO
        adds, names = summands(statement), [function.name for function in statement.functions]
        local, known = [statement.where], [statement.where]
        for place, function in enumerate(statement.functions):
            if function.formula is not None:
                yield is_affine(function.formula, names[:place], statement.where, statement.reals)
            local += _at_a_point(function, names[:place])
            flat, roots, breaks = (
                Letter(f"{function.name}_{n}") for n in ("flat", "roots", "breaks")
            )
            known += [flat >= 0, roots + flat <= breaks + 1]
            if function.composed_of and function.composed_of[0] != "relu":
                outer, inner = function.composed_of
                (below, above), (_, before, after) = _outer_slopes(function), germ(inner)
                hits = Letter(f"{function.name}_hits")
                adds[hits.name] = one_if(
                    before.equals(after) & after.differs(0) & below.differs(above)
                )
                known.append(hits <= (Letter(f"{inner}_breaks") + 1) * Letter(f"{outer}_breaks"))
        for _, test in statement.counts:
            yield Holds(has_value(one_if(test)), all_of(*local), frozenset(letters(*local, test)))
        for weights in self.pointwise:
            require(weights.keys() <= adds.keys(), "only counts can be compared")
            mix = total(ZERO, *(Letter(name) * weight for name, weight in weights.items())) >= 0
            given = all_of(*local, *(Letter(name).equals(adds[name]) for name in weights))
            yield Holds(mix, given, frozenset(letters(given) - set(weights)))
            known.append(mix)
        known += [Letter(name) >= 0 for name in adds]
        yield Holds(statement.holds, all_of(*known), statement.reals)
