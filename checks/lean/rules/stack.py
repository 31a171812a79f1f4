"""The rule ``stack``: the library's ``Stack`` multiplies what is shown of each block."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.architectures import joined, repeated, shape, with_layers
from checks.lean.arithmetic.values import value
from checks.lean.expressions import INDEX, NAT, Expr
from checks.lean.formulas import product
from checks.lean.rules.fitting import carried, moved, weakened
from checks.lean.scope import Scope, Shown
from checks.verifier.formulas.terms import varying
from checks.verifier.kernel.statements import Statement
from checks.verifier.rules.pieces.stack import Part, Stack


class Stacked(NamedTuple):
    """Layers and their count, with the proof of ``Stack``."""

    architecture: Expr
    amount: Expr
    proof: str

    def then(self, other: "Stacked") -> "Stacked":
        layers = joined(self.architecture.args[2], other.architecture.args[2])
        proof = f"(Stack.append {self.proof} {other.proof})"
        return Stacked(with_layers(self.architecture, layers), self.amount * other.amount, proof)


def positive(block: Shown, scope: Scope) -> str:
    if block.says.op == "AtMost":
        return f"(AtMost.positive {block.proof})"
    return scope.show(block.amount > 0)


def once(block: Shown, scope: Scope) -> Stacked:
    proof = f"(Stack.of (P := {block.says.op}) {block.proof} {positive(block, scope)})"
    return Stacked(block.architecture, block.amount, proof)


def each_layer(count: Expr, block: Callable[[Scope], Shown], scope: Scope) -> Stacked:
    """So many layers, each with its own lemma."""
    name = scope.fresh()
    inside = scope.knowing(count > INDEX, name)
    one = once(block(inside), inside)
    (layer,) = one.architecture.args[2].args
    functions = f"(l := {e.of_layer(layer).text}) (p := {e.of_layer(one.amount).text})"
    proof = f"(Stack.each {count} {functions} fun i {name} => {one.proof})"
    layers = with_layers(one.architecture, repeated(count, layer))
    return Stacked(layers, product(count, one.amount), proof)


def repeatedly(count: Expr, block: Shown, scope: Scope) -> Stacked:
    layers = block.architecture.args[2]
    if layers.op == "[]" and len(layers.args) == 1:
        return each_layer(count, lambda _: block, scope)
    depth, first = shape(layers).depth, next(p for p in e.inside(layers) if p.op == "⟨⟩")
    depth = depth if (fixed := value(depth)) is None else e.number(fixed, NAT)
    one = once(moved(block, with_layers(block.architecture, repeated(depth, first)), scope), scope)
    proof = f"(Stack.repeated (l := {first}) {depth} {count} fun _ => {one.proof})"
    all_layers = with_layers(one.architecture, repeated(depth * count, first))
    return Stacked(all_layers, one.amount**count, proof)


def _part(part: Part, predicate: str, scope: Scope) -> Stacked:
    def block(inside: Scope) -> Shown:
        return weakened(inside.cite(part.lemma), predicate, inside)

    if part.times is None:
        return once(block(scope), scope)
    count = scope.letters.size(part.times)
    if varying(*part.lemma.at.values()):
        return each_layer(count, block, scope)
    return repeatedly(count, block(scope), scope)


def finished(parts: Sequence[Stacked], predicate: str, scope: Scope) -> Shown:
    """What the parts show of all their layers."""
    whole = reduce(Stacked.then, parts)
    says = e.applied(predicate, whole.architecture, whole.amount)
    if predicate == "Sloped":
        return Shown(says, f"(Stack.sloped {whole.proof})")
    layers = shape(whole.architecture.args[2])
    some = f"(Shape.nonempty {layers.proof} {scope.show(layers.depth > 0)})"
    return Shown(says, f"(Stack.done {whole.proof} {some})")


def _in_one_layer(lemma: Shown, scope: Scope) -> Shown:
    """What a DenseNet of single neurons attains, one dense layer does."""
    _, activation, layers = lemma.architecture.args
    depth, one = shape(layers).depth, e.number(1, NAT)
    narrow = moved(
        lemma, with_layers(lemma.architecture, repeated(depth, e.record(one, one))), scope
    )
    dense = e.record(e.word(".dense"), activation, e.listed(e.record(depth, one)))
    return Shown(e.applied("Attains", dense, lemma.amount), f"(Attains.gather {narrow.proof})")


def export(rule: Stack, statement: Statement, goal: Expr, scope: Scope) -> str:
    if goal.op not in ("Attains", "Sloped"):
        whole = finished([_part(part, goal.op, scope) for part in rule.parts], goal.op, scope)
    elif rule.parts[-1].times is not None:
        whole = finished([_part(part, "Crossings", scope) for part in rule.parts], "Sloped", scope)
    else:
        whole = weakened(scope.cite(rule.parts[-1].lemma), "Sloped", scope)
        if before := [_part(part, "Crossings", scope) for part in rule.parts[:-1]]:
            first = reduce(Stacked.then, before)
            both = first.then(Stacked(whole.architecture, whole.amount, ""))
            says = e.applied("Sloped", both.architecture, both.amount)
            whole = Shown(says, f"(Stack.then_sloped {first.proof} {whole.proof})")
    if goal.op == "Attains" and (whole.architecture.args[0].name, goal.args[0].args[0].name) == (
        ".densenet",
        ".dense",
    ):
        whole = _in_one_layer(weakened(whole, goal.op, scope), scope)
    return carried(whole, goal, scope, rule.ratio, rule.steps)
