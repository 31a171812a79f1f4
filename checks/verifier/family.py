"""Architectures with letters for sizes, and statements that range over them.

``KIND:W1,W2[,...][,layers=K][,chain=N][,inputs=N]``. With ``layers``, the last width repeats until
there are K layers. A letter that ends in ``_i`` may differ from one repeated layer to the next.
A size that is a bare letter is at least 1. Any other size must be shown to be a whole number that
makes sense.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .arithmetic import prove
from .core import Checker, Json, require
from .formula import LETTER, condition, conjuncts, letters, number, rewrite, substitute, whole

KINDS = ("feedforward", "linked", "dense", "residual")
MAX_NEURONS = 100_000


class Layer(NamedTuple):
    """A width, and the size of the groups that are tied together within it."""

    width: str
    chain: str


class Family(NamedTuple):
    """The ``head`` layers, then ``repeats`` layers like the ``tail``."""

    kind: str
    head: tuple[Layer, ...]
    tail: Layer | None
    repeats: str
    inputs: str

    def map(self, change: Callable[[str], str]) -> Family:
        """The family with each formula changed."""
        head = tuple(Layer(*map(change, layer)) for layer in self.head)
        tail = Layer(*map(change, self.tail)) if self.tail else None
        return Family(self.kind, head, tail, change(self.repeats), change(self.inputs))

    def unrolled(self) -> Family:
        """The same family with no tail, if the number of layers is known."""
        if not self.tail or letters(self.repeats) or varying(*self.tail):
            return self
        require(0 <= whole(self.repeats) <= MAX_NEURONS, "the number of layers is out of range")
        head = self.head + (self.tail,) * whole(self.repeats)
        return Family(self.kind, head, None, "(0)", self.inputs)

    def sizes(self) -> list[tuple[int, int]]:
        """Width and chain of each layer, for a family with no letters and one input."""
        family = self.unrolled()
        require(not family.tail and whole(self.inputs) == 1, "expected one architecture, one input")
        sizes = [(whole(width), whole(chain)) for width, chain in family.head]
        require(sizes and min(map(min, sizes)) >= 1, "sizes must be at least 1")
        require(sum(width for width, _ in sizes) <= MAX_NEURONS, "too many neurons")
        return [(width, min(width, chain)) for width, chain in sizes]


def varying(*texts: str) -> set[str]:
    """The letters that differ from layer to layer."""
    return {letter for letter in letters(*texts) if letter.endswith("_i")}


def read_family(text: str) -> Family:
    """Parse an architecture or a family."""
    kind, _, rest = text.partition(":")
    require(kind in KINDS, f"unknown kind of architecture {kind!r}")
    items = [item.strip() for item in rest.split(",")]
    options = dict(item.split("=") for item in items if "=" in item)
    widths = [item for item in items if "=" not in item]
    require(len(options) + len(widths) == len(items), "an option is given twice")
    require(options.keys() <= {"layers", "chain", "inputs"}, "unknown option of an architecture")
    require(kind == "linked" or "chain" not in options, "only linked layers have chains")
    if "layers" in options and len(widths) != 1:
        require(widths.pop() == "...", "with layers=, give one width or end the widths with ...")
    chain = options.get("chain", {"linked": "2", "dense": "all"}.get(kind, "1"))
    chains = chain.split("/") if re.fullmatch(r"\d+(/\d+)+", chain) else [chain] * len(widths)
    layers = [
        Layer(number(width), number(width if chain == "all" else chain))
        for width, chain in zip(widths, chains, strict=True)
    ]
    require(layers, "an architecture needs a layer")
    tail = layers.pop() if "layers" in options else None
    repeats = number(options.get("layers", 0))
    repeats = f"({repeats} - {len(layers)})" if tail and layers else repeats
    return Family(kind, tuple(layers), tail, repeats, number(options.get("inputs", 1)))


def bare_sizes(architecture: str) -> list[str]:
    """The condition ``w >= 1`` for each size that is a bare letter."""
    sizes = [item.split("=")[-1].strip() for item in architecture.partition(":")[2].split(",")]
    return [f"({size} >= 1)" for size in sizes if LETTER.fullmatch(size) and size != "all"]


def over_layers(formula: str, replacement: Callable[[str], str]) -> str:
    """Replace each ``prod(f)`` by ``replacement(f)``."""

    def product(node: ast.AST) -> str | None:
        match node:
            case ast.Call(ast.Name("prod"), [factor]):
                return replacement(f"({ast.unparse(factor)})")
        return None

    return rewrite(formula, product)


class Scope(NamedTuple):
    """A family, a formula, and the values that their letters take."""

    family: Family
    formula: str
    given: str  # holds of the letters that do not vary
    each_layer: str  # holds, besides, of each repeated layer

    def at(self, formulas: Mapping[str, str]) -> Scope:
        """The scope with letters replaced. A product whose factor no longer varies is a power."""
        family = self.family.map(lambda text: substitute(text, formulas))
        formula, given, each_layer = (substitute(text, formulas) for text in self[1:])
        formula = over_layers(
            formula, lambda f: f"prod({f})" if varying(f) else f"{f} ** {family.repeats}"
        )
        return Scope(family, formula, given, each_layer)

    def makes_sense(self) -> tuple[str, str]:
        """That all sizes are whole and positive: outside the repeated layers, and in them."""
        _, head, tail, repeats, inputs = self.family
        sizes = [inputs, f"({len(head)} + {repeats})", *(size for layer in head for size in layer)]
        fixed, repeated = (
            " and ".join(f"{size} >= 1 and {size} % 1 == 0" for size in dict.fromkeys(part))
            for part in (sizes, tail or ["1"])
        )
        return f"({repeats} >= 0 and {fixed})", f"({repeated})"


def unchecked_scope(architecture: str, formula: Json, where: Json) -> Scope:
    """The scope of a statement, whether or not its sizes make sense."""
    family = read_family(architecture)
    parts = [*conjuncts(condition(where)), *bare_sizes(architecture), "(True)"]
    given = " and ".join(part for part in parts if not varying(part))
    scope = Scope(family, number(formula), f"({given})", f"({' and '.join(parts)})")
    outside = (scope.makes_sense()[0], over_layers(scope.formula, lambda _: "1"))
    require(not varying(*outside), "a letter that ends in _i stands outside the repeated layers")
    require(family.tail or not varying(*scope[1:]), "a letter ends in _i, but no layer repeats")
    return scope.at({})


def read_scope(statement: Json, checker: Checker) -> Scope:
    """The scope of a statement about ``pieces`` of an ``architecture``, with its sizes checked."""
    where = statement.get("where", "True")
    scope = unchecked_scope(statement["architecture"], statement["pieces"], where)
    fixed, repeated = scope.makes_sense()
    prove(checker, fixed, scope.given)
    prove(checker, repeated, scope.each_layer)
    return scope


def cite(citation: Json, given: str, checker: Checker, *kinds: str) -> tuple[str, Scope]:
    """Check a lemma and read it with the formulas of ``at`` for its letters.

    Returns its kind and its scope there, once ``given`` is shown to meet its conditions.
    """
    statement = checker.shown(citation, *kinds)
    formulas = {letter: number(text) for letter, text in citation.get("at", {}).items()}
    for formula in formulas.values():
        prove(checker, f"{formula} % 1 == 0", given)
    scope = read_scope(statement, checker).at(formulas)
    require(
        not scope.family.tail or not varying(*scope.family.tail, *scope[1:]),
        "a cited lemma still varies",
    )
    prove(checker, scope.each_layer, given)
    return statement["kind"], scope._replace(family=scope.family.unrolled())


def same_layers(ours: list[Layer], theirs: list[Layer]) -> str:
    """The condition that two lists of layers are alike."""
    require(len(ours) == len(theirs), "the lemmas cover another number of layers")
    alike = [
        f"{a.width} == {b.width} and min({a.chain}, {a.width}) == min({b.chain}, {b.width})"
        for a, b in dict.fromkeys(zip(ours, theirs, strict=True))
        if a != b
    ]
    return f"({' and '.join([*alike, 'True'])})"


def compare(
    scope: Scope, head: str, factor: str, relation: str, proof: Json, checker: Checker
) -> None:
    """Show that ``head`` times ``factor`` for each repeated layer relates so to the formula.

    A factor that varies is compared, layer by layer, with the f of the formula's ``prod(f)``, up
    to the proof's ``ratio``.
    """
    repeats = scope.family.repeats
    if not varying(factor, scope.formula):
        total = f"{head} * {factor} ** {repeats}" if scope.family.tail else head
        prove(checker, f"{total} {relation} {scope.formula}", scope.given)
        return
    require(scope.family.tail, "a product over the layers needs lemmas on the repeated layer")
    ratio = number(proof.get("ratio", 1))
    require(not varying(ratio), "the ratio must not vary from layer to layer")
    stated: set[str] = set()

    def theirs(f: str) -> str:
        stated.add(f)
        return "_stated"

    formula = over_layers(scope.formula, theirs)
    require(len(stated) <= 1, "the formula holds several products over the layers")
    require(all(map(varying, stated)), "a product over the layers holds another")
    f = stated.pop() if stated else "1"
    prove(checker, f"{ratio} > 0", scope.given)
    prove(
        checker, f"{factor} > 0 and {f} > 0 and {factor} {relation} {ratio} * {f}", scope.each_layer
    )
    known = "_stated > 0" if varying(f) else "_stated == 1"
    known += f" and _ours > 0 and _ours {relation} {ratio} ** {repeats} * _stated"
    goal = f"{head} * _ours {relation} {formula}"
    prove(checker, goal, f"{scope.given} and {known}", ["_ours", "_stated"])
