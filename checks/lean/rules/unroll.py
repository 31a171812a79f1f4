"""The rule ``unroll``: the layers of a recurrence stay within some distance of a target."""

from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.analysis import X, meaning, orbit, size_of, target, with_state
from checks.lean.architectures import architecture, repeated
from checks.lean.expressions import NAT, Expr, Unsupported
from checks.lean.rules.fitting import locally
from checks.lean.rules.rows import row_of
from checks.lean.scope import Scope
from checks.verifier.formulas import terms as t
from checks.verifier.kernel.statements import Approximates, Recurrence, Statement
from checks.verifier.rules.analysis.unroll import Unroll
from checks.verifier.rules.citing import Citation


def export(rule: Unroll, statement: Statement, goal: Expr, scope: Scope) -> str:
    lemma = rule.lemma.statement
    if not isinstance(statement, Approximates) or not isinstance(lemma, Recurrence):
        raise Unsupported("the rule unroll for what is no approximation by a recurrence")
    *weights, bias = row_of(rule.output, lemma.state)
    read = [j for j, name in enumerate(lemma.state) if name in t.letters(rule.output)] or [0]
    if lemma.width is None or len(read) > 1 or (statement.times is not None and weights[1:]):
        raise Unsupported("the rule unroll with such an output")
    letters, depth = meaning(scope.letters, {"x": X}), scope.letters.size(rule.layers)
    state = with_state(letters, lemma.state, f"{orbit(lemma, letters)} {depth}")
    letters = meaning(state, {"i": depth})
    low, high = map(e.number, statement.interval)
    inside = replace(scope, letters=letters).knowing(low <= X, "left").knowing(high >= X, "right")
    there = inside.cite(Citation(rule.lemma)).proof
    inside = inside.knowing(letters.condition(lemma.holds), f"({there}.1 {depth})")
    weight, constant = letters.term(weights[read[0]]), letters.term(bias)
    output = weight * letters.meanings[lemma.state[read[0]]] + constant
    error = size_of("l1", target(statement, letters) - output)
    close = inside.show(error <= letters.term(statement.error), rule.steps)
    layer = e.record(letters.size(lemma.width), e.number(1, NAT))
    plain = e.record(e.word(".feedforward"), e.word(".relu"), repeated(depth, layer))
    start = replace(inside, facts=inside.facts[:-1])
    domain = f"fun x left right => {start.show(letters.condition(lemma.where))}"
    anywhere = (
        replace(scope, letters=meaning(scope.letters, {"x": low})).cite(Citation(rule.lemma)).proof
    )
    unrolled = f"ComputeAll.unrolled ({anywhere}.2 {depth}) {read[0]} {weight} {constant}"
    onward = locally(plain, architecture(scope.letters, statement.networks), scope)
    computes = f"ComputesOn.locally ({unrolled} {low} {high} {domain}) {onward}"
    return f"ComputesOn.close ({computes}) fun x left right => {close}"
