"""The rule ``forms``: the library's bound for each layer, multiplied along the stack."""

from contextlib import suppress
from functools import partial

from checks.lean import expressions as e
from checks.lean.architectures import with_layers
from checks.lean.expressions import INDEX, NAT, Expr, Unsupported
from checks.lean.rules import regions
from checks.lean.rules.fitting import carried
from checks.lean.rules.live import is_single, sharp_bound
from checks.lean.rules.stack import Stacked, finished, once, repeatedly
from checks.lean.scope import Scope, Shown
from checks.verifier.kernel.statements import AtMost, Statement
from checks.verifier.rules.citing import family_of
from checks.verifier.rules.pieces.forms import Forms

_BENDS = {".hardtanh": 2}  # the other activations bend once, but for maxout


def _one_layer(architecture: Expr, layer: Expr) -> Shown:
    (kind, activation, _), (width, chain) = architecture.args, layer.args
    w, c, bends = e.cast(width), e.cast(chain), e.number(_BENDS.get(activation.name, 1), NAT)
    sizes = f"(K := K) {kind} {activation} {width} {chain}"
    is_plain = kind.name != ".dense" and chain == e.number(1, NAT)
    if activation.op == ".maxout":
        bends = activation.args[0] - 1
    base = e.cast(bends + 1)
    if is_plain:
        amount, proof = e.cast(bends) * w + 1, f"forms_plain {sizes} {bends} (by decide) rfl"
    elif kind.name != ".linked" or (activation.name != ".relu" and width == chain):
        amount, proof = base**width, f"forms_dense {sizes} {bends + 1} rfl"
    elif activation.name != ".relu":
        amount = e.cast(width / chain) * (base**chain - 1) + base ** (width % chain)
        proof = f"forms_groups (K := K) {activation} {width} {chain} {bends + 1} rfl"
    elif width == chain:
        amount, proof = w * (w + 1) / 2 + 1, f"forms_chain (K := K) {width} {chain} (Nat.le_refl _)"
    else:
        rest = e.cast(width % chain)
        amount = (w * (c + 1) - rest * (c - rest)) / 2 + 1
        proof = f"forms_linked (K := K) {width} {chain}"
    says = e.applied("AtMost", with_layers(architecture, e.listed(layer)), amount)
    return Shown(says, f"({proof})")


def _runs(layers: Expr) -> list[tuple[Expr | None, Expr]]:
    """Each layer, with the number of times that it stands unless that is once."""
    if layers.op == "++":
        return [run for part in layers.args for run in _runs(part)]
    if layers.op == "layers":
        return [(layers.args[0], layers.args[1].args[0])]
    return [(None, layer) for layer in layers.args]


def _sharply(rule: Forms, goal: Expr, scope: Scope) -> str:
    """What single ReLUs clip is counted only if need be, since that asks for floors."""
    family, runs = goal.args[0], _runs(goal.args[0].args[2])

    def proof(scope: Scope, *, clip: bool) -> str:
        one_layer = partial(_one_layer, family)
        start, bound, scope = sharp_bound(rule, family, runs, one_layer, scope, clip=clip)
        return start + carried(bound, goal, scope, steps=rule.steps)

    if family.args[1].name != ".relu":  # the verifier's count may be smaller than the library's
        return proof(scope.inexact(), clip=False)
    if any(is_single(family, layer) for _, layer in runs):
        with suppress(Unsupported):
            return proof(scope.inexact(), clip=False)
    return proof(scope, clip=True)


def export(rule: Forms, statement: Statement, goal: Expr, scope: Scope) -> str:
    if isinstance(statement, AtMost) and goal.op in regions.UPPER:
        stated = family_of(statement.networks)
        return regions.upper(
            stated, goal, scope, sharp=rule.sharp, ratio=rule.ratio, steps=rule.steps
        )
    if goal.op == "AtMostWithin":
        depth, neurons, _ = goal.args
        says = e.applied(goal.op, depth, neurons, (neurons / e.cast(depth) + 1) ** depth)
        proof = f"(forms_budget {depth} {neurons} {scope.show(depth > 0)})"
        return carried(Shown(says, proof), goal, scope, rule.ratio, rule.steps)
    if goal.op != "AtMost":
        raise Unsupported(f"the rule forms for {goal.op}")
    family, runs = goal.args[0], _runs(goal.args[0].args[2])
    if rule.sharp:
        return _sharply(rule, goal, scope)
    parts: list[Stacked] = []
    for count, layer in runs:
        bound = _one_layer(family, layer)
        parts.append(once(bound, scope) if count is None else repeatedly(count, bound, scope))
        positive = f"AtMost.positive {bound.proof}"
        if INDEX in e.inside(layer):
            scope = scope.in_each_layer(bound.amount > 0, f"(fun i => {positive})")
        else:
            scope = scope.knowing(bound.amount > 0, f"({positive})")
    return carried(finished(parts, "AtMost", scope), goal, scope, rule.ratio, rule.steps)
