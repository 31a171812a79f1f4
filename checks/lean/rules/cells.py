"""The rule ``cells``: the library counts the cells, given a bound on pieces and on one cell."""

from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.analysis import AREA, X, iterated, least, meaning, size_of, target
from checks.lean.architectures import architecture
from checks.lean.expressions import FIELD, NAT, Expr, Unsupported
from checks.lean.rules.fitting import moved
from checks.lean.scope import Scope
from checks.lean.statements import stated
from checks.verifier.kernel.families import Budget
from checks.verifier.kernel.meaning import integral_bound
from checks.verifier.kernel.statements import CannotApproximate, Integral, Recurrence, Statement
from checks.verifier.rules.analysis.cells import Cells
from checks.verifier.rules.citing import Citation

A, B, C, D, GAP = (e.variable(name, FIELD) for name in ("a", "b", "c", "d", "gap"))
J, P = e.variable("j", NAT), e.variable("p", NAT)


def few_pieces(lemma: Citation, claim: CannotApproximate, scope: Scope) -> tuple[str, Expr, str]:
    """The ``fun`` that takes a network, a bound on its pieces, and the proof of that."""
    bound, networks = scope.cite(lemma), claim.networks
    if not isinstance(networks, Budget) and bound.says.op == "AtMost":
        bound = moved(bound, architecture(scope.letters, networks), scope)
        return "fun f computes => ", bound.amount, f"({bound.proof} f computes)"
    if not isinstance(networks, Budget) or bound.says.op != "AtMostWithin":
        raise Unsupported("an error that rests on a bound for other networks")
    depth = scope.show(scope.letters.size(networks.layers) <= bound.says.args[0])
    neurons = scope.show(scope.letters.term(networks.neurons) <= bound.says.args[1])
    within = f"(Nat.le_trans shallow {depth}) (Std.le_trans small {neurons})"
    start = "fun hidden shallow small f computes => "
    return start, bound.amount, f"({bound.proof} hidden {within} f computes)"


def _has_shape(rule: Cells, claim: CannotApproximate, cell: Scope) -> str:
    """The proof that the target has the shape at each point x of the cell."""
    value = target(claim, cell.letters)
    scope = replace(cell, letters=meaning(cell.letters, {"x": X, "t": value}))
    scope = scope.knowing(A <= X, "left").knowing(X <= B, "right")
    if claim.times is not None and rule.iterates is not None:
        lemma, wanted = rule.iterates.statement, iterated(claim.target)
        if not isinstance(lemma, Recurrence) or (lemma.start, lemma.step) != (
            wanted.start,
            wanted.step,
        ):
            raise Unsupported("the rule cells with a lemma about another sequence")
        times = scope.letters.size(claim.times)
        proof = scope.instance(stated(lemma), scope.lemma(rule.iterates), {}).proof
        says = meaning(scope.letters, {"i": times}).condition(lemma.holds)
        scope = scope.knowing(says, f"({proof}{'' if lemma.width is None else '.1'} {times})")
    same = scope.in_steps(rule.shape_steps).show(scope.letters.term(rule.shape).equals(value))
    return f"(fun x left right => {same})"


def _one_cell(rule: Cells, each: Expr, cell: Scope) -> str:
    """The proof that the line errs from the shape by ``each`` at least."""
    lemma = rule.line.statement
    if not isinstance(lemma, Integral):
        raise Unsupported("the rule cells with a lemma that is about no integral")
    proof = cell.instance(stated(lemma), cell.lemma(rule.line), {}).proof
    if (bound := least(lemma)) is not None:
        return f"({proof}.2.mono {cell.show(each <= cell.letters.term(bound))})"
    holds = meaning(cell.letters, {"I": AREA}).condition(lemma.holds)
    enough = cell.knowing(holds, "line.2").show(each <= AREA)
    return f"({proof}.2.elim fun I line => line.1.1.mono {enough})"


def export(rule: Cells, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, CannotApproximate):
        raise Unsupported("the rule cells for what is no lower bound on an error")
    start, most, pieces = few_pieces(rule.bound, statement, scope)
    low, high = map(e.number, statement.interval)
    size = size_of(statement.norm, GAP)
    given = (
        f"(fun gap => {size.text}) (fun x => {target(statement, scope.letters).text}) {low} {high}"
    )
    plain = f"(fun gap => {scope.show(size >= 0)}) {scope.show(low <= high)}"
    letters = meaning(scope.letters, {"p": P, "j": J, "a": A, "b": B, "c": C, "d": D})
    scope = replace(scope, letters=letters).knowing(P >= 1, "some")
    cells, each = letters.size(rule.cells), letters.term(rule.each)
    total = letters.term(integral_bound(statement)) <= (e.cast(cells) - e.cast(P) + 1) * each
    enough = scope.knowing(e.cast(P) <= most, "few").in_steps(rule.steps).show(total)
    cell = scope.knowing(cells > J, "among")
    for end, index, name in ((A, e.cast(J), "starts"), (B, e.cast(J) + 1, "ends")):
        cell = cell.knowing(end.equals(index * (high - low) / e.cast(cells) + low), name)
    shape = f"fun x => {meaning(letters, {'x': X}).term(rule.shape).text}"
    errs = f"⟨{shape}, {_has_shape(rule, statement, cell)}, {_one_cell(rule, each, cell)}⟩"
    counted = f"{cells}, {each}, {scope.show(cells >= 1)}, {scope.show(each >= 0)}, {enough}"
    for_each = f"fun p some few => ⟨{counted}, fun j among a b c d starts ends => {errs}⟩"
    return f"{start}cells_sound (K := K) {given} {pieces} {plain} {for_each}"
