"""The rule ``substitution``: the library's soundness theorems, given each case's identities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from checks.lean import expressions as e
from checks.lean.analysis import entries
from checks.lean.architectures import architecture, shape
from checks.lean.expressions import FIELD, NAT, Expr, Unsupported
from checks.lean.formulas import Letters
from checks.lean.rules.rows import applied_row, entrywise, equal_lists, relu, written_rows
from checks.lean.scope import Scope
from checks.lean.statements import first_neurons
from checks.verifier.errors import require
from checks.verifier.formulas.terms import ONE, TRUE, And, conjuncts, letters, term
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.statements import Includes, Statement
from checks.verifier.rules.functions.layers import Row
from checks.verifier.rules.functions.substitution import Replacement, Substitution

X, ZERO = e.variable("x", FIELD), e.number(0)
Relation = Callable[[Expr, Expr, Expr, Expr], Expr]  # of two layers' widths and chains


def _paired(inner: Family, outer: Family, relation: Relation, scope: Scope) -> str:
    """The proof that the layers of two families are related, one by one."""
    if not inner.runs and not outer.runs:
        return "Paired.nil"
    if not inner.runs or not outer.runs:
        raise Unsupported("the rule substitution between unlike depths")
    a, b = (shape(architecture(scope.letters, family).args[2]) for family in (inner, outer))
    if not scope.holds(a.depth.equals(b.depth)):
        raise Unsupported("the rule substitution between unlike depths")
    related = relation(a.width, a.chain, b.width, b.chain)
    each = scope.for_layers(
        a.depth, lambda within: f"(show {related.text} from {within.show(related)})"
    )
    return f"(Shape.paired {a.proof} {b.proof} {scope.show(a.depth.equals(b.depth))} {each})"


def _is_mix(old: Expr, mix: Row, sums: Sequence[Expr], new: Sequence[Expr], scope: Scope) -> str:
    """The proof that the old neuron is this mix of the new.

    If all weights are one formula, ReLU is first shown to commute with it. The rest is linear.
    """
    total, weights = applied_row(scope.letters, mix, new), {*mix[:-1]} - {term(0)}
    if len(weights) == 1 and letters(*weights):
        (weight,) = weights
        factor, (read,) = scope.letters.term(weight), old.args
        plain = applied_row(
            scope.letters, (*(term(int(w == weight)) for w in mix[:-1]), mix[-1]), new
        )
        for g in reversed(sums):
            needs = (
                factor >= 0,
                relu(g).equals(plain),
                read.equals(factor * g),
                (factor * plain).equals(total),
            )
            if all(map(scope.holds, needs)):
                return f"(relu_scaled {' '.join(map(scope.show, needs))})"
    return scope.show(old.equals(total))


def _linked(case: Replacement, scope: Scope) -> str:
    """The new slopes, biases and mixes, and the proof that they give the old neurons."""
    known, rows = scope.letters, case.layers[0]
    require(len(rows) == len(case.mixes) >= 2, "expected one new layer, as wide as the old")
    sums = [applied_row(known, row, [X]) for row in rows]
    new = [relu(g - (relu(sums[0]) if j == 1 else ZERO)) for j, g in enumerate(sums)]
    slopes, biases = entries("slopes", len(rows)), entries("biases", len(rows))
    old = [relu(a * X + b - ZERO) for a, b in zip(slopes, biases, strict=True)]
    same = entrywise(
        [_is_mix(each, mix, sums, new, scope) for each, mix in zip(old, case.mixes, strict=True)]
    )
    data = f"{written_rows(known, zip(*rows, strict=True)).text[1:-1]}, "
    return f"⟨{data}{written_rows(known, case.mixes)}, fun x => {same}⟩"


def _by_cases(cases: Sequence[Replacement], scope: Scope) -> str:
    """Each case is shown from its own condition, and only their cover from all of them."""
    proofs = []
    for case in cases:
        own, parts = scope, conjuncts(case.when)
        for place, part in enumerate(parts):
            path = ".2" * place + ".1" * (place + 1 < len(parts))
            own = own.knowing(scope.letters.condition(part), f"applies{path}")
        proofs.append(f"(fun applies => {_linked(case, own)})")
    whens = (scope.letters.condition(And(tuple(conjuncts(case.when)))) for case in cases)
    branches = reduce(
        lambda rest, first: f"(fun cover => Or.elim cover {first} {rest})", reversed(proofs)
    )
    return f"with_cover {scope.show(e.disjunction(*whens))} {branches}"


def _link_pairs(cases: Sequence[Replacement], claim: Includes, scope: Scope) -> str:
    inner, outer = claim.networks, claim.outer
    first, paired, group = inner.runs[0], outer.runs[0], len(cases[0].mixes)
    simple = (inner.kind, inner.inputs, first.count, paired.count) == ("feedforward", ONE, ONE, ONE)
    if not simple or paired.chain != term(2):
        raise Unsupported("linking pairs in anything but a plain first layer")
    width, again = scope.letters.size(first.width), scope.letters.size(paired.width)
    pairs = width / 2 if claim.pairs is None else scope.letters.size(claim.pairs)
    first_layer = Letters({**scope.letters.meanings, **first_neurons(group)})
    given, m = first_layer.condition(claim.first_layer), e.number(group, NAT)
    proof = _by_cases(cases, replace(scope, letters=first_layer).knowing(given, "meets"))
    links = f"(show Links (K := K) {m} (fun slopes biases => {given.text}) from "
    links += f"fun slopes biases meets => {proof})"
    sizes = scope.show(
        e.conjunction(m >= 2, e.number(2, NAT) * pairs + m <= width + 2, again.equals(width))
    )
    is_free = claim.first_layer == TRUE
    once = "(.inr fun _ _ => trivial)" if is_free else f"(.inl {scope.show(pairs <= 1)})"
    later, others = (replace(family, runs=family.runs[1:]) for family in (inner, outer))
    rest = _paired(later, others, lambda w, _, v, chain: w.equals(v) & chain.equals(1), scope)
    layers = f"(l := ⟨{width.text}, 1⟩) (l' := ⟨{again.text}, 2⟩)"
    start = "fun slopes biases f meets plain => "
    if is_free:
        start = "fun f computes => (Computes.from_first computes).elim fun slopes => "
        start += "fun some => some.elim fun biases plain => have meets := trivial; "
    linked = (
        f"(Links.sound {layers} {links} {pairs} {sizes} {once} {rest} slopes biases f meets plain)"
    )
    if claim.pairs is not None:
        return start + linked
    return f"{start}linked_throughout {linked} {scope.show(width <= e.number(2, NAT) * pairs + 1)}"


def _replaces(case: Replacement, old: Sequence[Expr], values: Sequence[Expr], scope: Scope) -> str:
    """The proof of ``Replaces``. Lean lists the values and the old neurons from the last."""
    first, *later = case.layers
    layers = [tuple((*reversed(row[:-1]), row[-1]) for row in first), *later]
    for rows in layers:
        values = [relu(applied_row(scope.letters, row, values)) for row in rows]
    mixes = case.mixes[::-1]
    same = equal_lists(old, [applied_row(scope.letters, mix, values) for mix in mixes], scope)
    written = e.listed(*(written_rows(scope.letters, rows) for rows in layers))
    return f"⟨{written}, {written_rows(scope.letters, mixes)}, rfl, fun sums => {same}⟩"


def _unlink(cases: Sequence[Replacement], claim: Includes, scope: Scope) -> str:
    depth, each = whole(claim.repeat), "(fun _ none => absurd none (Nat.not_lt_zero _))"
    for length, case in enumerate(cases, 1):
        if [*map(len, case.layers)] != [length] * depth:
            raise Unsupported("the rule substitution, where it changes widths or depths")
        sums, chain = entries("sums", length), list[Expr]()
        for g in reversed(sums):
            chain.insert(0, relu(g - (chain[0] if chain else ZERO)))
        each = f"(Nat.forall_lt_succ_right.2 ⟨{each}, {_replaces(case, chain, sums, scope)}⟩)"
    fits = _paired(
        claim.networks,
        claim.outer,
        lambda w, chain, v, _: e.conjunction(w <= v, chain > 0, chain <= len(cases)),
        scope,
    )
    proof = f"(includes_unlinked (depth := {depth}) {len(cases)} {each} {fits})"
    return f"(Simulates.once {proof})" if depth == 1 else proof


def _carry_stream(carry: Replacement, claim: Includes, scope: Scope) -> str:
    extra, value = len(carry.layers[0]), entries("sums", 1)
    more = scope.letters.size(claim.networks.inputs) * extra
    fits = _paired(claim.networks, claim.outer, lambda w, _, v, __: w + more <= v, scope)
    return f"(includes_stream {extra} {_replaces(carry, value, value, scope)} {fits})"


def export(rule: Substitution, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Includes):
        raise Unsupported("the rule substitution for what is no inclusion")
    inner, outer = statement.networks, statement.outer
    if {inner.activation.name, outer.activation.name} != {"relu"}:
        raise Unsupported("the rule substitution for other activations than ReLU")
    if rule.last:
        raise Unsupported("the rule substitution for pairs that keep one sum only")
    if outer.kind == "linked" and rule.cases:
        return _link_pairs(rule.cases, statement, scope)
    match inner.kind, outer.kind, rule.carry:
        case "linked", "feedforward", None if rule.cases:
            proof = _unlink(rule.cases, statement, scope)
        case "residual", "feedforward", Replacement() as carry if not rule.cases:
            proof = _carry_stream(carry, statement, scope)
        case _:
            raise Unsupported(f"the rule substitution from {inner.kind} to {outer.kind} layers")
    return f"Simulates.{'includes' if goal.op == 'Includes' else 'computes'} {proof}"
