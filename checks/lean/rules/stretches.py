"""The rule ``stretches``, from below: a bound on pieces, and the error of a line on a stretch."""

from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.analysis import X, meaning, size_of, target
from checks.lean.expressions import FIELD, Expr, Unsupported
from checks.lean.rules.cells import GAP, few_pieces
from checks.lean.scope import Scope
from checks.lean.statements import stated
from checks.verifier.formulas.terms import Letter
from checks.verifier.kernel.checker import Theorem
from checks.verifier.kernel.meaning import integral_bound, integrand
from checks.verifier.kernel.statements import CannotApproximate, Integral, Statement
from checks.verifier.rules.analysis.stretches import Stretches

START, LENGTH, RISE, LEVEL, OTHER, BOUND = (
    e.variable(name, FIELD) for name in ("start", "length", "rise", "level", "other", "bound")
)
_STRETCH = "fun start length rise level left wide right"


def _largest(rule: Stretches, claim: CannotApproximate, stretch: Scope) -> str:
    """The proof that a line within ``bound`` at the rule's points has that much error."""
    letters = stretch.letters
    gap = target(claim, letters) - (RISE * X + LEVEL)
    close = e.implication(START <= X, X <= START + LENGTH, size_of("l1", gap) <= BOUND)
    for point in map(letters.term, rule.points):
        stretch = stretch.knowing(e.replaced(close, {X: point}), f"(near {point})")
    return f"({_STRETCH} near => {stretch.show(letters.term(rule.each) <= BOUND)})"


def _integral(rule: Stretches, claim: CannotApproximate, stretch: Scope) -> str:
    """The proofs that the error lies above its tangents, and that each line errs so much."""
    a, h, c, d, x = map(Letter, "ahcdx")
    low, high = rule.part or claim.interval
    error = integrand(claim.norm, claim.target - (c * x + d))
    where = (a >= low) & (h > 0) & (a + h <= high)
    lemma = Integral(error, "x", a, a + h, Letter("I") >= rule.each, frozenset("ahcd"), where=where)
    errs = stretch.instance(stated(lemma), stretch.lemma(Theorem(lemma, rule.proof)), {}).proof
    each, slope = map(stretch.letters.term, (rule.each, rule.slope))
    above = each + slope * (OTHER - LENGTH) <= e.replaced(each, {LENGTH: OTHER})
    lengths = replace(stretch, facts=()).knowing(OTHER > 0, "long").knowing(LENGTH > 0, "wide")
    convex = lengths.show(above & (each <= slope * LENGTH))
    return f"(fun other length long wide => {convex}) ({_STRETCH} => {errs}.2)"


def export(rule: Stretches, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, CannotApproximate) or statement.times is not None:
        raise Unsupported("the rule stretches for what is no lower bound on an error")
    start, most, pieces = few_pieces(rule.pieces, statement, scope)
    first, last = map(e.number, statement.interval)
    low, high = map(e.number, rule.part or statement.interval)
    letters = meaning(scope.letters, {"a": START, "h": LENGTH, "c": RISE, "d": LEVEL})
    stretch = replace(scope, letters=letters).inexact().knowing(low <= START, "left")
    stretch = stretch.knowing(LENGTH > 0, "wide").knowing(high >= START + LENGTH, "right")
    each = letters.term(rule.each)
    functions = f"(fun x => {target(statement, scope.letters).text}) (fun length => {each.text})"
    mean = e.replaced(each, {LENGTH: (high - low) / most})
    if statement.norm == "sup":
        enough = scope.show(scope.letters.term(statement.error) <= mean, rule.steps)
        before, after = scope.show(first <= low), scope.show(high <= last)
        ends = f"(Std.le_trans {before} l) (Std.le_trans r {after})"
        given = (
            f"{low} {high} bound {pieces} {scope.show(low < high)} (fun x l r => close x {ends})"
        )
        errs = (
            f"stretches_largest (K := K) {functions} {given} {_largest(rule, statement, stretch)}"
        )
        return f"{start}fun bound close => Std.le_trans {enough} ({errs})"
    enough = scope.show(scope.letters.term(integral_bound(statement)) <= most * mean, rule.steps)
    size = size_of(statement.norm, GAP)
    functions = f"(fun gap => {size.text}) {functions} (fun length => {letters.term(rule.slope)})"
    part = scope.show(e.conjunction(first <= low, low < high, high <= last))
    given = f"{first} {low} {high} {last} {pieces} (fun gap => {scope.show(size >= 0)}) {part}"
    errs = f"stretches_integral (K := K) {functions} {given} {_integral(rule, statement, stretch)}"
    return f"{start}IntegralAtLeast.mono ({errs}) {enough}"
