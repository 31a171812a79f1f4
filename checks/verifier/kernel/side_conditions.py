"""What it means for a network to meet a side condition.

A condition may name parameters, and ``f(Q)`` is the output at Q. The words ``weights``, ``biases``,
``slopes`` and ``kinks`` stand for each free weight, each free bias, each slope of the output and
each change of slope: every part that ``and`` joins must hold for all of them. Slopes and kinks are
those on the interval that the statement is about.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from checks.verifier.exact.network import Net, output
from checks.verifier.exact.polyline import Interval
from checks.verifier.formulas.terms import (
    Call,
    Condition,
    Term,
    conjuncts,
    inside,
    letters,
    replaced,
    term,
)
from checks.verifier.formulas.values import Undefined, holds, value

WORDS = frozenset({"weights", "biases", "slopes", "kinks"})


def free_weights(architecture: Net) -> set[str]:
    return {w for node in architecture for w in node.incoming.values() if isinstance(w, str)}


def free_biases(architecture: Net) -> set[str]:
    return {node.bias for node in architecture if isinstance(node.bias, str)}


def meets(
    given: Condition, net: Net, architecture: Net, parameters: Mapping[str, Fraction], on: Interval
) -> bool:
    """Whether the network, which is the architecture at these parameters, meets the condition."""
    each = {
        "weights": {parameters[name] for name in free_weights(architecture)},
        "biases": {parameters[name] for name in free_biases(architecture)},
    }
    outputs = [part for part in inside(given) if isinstance(part, Call) and part.function == "f"]
    if outputs or letters(given) & {"slopes", "kinks"}:
        function = output(net)
        each["slopes"] = {slope for slope, _ in function.on(on).lines}
        each["kinks"] = set(function.on(on).kinks())
        heights: dict[Term, Term] = {f: term(function.at(value(f.arguments[0]))) for f in outputs}
        given = replaced(given, heights)
    try:
        for part in conjuncts(given):
            words = sorted(letters(part) & WORDS)
            for chosen in product(*(each[word] for word in words)):
                if not holds(part, {**parameters, **dict(zip(words, chosen, strict=True))}):
                    return False
    except Undefined:
        return False
    return True
