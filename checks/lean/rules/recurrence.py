"""The rule ``recurrence``: induction on the steps, and a layer for each."""

from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.analysis import at_inputs, entries, meaning, orbit, start_and_step, with_state
from checks.lean.expressions import INDEX, NAT, Expr, Unsupported
from checks.lean.rules.rows import applied_row, equal_lists, relu, row_of, written_rows
from checks.lean.scope import Scope
from checks.verifier.errors import require
from checks.verifier.formulas.terms import Letter
from checks.verifier.kernel.statements import Recurrence, Statement
from checks.verifier.rules.analysis.recurrence import ByInvariant


def _invariant(rule: ByInvariant, claim: Recurrence, scope: Scope) -> tuple[str, Scope]:
    """The ``have`` that the invariant holds at each step, and the scope that knows it at step i."""
    now = with_state(scope.letters, claim.state, "state i")
    first = dict(zip(claim.state, map(scope.letters.term, claim.start), strict=True))
    onward = dict(zip(claim.state, map(now.term, claim.step), strict=True))
    start, after = (
        meaning(now, first | {"i": e.number(0, NAT)}),
        meaning(now, onward | {"i": INDEX + 1}),
    )
    holds, base = now.condition(rule.invariant), scope.show(start.condition(rule.invariant))
    following = meaning(now, {f"{name}_next": each for name, each in onward.items()})
    step = replace(scope.knowing(holds, "before"), letters=following)
    kept = step.in_steps(rule.step).show(after.condition(rule.invariant))
    proof = f"Nat.rec (motive := fun i => {holds.text}) {base} (fun i before => {kept}) i"
    text = (
        f"let state := ({orbit(claim, scope.letters)}); have invariant := (fun i : Nat => "
        f"{proof}); "
    )
    return text, replace(scope.knowing(holds, "(invariant i)"), letters=now)


def _layers(rule: ByInvariant, claim: Recurrence, scope: Scope) -> str:
    """The proof that plain layers compute the state."""
    assert claim.width is not None
    require(rule.mixes.keys() == set(claim.state), "each letter of the state needs a mix")
    letters, reals = at_inputs(claim, scope.letters), sorted(claim.reals)
    domain, (start, step) = letters.condition(claim.where), start_and_step(claim, letters)
    inside = replace(scope, letters=letters, facts=()).knowing(domain, "inside")
    invariant, inside = _invariant(rule, claim, inside)
    now, outputs = inside.letters, [f"n{j}" for j in range(1, len(rule.neurons) + 1)]
    first = [row_of(each, reals) for each in claim.start]
    sums = [row_of(each, claim.state) for each in rule.neurons]
    mixes = [row_of(rule.mixes[name], outputs) for name in claim.state]
    inputs, state = entries("input", len(reals)), [now.term(Letter(name)) for name in claim.state]
    neurons = [relu(applied_row(now, row, state)) for row in sums]
    starts = equal_lists(
        start.args,
        [applied_row(now, row, inputs) for row in first],
        replace(inside, facts=inside.facts[:1]),
    )
    steps = equal_lists(
        [*map(now.term, claim.step)], [applied_row(now, row, neurons) for row in mixes], inside
    )
    width = scope.letters.size(claim.width)
    sizes = f"(n := {len(reals)}) {width} {len(state)} (fun input => {domain.text})"
    sequence = f"(fun input => {start.text}) (fun input => {step})"
    rows = (
        f"{written_rows(now, first)} (fun i => {written_rows(now, sums)}) (fun i => "
        f"{written_rows(now, mixes)})"
    )
    narrow = f"(fun _ => {scope.show(width >= len(sums))})"
    return (
        f"computeAll_orbit (K := K) {sizes} {sequence} {rows} {narrow} (fun input inside => "
        f"{starts}) (fun input inside => {invariant}fun i => {steps})"
    )


def export(rule: ByInvariant, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Recurrence):
        raise Unsupported("the rule recurrence for what is no sequence")
    invariant, inside = _invariant(rule, statement, scope)
    holds = inside.in_steps(rule.steps).show(inside.letters.condition(statement.holds))
    always = f"{invariant}fun i => {holds}"
    return (
        always
        if statement.width is None
        else f"And.intro ({always}) ({_layers(rule, statement, scope)})"
    )
