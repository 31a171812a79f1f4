"""The rule ``forms``: the library's bound for each layer, multiplied along the stack."""

from functools import partial

from checks.lean import expressions as e
from checks.lean.architectures import with_layers
from checks.lean.expressions import INDEX, NAT, Expr, Unsupported
from checks.lean.rules import regions
from checks.lean.rules.fitting import carried
from checks.lean.rules.stack import Stacked, each_layer, finished, once
from checks.lean.scope import Scope, Shown
from checks.verifier.kernel.statements import AtMost, Statement
from checks.verifier.rules.citing import family_of
from checks.verifier.rules.forms import Forms

_PIECES = {".hardtanh": 3}  # the other activations have two, but for maxout


def _one_layer(architecture: Expr, layer: Expr, scope: Scope) -> Shown:
    (kind, activation, _), (width, chain) = architecture.args, layer.args
    w, c = e.cast(width), e.cast(chain)
    pieces = e.number(_PIECES.get(activation.name, 2), NAT)
    pieces = activation.args[0] if activation.args else pieces
    sizes = f"(K := K) {kind} {activation} {width} {chain}"
    if kind.name == ".linked" and activation.name == ".relu":
        rest = e.cast(width % chain)
        amount, proof = (
            (w * (c + 1) - rest * (c - rest)) / 2 + 1,
            f"forms_linked (K := K) {width} {chain}",
        )
        if width == chain:
            amount, proof = (
                w * (w + 1) / 2 + 1,
                f"forms_chain (K := K) {width} {chain} (Nat.le_refl _)",
            )
    elif kind.name == ".dense" or (kind.name == ".linked" and width == chain):
        amount, proof = e.cast(pieces) ** width, f"forms_dense {sizes} {pieces} rfl"
    elif chain == e.number(1, NAT):
        bends = e.number(int(pieces.name) - 1, NAT) if pieces.op == "number" else pieces - 1
        amount, proof = e.cast(bends) * w + 1, f"forms_plain {sizes} {bends} (by decide) rfl"
    else:
        raise Unsupported(f"the forms of chains of {activation.text} neurons")
    says = e.applied("AtMost", with_layers(architecture, e.listed(layer)), amount)
    return Shown(says, f"({proof})")


def _runs(layers: Expr) -> list[tuple[Expr | None, Expr]]:
    """Each layer, with the number of times that it stands unless that is once."""
    if layers.op == "++":
        return [run for part in layers.args for run in _runs(part)]
    if layers.op == "layers":
        return [(layers.args[0], layers.args[1].args[0])]
    return [(None, layer) for layer in layers.args]


def export(rule: Forms, statement: Statement, goal: Expr, scope: Scope) -> str:
    if isinstance(statement, AtMost) and goal.op in regions.UPPER:
        family = family_of(statement.networks)
        return regions.upper(
            family, goal, scope, sharp=rule.sharp, ratio=rule.ratio, steps=rule.steps
        )
    if goal.op == "AtMostWithin":
        depth, neurons, _ = goal.args
        says = e.applied(goal.op, depth, neurons, (neurons / e.cast(depth) + 1) ** depth)
        proof = f"(forms_budget {depth} {neurons} {scope.show(depth > 0)})"
        return carried(Shown(says, proof), goal, scope, rule.ratio, rule.steps)
    if goal.op != "AtMost" or rule.sharp:
        raise Unsupported(f"the rule forms for {'live stretches' if rule.sharp else goal.op}")
    parts: list[Stacked] = []
    for count, layer in _runs(goal.args[0].args[2]):
        block = partial(_one_layer, goal.args[0], layer)
        bound = block(scope)
        parts.append(once(bound, scope) if count is None else each_layer(count, block, scope))
        if INDEX in e.inside(layer):
            scope = scope.in_each_layer(
                bound.amount > 0, f"(fun i => AtMost.positive {bound.proof})"
            )
        else:
            scope = scope.knowing(bound.amount > 0, f"(AtMost.positive {bound.proof})")
    return carried(finished(parts, "AtMost", scope), goal, scope, rule.ratio, rule.steps)
