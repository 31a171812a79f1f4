"""Families of networks as Lean's ``Architecture``, and what can be read off one."""

from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.expressions import INDEX, NAT, Expr, Unsupported
from checks.lean.formulas import Letters
from checks.verifier.formulas.terms import ONE, varying
from checks.verifier.kernel.families import Activation, Family, Networks, Run

_PLAIN_ACTIVATIONS = ("relu", "abs", "hardtanh")


def activation(letters: Letters, of: Activation) -> Expr:
    if of.name == "leaky":
        return e.word(f".leaky ({of.slope})")
    if of.name == "maxout":
        return e.applied(".maxout", letters.size(of.pieces), sort="other")
    if of.name not in _PLAIN_ACTIVATIONS:
        raise Unsupported(f"the activation {of.name}")
    return e.word(f".{of.name}")


def layer(letters: Letters, run: Run, kind: str) -> Expr:
    """One layer of the run. Only in a linked layer does the chain say anything."""
    return e.record(letters.size(run.width), letters.size(run.chain if kind == "linked" else ONE))


def repeated(count: Expr, each: Expr) -> Expr:
    return e.applied("layers", count, e.of_layer(each), sort="other")


def joined(first: Expr, second: Expr) -> Expr:
    """Both lists of layers. Lean sees by itself that two lists that are written out make one."""
    if first.op == "[]" and (second.op == "[]" or not first.args):
        return e.listed(*first.args, *second.args) if second.op == "[]" else second
    return Expr("++", (first, second), "other")


def architecture(letters: Letters, networks: Networks) -> Expr:
    """The record of a family's kind, activation and layers. Its inputs are not part of that."""
    if not isinstance(networks, Family):
        raise Unsupported(f"this statement about a {type(networks).__name__.lower()}")
    parts: list[Expr] = []
    for run in networks.runs:
        each = layer(letters, run, networks.kind)
        if run.count != ONE or varying(run):
            parts.append(repeated(letters.size(run.count), each))
        elif parts and parts[-1].op == "[]":
            parts[-1] = e.listed(*parts[-1].args, each)
        else:
            parts.append(e.listed(each))
    layers = parts[0]
    for part in parts[1:]:
        layers = joined(layers, part)
    return e.record(e.word(f".{networks.kind}"), activation(letters, networks.activation), layers)


def with_layers(of: Expr, layers: Expr) -> Expr:
    return e.record(*of.args[:2], layers)


class Shape(NamedTuple):
    """The number of layers, the width and the chain of layer ``INDEX``, and the proof of these."""

    depth: Expr
    width: Expr
    chain: Expr
    proof: str


def shape(layers: Expr) -> Shape:
    match layers.op, layers.args:
        case "[]", (only,):
            width, chain = only.args
            return Shape(e.number(1, NAT), width, chain, f"(Shape.one {width} {chain})")
        case "[]", several:
            half = len(several) // 2
            return shape(
                Expr("++", (e.listed(*several[:half]), e.listed(*several[half:])), "other")
            )
        case "layers", (count, function):
            width, chain = function.args[0].args
            proof = f"(Shape.layers {count} {e.of_layer(width)} {e.of_layer(chain)})"
            return Shape(count, width, chain, proof)
    before, after = map(shape, layers.args)
    later = {INDEX: INDEX - before.depth}
    width, chain = (
        e.choice(before.depth > INDEX, early, e.replaced(late, later))
        for early, late in ((before.width, after.width), (before.chain, after.chain))
    )
    proof = f"(Shape.append {before.proof} {after.proof})"
    return Shape(before.depth + after.depth, width, chain, proof)
