"""Layers whose weights a certificate gives as formulas."""

from collections.abc import Collection, Sequence

from checks.verifier.errors import require
from checks.verifier.formulas.terms import ONE, ZERO, Condition, Term, all_of, call, letters, total

MAX_GROUP = 8

Row = tuple[Term, ...]  # weights, and then a bias


def affine(row: Row, inputs: Sequence[Term], known: Collection[str]) -> Term:
    """The row applied to the inputs. It may use the ``known`` letters only, so not the input."""
    require(len(row) == len(inputs) + 1, "a row needs a weight for each input, and a bias")
    require(letters(row) <= set(known), "a weight depends on what it may not")
    return total(ZERO, *(a * b for a, b in zip(row, [*inputs, ONE], strict=True) if a != ZERO))


def relus(sums: Sequence[Term], links: int = 0) -> list[Term]:
    """A layer in which the first neurons form a chain with so many links."""
    neurons: list[Term] = []
    for j, each in enumerate(sums):
        neurons.append(call("relu", each - neurons[-1] if 0 < j <= links else each))
    return neurons


def layer(
    rows: Sequence[Row], width: int, inputs: Sequence[Term], known: Collection[str], links: int = 0
) -> list[Term]:
    """The neurons of a layer of this width."""
    require(
        len(rows) == width <= MAX_GROUP, f"expected a layer of width {width}, up to {MAX_GROUP}"
    )
    return relus([affine(row, inputs, known) for row in rows], links)


def are_mixes(
    old: Sequence[Term], rows: Sequence[Row], new: Sequence[Term], known: Collection[str]
) -> Condition:
    """The condition that the rows make each old value from the new neurons."""
    require(len(rows) == len(old), "expected a mix for each old neuron")
    return all_of(*(a.equals(affine(row, new, known)) for a, row in zip(old, rows, strict=True)))
