"""Layers whose weights a certificate gives as formulas."""

from collections.abc import Collection, Sequence

from checks.verifier.errors import require
from checks.verifier.formulas.terms import ONE, ZERO, Condition, Term, all_of, call, letters, total
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.families import Activation

MAX_GROUP = 8

Row = tuple[Term, ...]  # weights, and then a bias


def affine(row: Row, inputs: Sequence[Term], known: Collection[str]) -> Term:
    """The row applied to the inputs. It may use the ``known`` letters only, so not the input."""
    require(len(row) == len(inputs) + 1, "a row needs a weight for each input, and a bias")
    require(letters(row) <= set(known), "a weight depends on what it may not")
    return total(ZERO, *(a * b for a, b in zip(row, [*inputs, ONE], strict=True) if a != ZERO))


def maps_of(activation: Activation) -> int:
    """How many sums one neuron reads."""
    return whole(activation.pieces) if activation.name == "maxout" else 1


def _activated(activation: Activation, sums: Sequence[Term]) -> Term:
    g = sums[0]
    if activation.slope is not None:
        return call("max", g, g * activation.slope)
    match activation.name:
        case "relu":
            return call("relu", g)
        case "hardtanh":
            return call("max", -1, call("min", g, 1))
        case "maxout":
            return call("max", g, *sums)
    raise NotImplementedError(activation)


def neurons(activation: Activation, sums: Sequence[Term], links: int = 0) -> list[Term]:
    """The neurons that read these sums. The first form a chain with so many links."""
    maps = maps_of(activation)
    require(len(sums) % maps == 0, "a neuron lacks a sum")
    require(1 <= len(sums) // maps <= MAX_GROUP, f"expected from 1 to {MAX_GROUP} neurons")
    made: list[Term] = []
    for j in range(len(sums) // maps):
        own = sums[j * maps : (j + 1) * maps]
        made.append(_activated(activation, [g - made[-1] if 0 < j <= links else g for g in own]))
    return made


def are_mixes(
    old: Sequence[Term], rows: Sequence[Row], new: Sequence[Term], known: Collection[str]
) -> Condition:
    """The condition that the rows make each old value from the new neurons."""
    require(len(rows) == len(old), "expected a mix for each old neuron")
    return all_of(*(a.equals(affine(row, new, known)) for a, row in zip(old, rows, strict=True)))
