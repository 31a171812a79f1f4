"""The rule ``integral``: the power rule on each stretch, and then arithmetic."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from checks.lean import expressions as e
from checks.lean.analysis import integrand, least, meaning
from checks.lean.expressions import FIELD, Expr, Unsupported
from checks.lean.formulas import lean_name
from checks.lean.scope import Scope
from checks.lean.statements import changes, stated, value_terms
from checks.verifier.errors import require
from checks.verifier.formulas.terms import ZERO, Term
from checks.verifier.kernel.statements import Integral, Not, Statement
from checks.verifier.rules.analysis.integral import ByPolynomials

COEFFICIENTS = 6  # the library has the power rule up to degree five
HIGH = e.variable("high", FIELD)


def _quintic(c: Sequence[Expr], x: Expr) -> Expr:
    return reduce(Expr.__add__, (c[k] * x**k for k in range(2, COEFFICIENTS)), c[0] + c[1] * x)


def _primitive(c: Sequence[Expr], x: Expr) -> Expr:
    return reduce(Expr.__add__, (c[k - 1] * x**k / k for k in range(2, COEFFICIENTS + 1)), c[0] * x)


def _stretch(
    claim: Integral, polynomial: Sequence[Term], a: Expr, b: Expr, scope: Scope
) -> tuple[Expr, str]:
    """The polynomial's integral from a to b, and the proof that the integrand's is that or more."""
    if len(polynomial) > COEFFICIENTS:
        raise Unsupported("integrals of polynomials above degree five")
    c = [scope.letters.term(each) for each in [*polynomial, *[ZERO] * COEFFICIENTS][:COEFFICIENTS]]
    x = e.variable(lean_name(claim.variable), FIELD)
    f, p = meaning(scope.letters, {claim.variable: x}).term(claim.integrand), _quintic(c, x)
    name, agrees = (
        ("isIntegral", f.equals(p)) if least(claim) is None else ("integralAtLeast", p <= f)
    )
    inside = scope.knowing(a < b, "wide").knowing(a <= x, "left").knowing(x <= b, "right")
    if not inside.holds(agrees):  # the verifier leaves out the ends, so this is no refutation
        raise Unsupported(f"arithmetic that shows {agrees.text} up to the ends of a stretch")
    given = (
        f"(f := {integrand(claim, scope.letters).text}) (a := {a}) (b := {b}) "
        f"{' '.join(map(str, c))}"
    )
    proof = f"({name}_stretch {given} fun wide {x} left right => {inside.show(agrees)})"
    return _primitive(c, b) - _primitive(c, a), proof


def _area(
    claim: Integral, polynomials: Sequence[Sequence[Term]], ends: Sequence[Expr], scope: Scope
) -> tuple[Expr, str]:
    """The same over all the stretches between these ends."""
    require(len(polynomials) == len(ends) - 1, "expected a polynomial for each stretch")
    area, proof = _stretch(claim, polynomials[0], ends[0], ends[1], scope)
    for polynomial, (a, b) in zip(polynomials[1:], pairwise(ends[1:]), strict=True):
        more, further = _stretch(claim, polynomial, a, b, scope)
        ordered = f"{scope.show(ends[0] <= a)} {scope.show(a <= b)}"
        area, proof = area + more, f"({proof}.append {further} {ordered})"
    return area, proof


def _shows(rule: ByPolynomials, claim: Integral, scope: Scope) -> str:
    if rule.above or (rule.below and least(claim) is None):
        raise Unsupported("polynomials that bound an integrand, but for a plain lower bound")
    ends = [scope.letters.term(each) for each in (claim.low, *rule.cuts)]
    if claim.high is None:
        far = scope.knowing(ends[-1] <= HIGH, "beyond")
        area, _ = _area(claim, rule.polynomials, ends, scope)
        total, proof = _area(claim, [*rule.polynomials, ()], [*ends, HIGH], far)
        integral = f"⟨{ends[-1]}, fun high beyond => {proof}.congr {far.show(total.equals(area))}⟩"
    else:
        ends.append(scope.letters.term(claim.high))
        area, integral = _area(claim, rule.polynomials, ends, scope)
    scope = replace(scope, letters=meaning(scope.letters, {"I": area}))
    holds = scope.letters.condition(claim.holds)
    if (bound := least(claim)) is not None:
        shown = f"{integral}.mono {scope.show(scope.letters.term(bound) <= area, rule.steps)}"
    else:
        shown = f"⟨{area}, {integral}, {scope.show(holds, rule.steps)}⟩"
    return shown if claim.high is None else f"And.intro {scope.show(ends[0] <= ends[-1])} ({shown})"


def export(rule: ByPolynomials, statement: Statement, goal: Expr, scope: Scope) -> str:
    match statement:
        case Integral():
            return _shows(rule, statement, scope)
        case Not(Integral() as claim):
            parts = stated(claim)
            there = changes(parts, value_terms(rule.values), scope.letters)
            letters = {name: there[old] for name, old in parts.letters.meanings.items()}
            covered = [scope.show(e.replaced(each, there)) for each in parts.fixed]
            scope = replace(scope, letters=meaning(scope.letters, letters))
            fails = _shows(rule, replace(claim, holds=~claim.holds), scope)
            return reduce(
                lambda rest, first: f"⟨{first}, {rest}⟩",
                reversed([*there.values(), *covered]),
                fails,
            )
    raise Unsupported("the rule integral for what is no integral")
