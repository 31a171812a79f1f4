"""From a piecewise-linear formula to its function, and back."""

from collections.abc import Mapping
from functools import reduce

from checks.verifier.errors import Invalid
from checks.verifier.exact.polyline import ONE, Polyline, mix, relu
from checks.verifier.formulas.terms import Call, Letter, Term, call, term, total
from checks.verifier.formulas.text import written
from checks.verifier.formulas.values import constant


def function_of(formula: Term, functions: Mapping[str, Polyline]) -> Polyline:
    """The function of a formula whose letters stand for functions."""

    def of(part: Term) -> Polyline:
        return function_of(part, functions)

    def larger(a: Polyline, b: Polyline) -> Polyline:
        return mix([(ONE, a), (ONE, relu(mix([(ONE, b), (-ONE, a)])))])

    if (number := constant(formula)) is not None:
        return mix([], number)
    match formula:
        case Letter(name) if name in functions:
            return functions[name]
        case Call("+", terms):
            return mix((ONE, of(each)) for each in terms)
        case Call("-", (a, b)):
            return of(a + -b)
        case Call("negative", (a,)):
            return mix([(-ONE, of(a))])
        case Call("*", (a, b)) if (factor := constant(a)) is not None:
            return mix([(factor, of(b))])
        case Call("*", (a, b)) if (factor := constant(b)) is not None:
            return mix([(factor, of(a))])
        case Call("/", (a, b)) if divisor := constant(b):
            return mix([(1 / divisor, of(a))])
        case Call("relu", (a,)):
            return relu(of(a))
        case Call("abs", (a,)):
            return larger(inner := of(a), mix([(-ONE, inner)]))
        case Call("max", terms):
            return reduce(larger, map(of, terms))
        case Call("min", terms):
            return of(-call("max", *(-each for each in terms)))
    raise Invalid(f"{written(formula)} is not piecewise linear")


def formula_of(function: Polyline, x: Term) -> Term:
    """The function at x, as its first line plus a hinge at each breakpoint."""
    slope, intercept = function.lines[0]
    kinks = zip(function.breaks, function.kinks(), strict=True)
    hinges = (term(kink) * call("relu", x - knot) for knot, kink in kinks)
    return total(term(slope) * x + intercept, *hinges)
